"""`casper dfg` and `casper augment`."""

import json
import logging
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import dfg
import solidity_aug
from casper.cli.options import add_command
from casper.errors import InputError
from casper.sources.files import read_file
from dfg.program import Links
from dfg.text import encode

logger = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "dfg", graph, "examples/doubler.sol --format dot")
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="Solidity files; their imports are followed"
    )
    parser.add_argument("--format", choices=("json", "dot"), default="json")
    parser.add_argument("--only", choices=("data", "value"), help="print one of the two graphs")

    parser = add_command(commands, "augment", augment, "examples/doubler.sol --level strong --seed 1")
    parser.add_argument("file", type=Path, metavar="FILE")
    levels = "weak renames variables, medium replaces function bodies, strong splits variables"
    parser.add_argument("--level", choices=solidity_aug.LEVELS, required=True, help=levels)
    parser.add_argument("--seed", type=int, default=0, metavar="N")


def graph(arguments: Namespace) -> int:
    """Print the data flow and the value flow of Solidity source."""
    analysis = dfg.Analysis(*_read(arguments.files))
    data = dfg.extract(analysis)
    if arguments.only == "value":  # what was not understood bears on both graphs
        data = replace(data, nodes=[], edges=[])
    value = dfg.value_flow(analysis) if arguments.only != "data" else []
    if arguments.format == "dot":
        print(dfg.to_dot(data, value))
    else:
        print(json.dumps(data.to_dict() | {"value_flow": [flow.to_dict() for flow in value]}))
    return 0


def augment(arguments: Namespace) -> int:
    """Print an augmented view of a Solidity file."""
    files, _ = _read([arguments.file])
    source = next(iter(files.values()))
    sys.stdout.buffer.write(encode(solidity_aug.augment(source, arguments.level, arguments.seed)))
    return 0


def _read(paths: Iterable[Path]) -> tuple[dict[str, str], Links]:
    files: dict[str, str] = {}
    links: dict[tuple[str, str], str] = {}
    for source in map(read_file, paths):
        if source.problem:
            raise InputError(source.problem)
        path, text = next(iter(source.files.items()))
        unit = dfg.parse(text)
        if not unit.contracts + unit.functions + unit.imports:
            raise InputError(f"{source.id} is empty, or is not Solidity")
        if unit.errors:
            logger.warning(
                "%s does not parse at line %d; that part is passed over.",
                path,
                unit.file.line(unit.errors[0][0]),
            )
        files |= source.files
        links |= source.links
    return files, links
