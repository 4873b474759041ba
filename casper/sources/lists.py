"""Reads a plain list of addresses or explorer links."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from casper.errors import InputError
from casper.sources.addresses import is_deployment
from casper.sources.csv_files import LINES_ABOVE_HEADER

_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_WORD = re.compile(r"[^\s,;|\"'\[\]]+")
_HASH = re.compile(r"0x[0-9a-fA-F]{64}")
_CODE = re.compile(r"[{}]|/\*|\bpragma\b")


def is_address_list(start: str, *, with_remarks: bool = True) -> bool:
    """Whether a line near the top starts with an address, with no code around it.

    Args:
        with_remarks: False where other words beside an address may be the cells of a table.
    """
    lines = [_COMMENT.sub("", line) for line in start.splitlines()]
    lines = [line for line in lines if line.strip()][:LINES_ABOVE_HEADER]
    entries = [_WORD.findall(line) for line in lines if _is_entry(line)]
    entries = [words for words in entries if not _HASH.fullmatch(words[0])]  # a row of transactions
    if not entries or any(map(_CODE.search, lines)):
        return False
    return with_remarks or all(is_deployment(word) for words in entries for word in words)


def read_address_list(lines: Iterable[str]) -> Iterator[str]:
    """Every address below the title. A line with none is given whole, so that it is reported."""
    for line in dropwhile(lambda line: not _is_entry(line), (_COMMENT.sub("", line) for line in lines)):
        if words := _WORD.findall(line):
            yield from [word for word in words if is_deployment(word)] or [line.strip()]


def read_addresses(names: Sequence[str]) -> Iterator[str]:
    """The addresses and links that are named, or are in the lists that are named."""
    for name in names:
        if os.path.isfile(name):  # noqa: PTH113 (never raises)
            with Path(name).open(encoding="utf-8-sig", errors="replace") as file:
                entries = list(read_address_list(file))
            if not entries:
                raise InputError(f"{name} lists no addresses; put one at the start of each line, in UTF-8")
            yield from entries
        elif is_deployment(name.strip()):
            yield name
        else:
            raise InputError(f"{name[:200]} is not an address, a link or a file; check its spelling")


def _is_entry(line: str) -> bool:
    return bool((first := _WORD.search(line)) and is_deployment(first[0]))
