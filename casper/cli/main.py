"""The `casper` command."""

import argparse
import io
import logging
import os
import sys
import traceback

from casper.errors import InputError
from casper.escaping import printable
from casper.version import __version__

UNFINISHED = 2


def main(argv: list[str] | None = None) -> int:
    try:
        return _run(argv)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
    except KeyboardInterrupt:
        _report("interrupted")
    except MemoryError:
        _report("out of memory; give less at a time, or use --format jsonl, which holds no results")
    except (InputError, OSError) as error:
        _report(str(error))
    except Exception as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # as a compiled module reports it while loading
            _report("interrupted")
        else:
            traceback.print_exc()  # caught so that a crash does not exit with 1, which means a Ponzi
    return UNFINISHED


def build_parser() -> argparse.ArgumentParser:
    # Imported here, so that Ctrl-C while they load is handled too.
    from casper.cli import analyse, fetch, graph, learn, scan

    parser = argparse.ArgumentParser(
        prog="casper",
        description="Tell whether a smart contract is a Ponzi scheme.",
        epilog="example: casper scan examples/",
    )
    parser.add_argument("--version", action="version", version=f"casper {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (scan, fetch, graph, analyse, learn):
        group.add_commands(commands)
    return parser


def _run(argv: list[str] | None) -> int:
    from casper.sources.contracts import explain
    from dfg import SourceError

    arguments = build_parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casper").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = arguments.run(arguments)
    except SourceError as error:
        raise InputError(explain(error)) from error
    sys.stdout.flush()
    return status


def _report(message: str) -> None:
    print(f"casper: {printable(message)}", file=sys.stderr)
