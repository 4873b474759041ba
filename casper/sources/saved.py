"""The file that `casper fetch` saves: an explorer's replies for an address and for the logic behind it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from casper.errors import InputError
from casper.output import open_atomically
from casper.sources.addresses import Deployment, chain_name
from casper.sources.downloads import Download, parse_json, read_download
from casper.sources.proxies import follow_proxies
from casper.sources.source import Source

FORMAT_VERSION = 1
SOURCE_SUFFIX = ".source.json"


class Fetched(NamedTuple):
    """A source, and by address the replies that it was read from."""

    deployment: Deployment
    source: Source
    replies: dict[str, Any]

    @property
    def missing(self) -> str | None:
        """Why some of its text could not be had, if so."""
        for part in reversed(self.source.with_logic()):
            if not part.files:
                lead = (
                    "" if part is self.source else f"it is a proxy, and its logic at {part.id} is missing: "
                )
                return f"{lead}{part.problem}"
        return None


def save_source(fetched: Fetched, folder: Path) -> Path | None:
    """The file, named by the address and never by a path in the download, or None if none is written."""
    path = folder / f"{fetched.deployment.address}{SOURCE_SUFFIX}"
    if path.exists() and not _holds(path, fetched.deployment):
        raise InputError(f"{path} exists and is not this contract on this chain; choose another --output")
    has_text = any(part.files for part in fetched.source.with_logic())
    if not has_text or (fetched.missing and path.exists()):  # the earlier file may be whole
        return None
    with open_atomically(path) as stream:
        saved = {"format_version": FORMAT_VERSION, **fetched.deployment._asdict(), "replies": fetched.replies}
        json.dump(saved, stream, indent=1)
    return path


def read_json_source(id_: str, value: Any) -> Source:
    """A saved file, or any other download. A proxy is followed only through what the file holds."""
    replies = value["replies"] if _is_saved(value) else {}

    def load(address: str) -> Download:
        if address not in replies:
            raise InputError("its source is not in the input; scan that address, or the proxy's")
        return read_download(address, replies[address])

    if not _is_saved(value):
        return follow_proxies(read_download(id_, value), load)
    if value["format_version"] != FORMAT_VERSION or not isinstance(replies, dict):
        raise InputError(f"the file is not in source format {FORMAT_VERSION}; run `casper fetch` again")
    address = str(value["address"])
    return replace(follow_proxies(load(address), load, address), id=id_, chain=chain_name(value["chain"]))


def _is_saved(value: Any) -> bool:
    return isinstance(value, dict) and {"format_version", "address", "chain", "replies"} <= value.keys()


def _holds(path: Path, deployment: Deployment) -> bool:
    try:
        value = parse_json(path.read_text(encoding="utf-8", errors="replace"))
    except InputError:
        return False
    return _is_saved(value) and (value["address"], value["chain"]) == deployment
