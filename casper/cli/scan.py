"""`casper scan`."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from casper.cli.options import add_command
from casper.detection.result import Result
from casper.reports.jsonl import write_jsonl
from casper.reports.output import open_output
from casper.reports.table import write_table
from casper.sources import read_sources

_WRITERS = {"table": write_table, "jsonl": write_jsonl}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "scan", scan, "examples/ --format jsonl")
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="a .sol file, a folder, or a Parquet, CSV or JSONL table",
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a folder from `casper train` (default: the shipped model)"
    )
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="flag from this probability (default: the model's)"
    )
    parser.add_argument("--format", choices=_WRITERS, default="table")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write the report here, not to standard output"
    )


def scan(arguments: Namespace) -> int:
    """Judge contracts. Exits with 1 if any is a Ponzi, else 2 if any was not assessed, else 0."""
    sources = read_sources(arguments.inputs)

    from tqdm import tqdm

    from casper.detection.detector import Detector

    detector = Detector.load(arguments.model, arguments.threshold)
    statuses: set[int] = set()

    def noted(results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            statuses.add(1 if result.flagged else 2 if result.probability is None else 0)
            yield result

    with open_output(arguments.output, arguments.inputs) as stream:
        # Rows that scroll by on the terminal show progress themselves.
        hidden = stream.isatty() or not sys.stderr.isatty()
        results = tqdm(detector.scan_all(sources), "Scanning", unit=" results", delay=1, disable=hidden)
        _WRITERS[arguments.format](noted(results), stream)
    return 1 if 1 in statuses else max(statuses)
