"""Reads a plain list of addresses or explorer links."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from casper.sources.addresses import is_deployment
from casper.sources.headers import LINES_ABOVE_HEADER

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


def _is_entry(line: str) -> bool:
    return bool((first := _WORD.search(line)) and is_deployment(first[0]))
