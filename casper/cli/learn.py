"""`casper pretrain`, `casper train`, `casper evaluate` and `casper embed`."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from casper.cli.options import add_command, add_workers
from casper.errors import InputError
from casper.extras import require_extras
from casper.reports.figures import figures_table
from casper.training.data import COLUMNS, DataOptions, read_data
from casper.training.presets import PRESETS, resolve_settings
from casper.training.settings import PretrainSettings, Settings, TrainSettings

_DATA: dict[str, Any] = {"nargs": "+", "metavar": "DATA"}
_FOLDER: dict[str, Any] = {"type": Path, "metavar": "DIR"}
_PLOTS = (".png", ".svg", ".pdf")


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "pretrain", pretrain, "unlabelled.parquet --output runs/encoder")
    parser.add_argument("--output", **_FOLDER, required=True)
    parser.add_argument("--max-steps", type=int, metavar="N", help="a cap on both stages together")
    parser.add_argument("--resume", action="store_true", help="go on from the checkpoint in --output")
    _add_data(parser, ["source"])
    _add_settings(parser, PretrainSettings, "a new compact one")

    parser = add_command(
        commands, "train", train, "labelled.csv --unlabelled more.parquet --output runs/detector"
    )
    parser.add_argument("--output", **_FOLDER, required=True)
    _add_training(parser)

    parser = add_command(
        commands, "evaluate", evaluate, "labelled.csv --label-fractions 0.25 1 --format json"
    )
    parser.add_argument(
        "--model", **_FOLDER, help="score this model and train nothing (default: cross-validate)"
    )
    parser.add_argument("--format", choices=("table", "json"), default="table")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw precision against recall, as PNG, SVG or PDF"
    )
    parser.add_argument(
        "--split",
        choices=("family", "random", "date"),
        help="family folds (the default), 60/20/20, or by time",
    )
    parser.add_argument("--date-column", metavar="NAME", help="dates or block numbers; implies --split date")
    parser.add_argument(
        "--label-fractions", nargs="+", type=float, metavar="F", help="shares of the training labels to keep"
    )
    parser.add_argument("--also-train", **_DATA, default=[], help="labelled data to train on and not score")
    _add_training(parser)

    parser = add_command(commands, "embed", embed, "contracts.parquet --output embeddings.parquet")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", required=True, help="a .parquet, .jsonl or .npy file"
    )
    models = parser.add_mutually_exclusive_group()
    models.add_argument(
        "--model", **_FOLDER, help="a folder from `casper train` (default: the shipped model)"
    )
    models.add_argument("--encoder", metavar="NAME", help="an encoder's folder or name, in place of a model")
    add_workers(parser)
    _add_data(parser, ["source", "id"])


def _add_data(parser: ArgumentParser, columns: Any) -> None:
    parser.add_argument(
        "data", **_DATA, help="Solidity, tables, a saved data set, or a data set's name on the Hub"
    )
    group = parser.add_argument_group("data")
    for column in columns:
        group.add_argument(f"--{column}-column", metavar="NAME", help=f"(default: {column})")
    group.add_argument(
        "--data-subset", metavar="NAME", help="the configuration of a data set that has several"
    )
    group.add_argument("--data-split", metavar="NAME", help="the split of a data set that has several")
    group.add_argument(
        "--streaming", action="store_true", help="read a data set without downloading it first"
    )
    group.add_argument("--max-rows", type=int, metavar="N", help="read only the first rows of each DATA")


def _add_training(parser: ArgumentParser) -> None:
    parser.add_argument("--unlabelled", **_DATA, default=[], help="more sources to self-train on")
    _add_data(parser, COLUMNS)
    _add_settings(parser, TrainSettings, "the shipped one")


def _add_settings(parser: ArgumentParser, settings: type[Settings], default_encoder: str) -> None:
    group = parser.add_argument_group("settings", "An option overrides --config, which overrides --preset.")
    group.add_argument("--preset", choices=PRESETS, help="the paper's literal method")
    group.add_argument("--config", type=Path, metavar="FILE", help="a TOML file of these settings")
    group.add_argument(
        "--encoder", metavar="NAME", help=f"a folder or Hub name of any RoBERTa (default: {default_encoder})"
    )
    for item in fields(settings):
        kind, choices = item.metadata["type"], item.metadata["choices"]
        reading = {
            "type": kind,
            "choices": choices,
            "metavar": None if choices else "NAME" if kind is str else "N",
        }
        group.add_argument(
            f"--{item.name.replace('_', '-')}",
            help=item.metadata["help"] + ("" if item.default is None else f" (default: {item.default})"),
            **({"action": BooleanOptionalAction} if kind is bool else reading),
        )


def _data_options(arguments: Namespace) -> DataOptions:
    columns = {role: name for role in COLUMNS if (name := getattr(arguments, f"{role}_column", None))}
    return DataOptions(
        columns, arguments.data_subset, arguments.data_split, arguments.streaming, arguments.max_rows
    )


def _training_options(arguments: Namespace) -> dict[str, Any]:
    require_extras("train")
    settings, encoder = resolve_settings(TrainSettings, vars(arguments), arguments.config)
    options = _data_options(arguments)
    return {
        "sources": read_data(arguments.data, options),
        "settings": settings,
        "unlabelled": read_data(arguments.unlabelled, options.for_pool),
        "encoder": encoder,
    }


def pretrain(arguments: Namespace) -> int:
    """Pre-train an encoder on unlabelled Solidity: masked tokens, then contrast of three views."""
    require_extras("train")
    settings, encoder = resolve_settings(PretrainSettings, vars(arguments), arguments.config)
    sources = read_data(arguments.data, _data_options(arguments))

    from casper.training.pretrain import pretrain

    pretrain(
        sources,
        arguments.output,
        settings,
        start_from=encoder,
        max_steps=arguments.max_steps,
        resume=arguments.resume,
    )
    return 0


def train(arguments: Namespace) -> int:
    """Train a detector on labelled contracts, with self-training on unlabelled ones."""
    options = _training_options(arguments)

    from casper.training.train import train

    train(output=arguments.output, **options)
    return 0


def evaluate(arguments: Namespace) -> int:
    """Score a model on a labelled table, or train and test on parts of it beside a TF-IDF baseline."""
    options, plot = _training_options(arguments), arguments.plot
    if plot and (plot.suffix.lower() not in _PLOTS or not plot.parent.is_dir()):
        raise InputError(f"--plot must be a {', '.join(_PLOTS)} file in a folder that exists, not {plot}")
    protocol = {name: getattr(arguments, name) for name in ("split", "date_column", "label_fractions")}
    protocol = {name: value for name, value in protocol.items() if value}
    if arguments.model:
        if given := [
            *protocol,
            *(name for name in ("also_train", "unlabelled", "encoder") if getattr(arguments, name)),
        ]:
            raise InputError(
                f"--model trains nothing, so it takes no --{given[0].replace('_', '-')}; drop one"
            )

        from casper.evaluation.scoring import score_model

        outcome = score_model(arguments.model, options["sources"])
    else:
        options["also_train"] = read_data(arguments.also_train, _data_options(arguments))

        from casper.evaluation.cross_validation import Protocol, cross_validate

        implied: dict[str, Any] = {"split": "date"} if arguments.date_column else {}
        outcome = cross_validate(protocol=Protocol(**implied | protocol), **options)
    print(
        json.dumps(outcome.figures, indent=2)
        if arguments.format == "json"
        else figures_table(outcome.figures)
    )
    if plot:
        outcome.plot(plot)
    return 0


def embed(arguments: Namespace) -> int:
    """Write each source's embedding. Exits with 2 if any source has none, whose row is then empty."""
    sources = read_data(arguments.data, _data_options(arguments))

    from casper.embedding.embedder import Embedder
    from casper.embedding.files import write_embeddings

    embedder, inputs = Embedder(arguments.model, arguments.encoder), map(Path, arguments.data)
    return 2 if write_embeddings(sources, embedder, arguments.output, inputs, arguments.workers) else 0
