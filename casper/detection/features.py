"""Sparse features of a contract's graph. By default, none depends on a name that the author chose.

A feature is a 64-bit hash, so a model holds no source text. Its top bits give its block.
"""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, chain, repeat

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
_HASHES_KEPT = 8192


def fact_features(facts: Iterable[str], block: int) -> np.ndarray:
    return _in_block(np.fromiter(map(zlib.crc32, map(str.encode, facts)), np.uint64) * _MIXER, block)


def gram_features(normal: list[Passage], written: list[Passage] | None) -> np.ndarray:
    """N-grams of passages in `normal` form. Those as `written`, if given, take the place of their shape."""
    tokens, places, words, roles = _joined(normal), [], [], []
    for passage, offset in zip(
        normal, accumulate((len(item.tokens) + 1 for item in normal), initial=0), strict=False
    ):
        places += [offset + start for start in passage.starts]
        words += [passage.tokens[start] for start in passage.starts]
        roles += [role & _ROLE_BITS for role in passage.roles]
    with_roles = tokens.copy()
    with_roles[places] = list(map(_hash_node, words, roles))
    tokens[places] = list(map(_hash_node, words, repeat(0)))
    first = _grams(tokens, 6, SHAPE) if written is None else _grams(_joined(written), 3, SHAPE)
    return np.concatenate([first, _grams(with_roles, 4, ROLES)])


def distinct(features: np.ndarray) -> np.ndarray:
    """As `np.unique`, which takes ten times as long."""
    ordered = np.sort(features)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def _joined(passages: list[Passage]) -> np.ndarray:
    return _hashes(chain.from_iterable((*passage.tokens, "") for passage in passages))


def _grams(tokens: np.ndarray, longest: int, block: int) -> np.ndarray:
    """No n-gram crosses from one passage to the next, so their order does not matter."""
    if not len(tokens):
        return tokens
    grams = tokens * _MIXER
    whole = inside = tokens != _hash("")
    found = [grams[whole]]
    for length in range(1, longest):
        grams = (grams[:-1] + tokens[length:]) * _MIXER
        whole = whole[:-1] & inside[length:]
        found.append(grams[whole])
    return _in_block(np.concatenate(found), block)


@lru_cache(_HASHES_KEPT)
def _hash_node(word: str, role: int) -> int:
    """A variable is known by its role alone, since one scheme is written with many layouts of storage."""
    return _hash(f"{'variable' if word.startswith(_VARIABLES) else word}{role}")


@lru_cache(_HASHES_KEPT)
def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def _hashes(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(_hash, texts), np.uint64)


def _in_block(hashes: np.ndarray, block: int) -> np.ndarray:
    return hashes >> (np.uint64(64) - BLOCK_SHIFT) | np.uint64(block) << BLOCK_SHIFT
