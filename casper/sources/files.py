"""Reads Solidity files and folders, with the files that they import."""

import os
import posixpath
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from casper.errors import InputError
from casper.sources.source import Source
from dfg import SourceError, parse
from dfg.program import resolve_import
from dfg.text import MAX_BYTES, decode


def read_text(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return decode(file.read(MAX_BYTES + 1))  # one byte more lets the parser refuse it


def read_file(path: Path) -> Source:
    """A file, with the `.sol` files that it imports by relative path."""
    return _Project(None, ()).source(path.as_posix())


def read_folder(folder: Path) -> Iterator[Source]:
    """Each `.sol` file under a folder. Those in `node_modules` and hidden folders serve only as imports."""
    paths: list[Path] = []
    unreadable: list[OSError] = []
    for parent, _, names in os.walk(folder, onerror=unreadable.append):
        paths += [Path(parent, name) for name in names if name.lower().endswith(".sol")]
    own = sorted(path for path in paths if not any(map(_is_dependency, path.relative_to(folder).parts[:-1])))
    if not own and not unreadable:
        raise InputError(f"{folder} holds no .sol files")
    project = _Project(folder.as_posix(), {posixpath.normpath(path.as_posix()) for path in paths})

    def sources() -> Iterator[Source]:
        yield from (Source(error.filename, problem=_unreadable(error)) for error in unreadable)
        yield from (project.source(path.as_posix()) for path in own)

    return sources()


def _is_dependency(folder_name: str) -> bool:
    return folder_name == "node_modules" or folder_name.startswith(".")


def _unreadable(error: OSError) -> str:
    return f"{error.filename} cannot be read ({error.strerror})"


class _Project:
    def __init__(self, folder: str | None, paths: Collection[str]) -> None:
        self._folder = folder
        self._paths = paths
        self._imports = cache(self._find_imports)

    def source(self, path: str) -> Source:
        files = {}
        needed, seen = [path], {posixpath.normpath(path)}
        try:
            for current in needed:
                files[current] = read_text(current)
                imports = self._imports(current)
                needed += [found for found in dict.fromkeys(imports) if found not in seen]
                seen.update(imports)
        except OSError as error:
            return Source(path, problem=_unreadable(error), project=self._folder)
        return Source(path, files, project=self._folder)

    def _find_imports(self, path: str) -> list[str]:
        text = read_text(path)
        try:
            imports = parse(text).imports if "import" in text else []
        except SourceError:
            return []  # the analysis reports it
        found = []
        for entry in imports:
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), entry.path))
            if beside.lower().endswith(".sol") and os.path.isfile(beside):  # noqa: PTH113 (never raises)
                found.append(beside)
            elif elsewhere := resolve_import(path, entry.path, self._paths):
                found.append(elsewhere)
        return found
