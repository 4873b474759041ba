"""Reads one file of a tree: Solidity with its imports, or a download."""

from pathlib import Path

from casper.sources.languages import VYPER, is_json
from casper.sources.resolver import Resolver
from casper.sources.source import Source
from casper.sources.texts import source_of_text
from casper.sources.trees import Disk, Tree, read_text, unreadable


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
