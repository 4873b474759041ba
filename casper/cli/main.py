"""The `casper` command."""

import argparse
import io
import logging
import os
import sys
import traceback

from casper.cli import analyse, fetch, graph, learn, scan
from casper.errors import InputError
from casper.reports.table import printable
from dfg import SourceError

UNFINISHED = 2
_TRAIN_EXTRA = {"accelerate", "datasets", "onnx", "onnxscript", "scipy", "sklearn", "torch", "transformers"}


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="casper", description="Tell whether a smart contract is a Ponzi scheme."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (scan, fetch, graph, analyse, learn):
        group.add_commands(commands)
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casper").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
    except KeyboardInterrupt:
        _report("interrupted")
    except (InputError, SourceError, OSError) as error:
        _report(str(error))
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] in _TRAIN_EXTRA:
            _report(f"this command needs {error.name}; in the project's folder, run: pip install '.[train]'")
        else:
            traceback.print_exc()  # caught so that a crash does not exit with 1, which means a Ponzi
    return UNFINISHED


def _report(message: str) -> None:
    print(f"casper: {printable(message)}", file=sys.stderr)
