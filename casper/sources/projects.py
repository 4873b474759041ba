"""Chooses the files of a folder or archive that are its own, and reads them."""

import logging
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path

from casper.errors import InputError
from casper.sources.downloads import NoContract, parse_json
from casper.sources.files import read_member
from casper.sources.languages import SOURCE_SUFFIXES
from casper.sources.layouts import SETTINGS_FILES, Layout
from casper.sources.resolver import Resolver
from casper.sources.saved import read_json_source
from casper.sources.source import Source, Stream
from casper.sources.trees import Disk, Tree, folders_above, read_text, unreadable, walk

logger = logging.getLogger(__name__)

# Beside a project's sources, these are its settings and build products.
_DOWNLOAD_SUFFIXES = (".json", ".zip")
_DOWNLOAD_KEY = re.compile(r'"(?:SourceCode|source_code|sources|content|status|replies)"\s*:')


def read_project(tree: Tree, top: str) -> Stream:
    """Dependencies serve only as imports. What a project marks as tests and scripts is left out."""
    project = _Project(tree, top)
    if not project.own and not project.failures:
        raise project.nothing_found()
    return Stream(project.sources(), len(project.own) + len(project.failures))


def holds_source(path: Path) -> bool:
    """Whether a scan of its folder could read the file."""
    if path.suffix.lower() == ".json":
        disk = Disk(path)
        return path.is_file() and _read_if_download(disk, disk.top) is not None
    return path.suffix.lower() in (*SOURCE_SUFFIXES, ".zip") or path.name in SETTINGS_FILES


def _read_if_download(tree: Tree, path: str) -> Source | None:
    """A JSON file that was found in a folder, or None if it is about something else."""
    text = ""
    try:
        text = read_text(tree, path)
        return read_json_source(tree.label(path), parse_json(text))
    except OSError as error:
        return Source(tree.label(path), problem=unreadable(tree.label(path), error))
    except NoContract:
        return None
    except InputError as error:
        # Without its zero bytes, UTF-16 shows its keys too.
        was_download = _DOWNLOAD_KEY.search(text.replace("\0", ""))
        return Source(tree.label(path), problem=str(error)) if was_download else None


class _Project:
    def __init__(self, tree: Tree, top: str) -> None:
        self._tree, self._top, self._name = tree, top, tree.label(top)
        self._resolver = Resolver(tree, top)
        self.failures: list[Source] = []
        found = sorted(filter(self._is_wanted, walk(tree, top, self._enters, self._note_failure)))
        self.own = [path for path in found if not self._is_test(path)]
        if left_out := len(found) - len(self.own):
            logger.info(
                "Test and script files left out of %r: %d. Name one to scan it.", self._name, left_out
            )

    def sources(self) -> Iterator[Source]:
        found = (source for path in self.own for source in self._read(path))
        is_empty = True
        for source in chain(self.failures, found):
            is_empty = False
            yield replace(source, project=self._name)
        if is_empty:
            raise self.nothing_found()

    def nothing_found(self) -> NoContract:
        return NoContract(
            f"{self._name} holds no .sol files or downloads of its own; name a table, or a folder of "
            "dependencies or tests, by itself"
        )

    def _read(self, path: str) -> Iterator[Source]:
        if path.lower().endswith(".json"):
            yield from filter(None, [_read_if_download(self._tree, path)])
        elif path.lower().endswith(".zip"):
            yield from self._read_archive(self._tree.label(path))
        else:
            yield read_member(self._tree, path, self._resolver)

    def _read_archive(self, name: str) -> Iterator[Source]:
        from casper.sources.archives import Archive

        try:
            if not (self._tree.on_disk and Path(name).is_file()):
                raise InputError("an archive inside another is not opened; unpack the outer one")
            with Path(name).open("rb") as file:
                archive = Archive(name, file)
                yield from read_project(archive, archive.top).sources
        except NoContract:
            return
        except InputError as error:
            yield Source(name, problem=str(error))
        except OSError as error:
            yield Source(name, problem=unreadable("the archive", error))

    def _layout_of(self, path: str) -> Layout | None:
        """Only a project inside the scanned folder counts, so that naming any folder scans it."""
        inside = takewhile(lambda folder: len(folder) >= len(self._top), folders_above(path))
        return next(filter(None, map(self._resolver.layout_at, inside)), None)

    def _enters(self, folder: str) -> bool:
        name, layout = posixpath.basename(folder), self._layout_of(folder)
        if name.startswith(".") or name in ("node_modules", "__MACOSX"):
            return False
        return not layout or folder not in layout.libraries + layout.builds

    def _is_wanted(self, path: str) -> bool:
        name = posixpath.basename(path).lower()
        if name.endswith(_DOWNLOAD_SUFFIXES):
            return not name.startswith(".") and not self._layout_of(path)
        return name.endswith(SOURCE_SUFFIXES) and not name.startswith("._")  # macOS's shadow of a file

    def _is_test(self, path: str) -> bool:
        layout = self._layout_of(path)
        return layout is not None and layout.is_test(path)

    def _note_failure(self, folder: str, error: OSError) -> None:
        self.failures.append(Source(self._tree.label(folder), problem=unreadable("the folder", error)))
