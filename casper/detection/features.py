"""Sparse features of a contract's graph. By default, none depends on a name that the author chose.

A feature is a 64-bit hash, so a model holds no source text. Its top bits give its block.
"""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from casper.encoder.passages import Passage
from casper.encoder.roles import OWNER, PAYING, POOLED, RECORDED, REFERRER
from dfg.origins import Origin

SHAPE, ROLES, OPERATIONS, MECHANISM = BLOCKS = range(4)
BLOCK_SHIFT = np.uint64(62)

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ORIGINS = (
    Origin.DEPOSIT
    | Origin.BALANCE
    | Origin.CALLER
    | Origin.STORED_CALLER
    | Origin.CLOCK
    | Origin.STORED_CLOCK
)
_ROLE_BITS = _ORIGINS.value | RECORDED | POOLED | PAYING | OWNER | REFERRER
_VARIABLES = ("local", "state", "field")


def fact_features(facts: Iterable[str], block: int) -> np.ndarray:
    return _in_block(_hashes(facts) * _MIXER, block)


def gram_features(normal: list[Passage], written: list[Passage] | None) -> np.ndarray:
    """N-grams of passages in `normal` form. Those as `written`, if given, take the place of their shape."""
    if written is None:
        first = _grams((_with_roles(passage, 0) for passage in normal), 6, SHAPE)
    else:
        first = _grams((passage.tokens for passage in written), 3, SHAPE)
    return np.concatenate([first, _grams((_with_roles(passage, _ROLE_BITS) for passage in normal), 4, ROLES)])


def _grams(texts: Iterable[list[str]], longest: int, block: int) -> np.ndarray:
    """No n-gram crosses from one text to the next, so their order does not matter."""
    tokens = _hashes(token for text in texts for token in (*text, ""))
    found, grams = [], tokens * _MIXER
    whole = inside = tokens != _hash("")
    for length in range(1, longest + 1):
        found.append(grams[whole])
        grams = (grams[:-1] + tokens[length:]) * _MIXER
        whole = whole[:-1] & inside[length:]
    return _in_block(np.concatenate(found), block)


def _with_roles(passage: Passage, role_bits: int) -> list[str]:
    """A variable is known by its role alone, since one scheme is written with many layouts of storage."""
    tokens = list(passage.tokens)
    for place, role in zip(passage.starts, passage.roles, strict=True):
        word = tokens[place]
        tokens[place] = f"{'variable' if word.startswith(_VARIABLES) else word}{role & role_bits}"
    return tokens


@lru_cache(maxsize=100_000)
def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def _hashes(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(_hash, texts), np.uint64)


def _in_block(hashes: np.ndarray, block: int) -> np.ndarray:
    return hashes >> (np.uint64(64) - BLOCK_SHIFT) | np.uint64(block) << BLOCK_SHIFT
