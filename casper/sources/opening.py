"""Opens a file or a pipe of any kind, and hands it to the reader for that kind."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from casper.errors import InputError
from casper.sources.files import read_file
from casper.sources.kinds import ADDRESS_LIST, ARCHIVE, ONE_SOURCE, START_BYTES, kind_of
from casper.sources.lists import read_address_list
from casper.sources.projects import read_project
from casper.sources.source import Fetch, Source, Stream
from casper.sources.tables import as_text, read_table
from casper.sources.texts import source_of_text
from casper.sources.trees import MOST_DOWNLOAD_BYTES
from dfg.text import decode


def open_file(path: Path | None, fetch: Fetch | None) -> Stream:
    """A file or a pipe, or with None, standard input."""
    if path is None and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("nothing is piped to standard input; try: casper scan - < Contract.sol")
    is_regular = path is not None and path.is_file()
    label = path.as_posix() if path else "stdin"
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
        start = file.read(START_BYTES)
        kind = kind_of(label, start)
        if kind == ONE_SOURCE and path and is_regular:
            return Stream(map(read_file, [path]), 1)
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
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
    file.write(start)
    shutil.copyfileobj(pipe, file)
    return file


def _closing(sources: Iterator[Source], files: ExitStack) -> Iterator[Source]:
    with files:
        yield from sources
