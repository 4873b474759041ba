"""Files, projects, downloads, archives, tables and addresses -> sources -> the contracts to judge.

`inputs` takes what the user named. `opening` asks `kinds` what a file is, and hands it to `files`,
`projects`, `tables` or `lists`. JSON is read by `downloads`, imports are found by `resolver`, and an address
goes through `lookup` to `explorer`. Each way ends in a `Source`, whose candidates `contracts` chooses.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from casper.sources.inputs import open_input
from casper.sources.source import Source

__all__ = ["Source", "read_sources"]


def read_sources(paths: Iterable[str | Path]) -> Iterator[Source]:
    """Every source in the given files, folders, archives and tables, in order. Nothing is fetched.

    Raises:
        InputError: Before any source is returned, if a path is missing or a table has no `source`.
    """
    return chain.from_iterable([open_input(str(path)).sources for path in paths])
