"""Files, folders and tables -> sources -> the contracts to judge."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from casper.errors import InputError
from casper.sources.files import read_file, read_folder
from casper.sources.source import Source
from casper.sources.tables import is_table, read_table

__all__ = ["Source", "read_sources"]


def read_sources(paths: Iterable[str | Path]) -> Iterator[Source]:
    """Every source in the given files, folders and tables, in order.

    Raises:
        InputError: Before any source is returned, if a path is missing or a table has no `source`.
    """
    return chain.from_iterable([_open(Path(path)) for path in paths])


def _open(path: Path) -> Iterator[Source]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_dir():
        return read_folder(path)
    return read_table(path) if is_table(path) else map(read_file, [path])
