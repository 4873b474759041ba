"""A zip archive as a tree. It is read in memory, and nothing in it is ever written to disk."""

import errno
import posixpath
import zipfile
import zlib
from collections import defaultdict
from typing import IO

from casper.errors import InputError
from casper.sources.trees import folders_above

MOST_ENTRIES = 200_000
MOST_UNPACKED_BYTES = 1_000_000_000
_MOST_FOLDERS_DEEP = 100
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Archive:
    on_disk = False
    top = "/"

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._name = name
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGED, OSError) as error:
            raise InputError(f"{name} is a damaged zip archive ({error}); download it again") from None
        members = [member for member in self._zip.infolist() if not member.filename.endswith(("/", "\\"))]
        self._check_size(members)
        self._members: dict[str, zipfile.ZipInfo] = {}
        self._folders: dict[str, set[str]] = defaultdict(set)
        self._files: dict[str, list[str]] = defaultdict(list)
        for member in members:
            self._add(member)
        if self.is_file("/xl/workbook.xml") or all(map(self.is_file, ("/mimetype", "/content.xml"))):
            raise InputError(f"{name} is a spreadsheet; save it as CSV in UTF-8")

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        return sorted(self._folders[folder]), sorted(self._files[folder])

    def is_file(self, path: str) -> bool:
        return path in self._members

    def read(self, path: str, most: int) -> bytes:
        member = self._members[path]
        if member.flag_bits & 1:
            raise OSError(errno.ENOTSUP, "it is encrypted")
        # `zipfile` bounds the output of no other method.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OSError(errno.ENOTSUP, "it is not compressed by deflate")
        try:
            with self._zip.open(member) as file:
                return file.read(most)
        except _DAMAGED as error:
            raise OSError(errno.EBADMSG, f"the archive is damaged: {error}") from None

    def label(self, path: str) -> str:
        return f"{self._name}{path}".removesuffix("/")

    def _check_size(self, members: list[zipfile.ZipInfo]) -> None:
        if len(members) > MOST_ENTRIES:
            excess = f"{MOST_ENTRIES:,} files"
        elif sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
            excess = f"{MOST_UNPACKED_BYTES:,} bytes when unpacked"
        elif any(_inner_path(member).count("/") > _MOST_FOLDERS_DEEP for member in members):
            excess = f"{_MOST_FOLDERS_DEEP} nested folders"
        else:
            return
        raise InputError(f"{self._name} is over the limit of {excess}; pack only the contracts")

    def _add(self, member: zipfile.ZipInfo) -> None:
        path = _inner_path(member)
        if (earlier := self._members.setdefault(path, member)) is not member:
            if earlier.CRC != member.CRC:  # one would hide the other
                raise InputError(f"{self._name} holds two different files named {path[1:]}; pack it again")
            return
        self._files[posixpath.dirname(path)].append(posixpath.basename(path))
        for folder in folders_above(path):
            if folder != self.top:
                self._folders[posixpath.dirname(folder)].add(posixpath.basename(folder))


def _inner_path(member: zipfile.ZipInfo) -> str:
    return posixpath.normpath("/" + member.filename.replace("\\", "/").lstrip("/"))
