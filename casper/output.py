"""Writes files that appear only once they are whole."""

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
    """What `--output` names, or with None, standard output. It never replaces an input."""
    if path is None:
        yield sys.stdout
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: --output must be a file in a folder that exists")
    if path.exists() and (
        path.suffix.lower() == ".sol" or any(map(path.samefile, filter(os.path.exists, inputs)))
    ):
        raise InputError(f"{path} is an input or a source file; choose another --output")
    is_special = path.exists() and not path.is_file()  # a pipe or device, which must not be replaced
    with path.open("w", encoding="utf-8") if is_special else open_atomically(path) as stream:
        yield stream


@contextmanager
def open_atomically(path: Path) -> Iterator[TextIO]:
    """If the writing fails, an earlier file at `path` stays as it was."""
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
