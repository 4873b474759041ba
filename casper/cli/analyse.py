"""`casper dfg` and `casper augment`."""

import json
import logging
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import dfg
import solidity_aug
from casper.cli.options import add_command
from casper.errors import InputError
from casper.escaping import printable
from casper.sources.files import read_file
from casper.sources.source import Source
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
    sources = list(map(_read, arguments.files))
    analysis = dfg.Analysis(
        {path: text for source in sources for path, text in source.files.items()},
        {link: path for source in sources for link, path in source.links.items()},
    )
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
    source = _read(arguments.file)
    text, *others = source.files.values()
    if others and not source.has_main_file:
        raise InputError(f"{source.id} holds several files; save the one to augment as a .sol file")
    sys.stdout.buffer.write(encode(solidity_aug.augment(text, arguments.level, arguments.seed)))
    return 0


def _read(path: Path) -> Source:
    source = read_file(path)
    if source.problem:
        raise InputError(source.problem)
    units = [dfg.parse(text, name) for name, text in source.files.items()]
    if not any(unit.contracts or unit.functions or unit.imports for unit in units):
        raise InputError(f"{source.id} is empty, or is not Solidity; give a contract's source")
    for unit in (unit for unit in units if unit.errors):
        logger.warning(
            "%s does not parse at line %d; that part is passed over, so check that the file compiles.",
            printable(unit.file.path),
            unit.file.line(unit.errors[0][0]),
        )
    for note in source.notes:
        logger.warning("warning: %s", printable(note))
    return source
