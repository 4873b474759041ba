"""Files under folders, on disk or in an archive. In a tree, a path is absolute, with forward slashes."""

import errno
import os
import posixpath
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from dfg.text import decode

# A download holds all of a contract's files, and JSON's escapes.
MOST_DOWNLOAD_BYTES = 32_000_000

_ADVICE: dict[int | None, str] = {
    errno.ENOENT: "check the path",
    errno.EACCES: "check its permissions",
    errno.EINVAL: "give a plain file in its place",
    errno.ENOTSUP: "unpack the archive, and scan the folder",
    errno.EBADMSG: "download it again",
}


class Tree(Protocol):
    """Reading and listing raise `OSError`."""

    on_disk: bool

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of its folders, and of its files."""

    def is_file(self, path: str) -> bool: ...

    def read(self, path: str, most: int) -> bytes: ...

    def label(self, path: str) -> str:
        """The path as reports show it."""


class Disk:
    """The file system, with paths shown as the user's own path was written: relative or absolute."""

    on_disk = True

    def __init__(self, given: Path) -> None:
        self._given = given
        self.top = Path(os.path.abspath(given)).as_posix()  # noqa: PTH100 (`resolve` would follow links)
        self._listed: dict[Path, str] = {}

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        real = Path(folder).resolve()
        leads_up = (
            folder != self.top
            and Path(folder).is_symlink()
            and Path(folder).parent.resolve().is_relative_to(real)
        )
        if leads_up or self._listed.setdefault(real, folder) != folder:
            return [], []  # a link to a folder above it, or to one that was seen under another name
        with os.scandir(folder) as found:
            names = sorted(entry.name for entry in found)
        is_folder = {name: os.path.isdir(f"{folder}/{name}") for name in names}  # noqa: PTH112 (never raises)
        return [name for name in names if is_folder[name]], [name for name in names if not is_folder[name]]

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)  # noqa: PTH113 (never raises)

    def read(self, path: str, most: int) -> bytes:
        if Path(path).exists() and not self.is_file(path):  # a pipe would block for ever
            raise OSError(errno.EINVAL, "it is not a regular file")
        # A link in someone's repository must not pull this machine's other files into a report.
        if path != self.top and Path(path).exists() and Path(path).resolve().suffix != Path(path).suffix:
            raise OSError(errno.EINVAL, "it links to a file of another kind")
        with Path(path).open("rb") as file:
            return file.read(most)

    def label(self, path: str) -> str:
        if Path(path).is_relative_to(self.top):
            return (self._given / Path(path).relative_to(self.top)).as_posix()
        return path if self._given.is_absolute() else Path(os.path.relpath(path)).as_posix()


def read_text(tree: Tree, path: str) -> str:
    """Up to one byte past the limit, so that whoever parses it can refuse it."""
    return decode(tree.read(path, MOST_DOWNLOAD_BYTES + 1))


def unreadable(name: object, error: OSError) -> str:
    advice = _ADVICE.get(error.errno, "mend that, and try again")
    return f"cannot read {name} ({error.strerror or error}); {advice}"


def walk(
    tree: Tree, top: str, enters: Callable[[str], bool], failed: Callable[[str, OSError], object]
) -> Iterator[str]:
    """The files under `top`, in the folders that `enters` accepts."""
    pending = [top]
    while pending:
        folder = pending.pop()
        try:
            folders, files = tree.entries(folder)
        except OSError as error:
            failed(folder, error)
            continue
        yield from (posixpath.join(folder, name) for name in files)
        pending += filter(enters, [posixpath.join(folder, name) for name in reversed(folders)])


def folders_above(path: str) -> Iterator[str]:
    """Nearest first."""
    while (parent := posixpath.dirname(path)) != path:
        yield (path := parent)
