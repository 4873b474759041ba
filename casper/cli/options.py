"""What the commands' parsers share."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

from casper.training.settings import Settings

S = TypeVar("S", bound=Settings)


def add_command(
    commands: Any, name: str, run: Callable[[argparse.Namespace], int], example: str
) -> argparse.ArgumentParser:
    """A command, described by the docstring of `run`."""
    parser = commands.add_parser(
        name, help=run.__doc__, description=run.__doc__, epilog=f"example: casper {name} {example}"
    )
    parser.set_defaults(run=run)
    return parser


def add_settings(parser: argparse.ArgumentParser, settings: type[Settings]) -> None:
    group = parser.add_argument_group("settings")
    for item in fields(settings):
        group.add_argument(
            f"--{item.name.replace('_', '-')}",
            type=type(item.default),
            default=item.default,
            choices=item.metadata["choices"],
            metavar=None if item.metadata["choices"] else "N",
            help=f"{item.metadata['help']} (default: {item.default})",
        )


def read_settings(arguments: argparse.Namespace, settings: type[S]) -> S:
    return settings(**{item.name: getattr(arguments, item.name) for item in fields(settings)})
