"""What the commands' parsers share."""

import argparse
from collections.abc import Callable
from typing import Any


def add_command(
    commands: Any, name: str, run: Callable[[argparse.Namespace], int], example: str
) -> argparse.ArgumentParser:
    """A command, described by the docstring of `run`."""
    parser = commands.add_parser(
        name, help=run.__doc__, description=run.__doc__, epilog=f"example: casper {name} {example}"
    )
    parser.set_defaults(run=run)
    return parser
