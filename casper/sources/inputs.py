"""Opens whatever a user names: a file, folder, archive, table, list, address or standard input."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from casper.errors import InputError
from casper.sources.addresses import is_deployment
from casper.sources.files import read_file, read_if_download
from casper.sources.kinds import ADDRESS_LIST, ARCHIVE, ONE_SOURCE, START_BYTES, kind_of
from casper.sources.layouts import SETTINGS_FILES
from casper.sources.lists import read_address_list
from casper.sources.projects import SOURCE_SUFFIXES, read_project
from casper.sources.source import Source, Stream
from casper.sources.tables import Fetch, as_text, read_table
from casper.sources.texts import source_of_text
from casper.sources.trees import MOST_DOWNLOAD_BYTES, Disk, unreadable
from dfg.text import decode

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
    path = Path(name)
    try:
        if name != STANDARD_INPUT and not os.path.lexists(name):
            if fetch and is_deployment(name):
                return Stream((fetch(text, None) for text in [name]), 1)
            raise InputError(f"{name} does not exist; check the path")
        if name != STANDARD_INPUT and path.is_dir():
            disk = Disk(path)
            return read_project(disk, disk.top)
        return _open_file(name, fetch)
    except OSError as error:
        raise InputError(unreadable(name, error)) from None


def read_addresses(names: Sequence[str]) -> Iterator[str]:
    """The addresses and links that are named, or are in the lists that are named."""
    for name in names:
        if os.path.isfile(name):  # noqa: PTH113 (never raises)
            with as_text(Path(name).open("rb")) as file:
                entries = list(read_address_list(file))
            if not entries:
                raise InputError(f"{name} lists no addresses; put one at the start of each line, in UTF-8")
            yield from entries
        else:
            yield name


def holds_source(path: Path) -> bool:
    """Whether a scan of its folder could read the file."""
    if path.suffix.lower() == ".json":
        disk = Disk(path)
        return path.is_file() and read_if_download(disk, disk.top) is not None
    return path.suffix.lower() in (*SOURCE_SUFFIXES, ".zip") or path.name in SETTINGS_FILES


def _open_file(name: str, fetch: Fetch | None) -> Stream:
    is_standard = name == STANDARD_INPUT
    if is_standard and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("nothing is piped to standard input; try: casper scan - < Contract.sol")
    is_regular = not is_standard and Path(name).is_file()
    label = "stdin" if is_standard else Path(name).as_posix()
    with ExitStack() as stack:
        file: IO[bytes] = sys.stdin.buffer if is_standard else stack.enter_context(Path(name).open("rb"))
        start = file.read(START_BYTES)
        kind = kind_of(label, start)
        if kind == ONE_SOURCE and is_regular:
            return Stream(map(read_file, [Path(name)]), 1)
        if kind == ONE_SOURCE:
            return Stream(iter([source_of_text(label, decode(start + file.read(MOST_DOWNLOAD_BYTES)))]), 1)
        if not is_regular:
            file = stack.enter_context(_spooled(start, file))
        file.seek(0)
        sources, expected = _read_many(label, kind, file, fetch)
        return Stream(_closing(sources, stack.pop_all()), expected)


def _read_many(name: str, kind: str, file: IO[bytes], fetch: Fetch | None) -> Stream:
    if kind == ARCHIVE:
        from casper.sources.archives import Archive  # `zipfile` is slow to import

        archive = Archive(name, file)
        return read_project(archive, archive.top)
    if kind != ADDRESS_LIST:
        return read_table(name, kind, file, fetch)
    if fetch is None:
        raise InputError(f"{name} lists addresses, and has no `source` column; save them with `casper fetch`")
    entries = list(read_address_list(as_text(file)))
    return Stream((fetch(entry, None) for entry in entries), len(entries))


def _spooled(start: bytes, pipe: IO[bytes]) -> IO[bytes]:
    """Archives and tables are not read from front to back, which is all that a pipe allows."""
    import shutil
    import tempfile

    file = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
    file.write(start)
    shutil.copyfileobj(pipe, file)
    return file


def _closing(sources: Iterator[Source], files: ExitStack) -> Iterator[Source]:
    with files:
        yield from sources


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
