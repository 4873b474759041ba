"""Changes to a source, made by byte span so that everything else stays as it was."""

from collections.abc import Iterable
from typing import NamedTuple

from dfg.text import SourceText, decode, encode


class Edit(NamedTuple):
    """Replace the bytes from `start` to `end`. With the two equal, it inserts."""

    start: int
    end: int
    text: str


def apply(file: SourceText, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        if start < done:
            raise ValueError(f"two edits overlap at byte {start}")
        pieces += [file.data[done:start], encode(text)]
        done = end
    return decode(b"".join([*pieces, file.data[done:]]))
