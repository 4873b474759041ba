"""Opens whatever a user names: a file, folder, archive, table, list, address or standard input."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from casper.errors import InputError
from casper.sources.addresses import is_deployment
from casper.sources.files import read_file
from casper.sources.languages import SOURCE_SUFFIXES
from casper.sources.source import Fetch, Source, Stream
from casper.sources.trees import Disk, unreadable

STANDARD_INPUT = "-"


def read_inputs(names: Sequence[str], fetch: Fetch | None = None) -> Stream:
    """Every source in the inputs, in order. A bad input becomes a source with a problem.

    Raises:
        InputError: There is one input, and it cannot be opened.
    """
    if len(names) == 1:
        first = open_input(names[0], fetch)
        return Stream(_guarded(names[0], first.sources), first.expected)

    def opened(name: str) -> Iterator[Source]:
        yield from open_input(name, fetch).sources

    # Each is opened in its turn, so only a run of single files and addresses can be counted.
    are_single = all(name.lower().endswith(SOURCE_SUFFIXES) or is_deployment(name) for name in names)
    sources = (source for name in names for source in _guarded(name, opened(name)))
    return Stream(sources, len(names) if are_single else None)


def open_input(name: str, fetch: Fetch | None = None) -> Stream:
    """
    Args:
        fetch: Without it, nothing is fetched, and an address is refused.

    Raises:
        InputError: At once if it cannot be opened, or later if a table breaks off.
    """
    if name != STANDARD_INPUT and not os.path.lexists(name):
        if fetch and is_deployment(name):
            return Stream((fetch(text, None) for text in [name]), 1)
        raise InputError(f"{name} does not exist; check the path")
    try:
        return _open_path(None if name == STANDARD_INPUT else Path(name), fetch)
    except OSError as error:
        raise InputError(unreadable(name, error)) from None


def _open_path(path: Path | None, fetch: Fetch | None) -> Stream:
    if path and path.suffix.lower() in SOURCE_SUFFIXES and path.is_file():
        return Stream(map(read_file, [path]), 1)

    # A scan of one Solidity file starts sooner without these.
    from casper.sources.opening import open_file
    from casper.sources.projects import read_project

    if path and path.is_dir():
        disk = Disk(path)
        return read_project(disk, disk.top)
    return open_file(path, fetch)


def _guarded(name: str, sources: Iterator[Source]) -> Iterator[Source]:
    lead = "the input is unusable"
    try:
        for source in sources:
            lead = "the rest of the input was not read"
            yield source
    except InputError as error:
        yield Source(name, problem=f"{lead}: {error}")
    except OSError as error:
        yield Source(name, problem=unreadable("the input", error))
