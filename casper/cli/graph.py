"""`casper graph paths`, `features` and `plot`. `casper.graph` is imported only when one of them runs."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from casper.cli import graph_evaluate
from casper.cli.options import add_command
from casper.errors import InputError
from casper.escaping import printable
from casper.output import open_output
from casper.reports.flat_records import WRITERS

if TYPE_CHECKING:
    from casper.graph.augmentation import Augmentation
    from casper.graph.study import Study

logger = logging.getLogger(__name__)

_PICTURES = ("png", "svg", "pdf")
_ORDER_HELP = (
    "what counts as earlier: position (block, transaction, trace), timestamp (strictly), timestamp_ties, "
    "or none (default: the finest that the input allows)"
)
_AUGMENT_OPTIONS = {"tmfaug": {"order", "keep", "preset"}, "mfaug": {"keep", "preset"}, "hfaug": {"seed"}}


def add_commands(commands: Any) -> None:
    about = "Study a contract's transactions."
    example = "example: casper graph paths txlist.csv txlistinternal.csv"
    group = commands.add_parser("graph", help=about, description=about, epilog=example)
    subcommands = group.add_subparsers(required=True, metavar="COMMAND")

    parser = _add_subcommand(subcommands, paths, "txlist.csv txlistinternal.csv --format jsonl")
    parser.add_argument("--format", choices=WRITERS, default="table")
    parser.add_argument("--order", help=_ORDER_HELP)

    parser = _add_subcommand(subcommands, features, "txlist.csv txlistinternal.csv --augment tmfaug")
    parser.add_argument("--format", choices=WRITERS, default="table")
    parser.add_argument("--augment", choices=_AUGMENT_OPTIONS, help="add the features along metapaths")
    parser.add_argument("--order", help=_ORDER_HELP)
    parser.add_argument(
        "--keep", type=float, metavar="K", help="share of merged paths to keep (default: 0.1)"
    )
    parser.add_argument("--preset", choices=("default", "paper"), help="paper is the paper's literal method")
    parser.add_argument("--seed", type=int, metavar="N", help="seed of HFAug's walks (default: 0)")

    _add_subcommand(subcommands, plot, "txlist.csv txlistinternal.csv --output history.png")
    graph_evaluate.add_commands(subcommands)


def _add_subcommand(commands: Any, run: Callable[[Namespace], int], example: str) -> ArgumentParser:
    parser = add_command(commands, run.__name__, run, example)
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="exports of transactions, or a folder of them"
    )
    parser.add_argument(
        "--address",
        action="append",
        default=[],
        help="the contract; repeat it for several (default: the contracts that the files are about)",
    )
    parser.add_argument(
        "--as-of", metavar="TIME", help="ignore what came after this date, ISO time or Unix time"
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write here, not to standard output")
    return parser


def paths(arguments: Namespace) -> int:
    """Count the time-aware metapaths through a contract, by class."""
    from casper.graph.records import path_records

    with _open_output(arguments) as stream:
        WRITERS[arguments.format](path_records(_open_study(arguments), arguments.order), stream)
    return 0


def features(arguments: Namespace) -> int:
    """Print a contract's 15 account features, or those augmented along metapaths."""
    from casper.graph.records import feature_records, metapath_records, walk_records

    for name in ("order", "keep", "preset", "seed"):
        methods = [method for method, options in _AUGMENT_OPTIONS.items() if name in options]
        if getattr(arguments, name) is not None and arguments.augment not in methods:
            raise InputError(f"--{name} goes with --augment {' or '.join(methods)}")
    settings = _augmentation(arguments)
    with _open_output(arguments) as stream:
        study = _open_study(arguments)
        if arguments.augment is None:
            records = feature_records(study)
        elif arguments.augment == "hfaug":
            records = walk_records(study, arguments.seed or 0)
        else:
            records = metapath_records(study, settings)
        WRITERS[arguments.format](records, stream)
    return 0


def plot(arguments: Namespace) -> int:
    """Draw money in and out over time, and who gained and lost by order of joining."""
    picture = arguments.output.suffix.lower()[1:] if arguments.output else "svg"
    if picture not in _PICTURES or (arguments.output is None and sys.stdout.isatty()):
        raise InputError("name the picture with --output, ending in .png, .svg or .pdf")

    from casper.graph.plot import plot_history

    with _open_output(arguments) as stream:
        study = _open_study(arguments)
        if len(study.targets) > 1:
            raise InputError(f"a plot is of one contract, not {len(study.targets)}; choose it with --address")
        address = study.targets[0]
        figure = plot_history(study.graph, address, list(map(printable, study.warnings_for(address))))
        figure.savefig(stream.buffer, format=picture, dpi=120)
    return 0


def _augmentation(arguments: Namespace) -> "Augmentation":
    from casper.graph.augmentation import PRESETS

    given = {"order": "none" if arguments.augment == "mfaug" else arguments.order, "keep": arguments.keep}
    return replace(
        PRESETS[arguments.preset or "default"], **{k: v for k, v in given.items() if v is not None}
    )


def _open_output(arguments: Namespace) -> AbstractContextManager[TextIO]:
    from casper.graph.history.reading import list_files

    return open_output(arguments.output, list_files(arguments.files))


def _open_study(arguments: Namespace) -> "Study":
    from casper.graph.study import open_study

    study = open_study(arguments.files, arguments.address, arguments.as_of)
    for warning in study.warnings:
        logger.warning("warning: %s", printable(warning))
    for address in study.targets:
        if gap := study.gaps.get(address):
            logger.warning("warning: the history of %s is incomplete: %s", address, printable(gap.reason))
    return study
