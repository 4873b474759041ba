"""Reads one file of a tree: Solidity with its imports, or a download."""

import re
from pathlib import Path

from casper.errors import InputError
from casper.sources.downloads import NoContract, is_json, parse_json
from casper.sources.languages import VYPER
from casper.sources.resolver import Resolver
from casper.sources.saved import read_json_source
from casper.sources.source import Source
from casper.sources.texts import source_of_text
from casper.sources.trees import Disk, Tree, read_text, unreadable

_DOWNLOAD_KEY = re.compile(r'"(?:SourceCode|source_code|sources|content|status)"\s*:')


def read_file(path: Path) -> Source:
    """A file on disk, with the `.sol` files that it imports."""
    disk = Disk(path)
    return read_member(disk, disk.top, Resolver(disk))


def read_member(tree: Tree, path: str, resolver: Resolver) -> Source:
    try:
        text = read_text(tree, path)
    except OSError as error:
        return Source(tree.label(path), problem=unreadable(tree.label(path), error))
    if path.lower().endswith(".vy"):
        return Source(tree.label(path), {tree.label(path): text}, problem=VYPER, on_disk=tree.on_disk)
    return source_of_text(tree.label(path), text) if is_json(text) else resolver.gather(path, text)


def read_if_download(tree: Tree, path: str) -> Source | None:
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
