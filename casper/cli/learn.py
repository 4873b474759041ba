"""`casper pretrain`, `casper train` and `casper evaluate`."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from casper.cli.options import add_command, add_settings, read_settings
from casper.errors import InputError
from casper.reports.figures import figures_table
from casper.sources import read_sources
from casper.training.settings import PretrainSettings, TrainSettings

_PATHS: dict[str, Any] = {"nargs": "+", "type": Path, "metavar": "DATA"}
_FOLDER: dict[str, Any] = {"type": Path, "metavar": "DIR"}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "pretrain", pretrain, "unlabelled.parquet --output runs/encoder")
    parser.add_argument("data", **_PATHS, help="tables, folders or files of Solidity")
    parser.add_argument("--output", **_FOLDER, required=True)
    parser.add_argument("--encoder", **_FOLDER, help="an encoder to go on from (default: a new compact one)")
    parser.add_argument("--max-steps", type=int, metavar="N", help="a cap on both stages together")
    parser.add_argument("--resume", action="store_true", help="go on from the checkpoint in --output")
    add_settings(parser, PretrainSettings)

    parser = add_command(
        commands, "train", train, "labelled.csv --unlabelled more.parquet --output runs/detector"
    )
    parser.add_argument("--output", **_FOLDER, required=True)
    parser.add_argument(
        "--task", default="ponzi", metavar="NAME", help="what the label 1 means (default: ponzi)"
    )
    _add_training_options(parser)

    parser = add_command(commands, "evaluate", evaluate, "labelled.csv --format json")
    parser.add_argument(
        "--model", **_FOLDER, help="score this model and train nothing (default: cross-validate)"
    )
    parser.add_argument("--format", choices=("table", "json"), default="table")
    parser.add_argument(
        "--also-train", **_PATHS, default=[], help="labelled tables to train on and not score"
    )
    _add_training_options(parser)


def _add_training_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", **_PATHS, help="tables with `source` and a label of 1, 0 or nothing")
    parser.add_argument("--label-column", default="label", metavar="NAME", help="(default: label)")
    parser.add_argument("--unlabelled", **_PATHS, default=[], help="more sources to self-train on")
    parser.add_argument(
        "--encoder", **_FOLDER, help="a folder from `casper pretrain` (default: the shipped encoder)"
    )
    add_settings(parser, TrainSettings)


def _training_options(arguments: Namespace) -> dict[str, Any]:
    return {
        "sources": read_sources(arguments.data),
        "settings": read_settings(arguments, TrainSettings),
        "unlabelled": read_sources(arguments.unlabelled),
        "encoder_folder": arguments.encoder,
        "label_column": arguments.label_column,
    }


def pretrain(arguments: Namespace) -> int:
    """Pre-train an encoder on unlabelled Solidity: masked tokens, then contrast of three views."""
    sources, settings = read_sources(arguments.data), read_settings(arguments, PretrainSettings)

    from casper.training.pretrain import pretrain

    pretrain(
        sources,
        arguments.output,
        settings,
        start_from=arguments.encoder,
        max_steps=arguments.max_steps,
        resume=arguments.resume,
    )
    return 0


def train(arguments: Namespace) -> int:
    """Train a detector on labelled contracts, with self-training on unlabelled ones."""
    options = _training_options(arguments)

    from casper.training.train import train

    train(output=arguments.output, task=arguments.task, **options)
    return 0


def evaluate(arguments: Namespace) -> int:
    """Score a model on a labelled table, or cross-validate by family beside a TF-IDF baseline."""
    options = _training_options(arguments)
    if arguments.model:
        if arguments.also_train or arguments.unlabelled or arguments.encoder:
            raise InputError("--model trains nothing, so it takes no --also-train, --unlabelled or --encoder")

        from casper.detection.detector import Detector
        from casper.evaluation.scoring import score_model

        figures = score_model(Detector.load(arguments.model), options["sources"], arguments.label_column)
    else:
        options["also_train"] = read_sources(arguments.also_train)

        from casper.evaluation.cross_validation import cross_validate

        figures = cross_validate(**options)
    print(json.dumps(figures, indent=2) if arguments.format == "json" else figures_table(figures))
    return 0
