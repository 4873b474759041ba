"""Gathers a file of a tree with all the files that it needs."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from casper.sources.imports import beside, closest_endings, find_imports, without_comments
from casper.sources.layouts import Layout, read_layout
from casper.sources.source import Source
from casper.sources.trees import Tree, folders_above, read_text, unreadable, walk
from dfg.text import STRING, decode

# The files of one source together. Reading stops here, and the analysis refuses them.
MOST_SOURCE_BYTES = 6_000_000

_CONTRACT = re.compile(rb"\b(?:contract|library|interface)\s+(\w+)")
_DECLARED = re.compile(rb"\b(?:contract|library|interface|struct|enum|event|error|function)\s+(\w+)")
_CAPITALISED = re.compile(rb"%s|\b([A-Z]\w*)" % STRING)
_PACKAGE_FOLDERS = ("node_modules", "node_modules/.pnpm/node_modules")


class Resolver:
    """
    Args:
        folder: The folder being scanned. Outside a project, a misplaced import is looked for there.
    """

    def __init__(self, tree: Tree, folder: str | None = None) -> None:
        self._tree, self._folder = tree, folder
        self.layout_at = cache(lambda folder: read_layout(tree, folder))
        self._index = cache(lambda folder: _Index(tree, folder, self.layout_at(folder)))

    def gather(self, main: str, text: str) -> Source:
        label = self._tree.label
        texts, links, notes = {main: text}, {}, []
        needed, unresolved, lacks_dependency = [main], False, False

        def add(path: str) -> None:
            if path not in texts and sum(map(len, texts.values())) <= MOST_SOURCE_BYTES:
                texts[path] = read_text(self._tree, path)
                needed.append(path)

        try:
            while needed:
                importer = needed.pop(0)
                for imported in find_imports(texts[importer]):
                    path = self._at_its_place(main, importer, imported)
                    if not path and self._is_remapped(main, importer, imported):
                        lacks_dependency = True  # a namesake elsewhere is other code, and may hide a payout
                    elif not path and (path := self._by_ending(main, importer, imported)):
                        notes.append(f"the import {imported} is not at its path, so {label(path)} was used")
                    if path:
                        add(path)
                        links[label(importer), imported] = label(path)
                    unresolved |= not path
                if unresolved and not needed and not lacks_dependency:
                    for name, path in self._by_name(main, texts):
                        notes.append(f"no import leads to {name}, so the one in {label(path)} was used")
                        add(path)
        except OSError as error:
            return Source(label(main), problem=unreadable(error.filename or "a file that it imports", error))
        files = {label(path): text for path, text in texts.items()}
        return Source(label(main), files, links=links, on_disk=self._tree.on_disk, notes=tuple(notes))

    def _project_of(self, path: str) -> Layout | None:
        return next(filter(None, map(self.layout_at, folders_above(path))), None)

    def _at_its_place(self, main: str, importer: str, imported: str) -> str | None:
        places = map(posixpath.normpath, self._places(main, importer, imported))
        # An import must not pull any other kind of file on this disk into a report.
        return next((path for path in places if _is_solidity(path) and self._tree.is_file(path)), None)

    def _is_remapped(self, main: str, importer: str, imported: str) -> bool:
        layout = self._project_of(main)
        return bool(layout and layout.remapped(importer, imported))

    def _places(self, main: str, importer: str, imported: str) -> Iterator[str]:
        if imported.startswith(("./", "../")):
            yield beside(importer, imported)
            return
        # A dependency is compiled with the project's remappings, and its own fill the gaps.
        for layout in filter(None, [self._project_of(main), self._project_of(importer)]):
            if target := layout.remapped(importer, imported):
                yield target
            yield posixpath.join(layout.root, imported)
            package, _, rest = imported.partition("/")
            for library in layout.libraries:
                yield from (posixpath.join(library, package, part, rest) for part in ("src", "contracts", ""))
        yield beside(importer, imported)
        if self._folder:
            yield posixpath.join(self._folder, imported.lstrip("/"))
        for folder in folders_above(importer):
            yield from (posixpath.join(folder, packages, imported) for packages in _PACKAGE_FOLDERS)

    def _surroundings(self, main: str) -> "_Index | None":
        folder = layout.root if (layout := self._project_of(main)) else self._folder
        return self._index(folder) if folder else None

    def _by_ending(self, main: str, importer: str, imported: str) -> str | None:
        if not (index := self._surroundings(main)):
            return None
        namesakes = [path for path in index.by_file_name[posixpath.basename(imported)] if path != importer]
        return index.only(closest_endings(imported, namesakes))

    def _by_name(self, main: str, texts: dict[str, str]) -> Iterator[tuple[str, str]]:
        """The names that the files use and do not declare, each with the one other file that does."""
        if not (index := self._surroundings(main)) or sum(map(len, texts.values())) > MOST_SOURCE_BYTES:
            return
        code = b"\n".join(map(without_comments, texts.values()))
        for name in sorted(set(_CAPITALISED.findall(code)) - {b"", *_DECLARED.findall(code)}):
            if (path := index.only(index.by_contract.get(name, []))) and path not in texts:
                yield decode(name), path


def _is_solidity(path: str) -> bool:
    return path.lower().endswith(".sol")


class _Index:
    """The Solidity files under a folder that a misplaced import may mean. A test's mocks are not such."""

    def __init__(self, tree: Tree, folder: str, layout: Layout | None) -> None:
        self._tree = tree
        self.by_file_name: dict[str, list[str]] = defaultdict(list)
        for path in walk(tree, folder, lambda inner: not inner.endswith("/.git"), lambda *_: None):
            if _is_solidity(path) and not (layout and layout.is_test(path)):
                self.by_file_name[posixpath.basename(path)].append(path)

    @cached_property
    def by_contract(self) -> dict[bytes, list[str]]:
        found = defaultdict(list)
        for path in (path for paths in self.by_file_name.values() for path in paths):
            for name in set(_CONTRACT.findall(self._code_of(path))):
                found[name].append(path)
        return found

    def only(self, paths: list[str]) -> str | None:
        """The one file, or the first of equal ones. A choice among different ones could hide a payout."""
        if paths and all(self._code_of(path) == self._code_of(paths[0]) for path in paths[1:]):
            return paths[0]
        return None

    def _code_of(self, path: str) -> bytes:
        try:
            return without_comments(read_text(self._tree, path))
        except OSError:
            return b""
