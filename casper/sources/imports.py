"""What a file imports, and the ways in which an import names a file."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dfg import SourceError
from dfg.program import Links
from dfg.text import STRING, SourceText, decode

# A search, since parsing each file here as well as in the analysis would double the cost of a project.
_IMPORT = re.compile(rb"%s|(?<![\w$])import\b[^;\"']*+(%s)?" % (STRING, STRING))


class Remapping(NamedTuple):
    """solc's `context:prefix=target`."""

    context: str
    prefix: str
    target: str


def without_comments(text: str) -> bytes:
    try:
        return SourceText("", text).code
    except SourceError:
        return b""  # the analysis reports it


def find_imports(text: str) -> list[str]:
    found = _IMPORT.findall(without_comments(text)) if "import" in text else []
    return list(dict.fromkeys(decode(quoted[1:-1]) for quoted in found if quoted))


def read_remappings(lines: Iterable[object]) -> list[Remapping]:
    found = []
    for line in lines:
        left, equals, target = str(line).strip().partition("=")
        context, colon, prefix = left.partition(":")
        if equals and (prefix or not colon) and left:
            found.append(Remapping(context, prefix, target) if colon else Remapping("", left, target))
    return found


def remap(importer: str, imported: str, remappings: Iterable[Remapping]) -> str | None:
    """As solc does it: the longest context wins, then the longest prefix, then the last one given."""
    fitting = [
        item for item in remappings if importer.startswith(item.context) and imported.startswith(item.prefix)
    ]
    if not fitting:
        return None
    _, prefix, target = max(reversed(fitting), key=lambda item: (len(item.context), len(item.prefix)))
    return posixpath.normpath(target + imported.removeprefix(prefix))


def beside(importer: str, imported: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), imported))


def remapped_links(files: Mapping[str, str], remappings: list[Remapping]) -> Links:
    """Where the remappings of a download lead its imports."""
    paths = {posixpath.normpath(path): path for path in files}
    links = {}
    for importer, text in files.items() if remappings else ():
        for imported in find_imports(text):
            whole = beside(importer, imported) if imported.startswith(".") else imported
            if (target := remap(importer, whole, remappings)) in paths:
                links[importer, imported] = paths[target]
    return links


def closest_endings(imported: str, paths: Iterable[str]) -> list[str]:
    """The paths that share the most trailing folders with an import."""
    wanted = imported.split("/")[::-1]
    shared = {path: len(posixpath.commonprefix([wanted, path.split("/")[::-1]])) for path in paths}
    most = max(shared.values(), default=0)
    return [path for path, count in shared.items() if count == most > 0]
