"""Opens a report's destination."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from casper.errors import InputError


@contextmanager
def open_output(path: Path | None, inputs: Iterable[Path]) -> Iterator[TextIO]:
    """Standard output, or a file that appears only once it is whole and never replaces an input."""
    if path is None:
        yield sys.stdout
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: --output must be a file in a folder that exists")
    if path.exists() and (
        path.suffix.lower() == ".sol" or any(map(path.samefile, filter(os.path.exists, inputs)))
    ):
        raise InputError(f"{path} is an input or a source file; choose another --output")
    if path.exists() and not path.is_file():  # a pipe or device, which must not be replaced
        with path.open("w", encoding="utf-8") as stream:
            yield stream
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(path: Path) -> None:
    """Those that a killed process left on its way to `path`."""
    for partial in path.resolve().parent.glob(f".{glob.escape(path.resolve().name)}.[0-9]*.partial"):
        partial.unlink()
