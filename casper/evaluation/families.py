"""Groups near-copies: sources whose 8-token shingles, with names and numbers blanked, mostly agree."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dfg import SourceError
from dfg.text import SourceText

SIMILARITY = 0.7
SIGNATURE_SIZE = 128
_SHINGLE = 8
_BAND = 4
_TOKEN = re.compile(rb"\"[^\"\n]*\"|[\w$]+|\S")
_KEYWORDS = frozenset(
    b"""address bool contract else event for function if is library mapping modifier new require return
    returns struct while""".split()
)
_MULTIPLIERS = np.random.default_rng(0).integers(
    2**63, size=SIGNATURE_SIZE + _SHINGLE, dtype=np.uint64
) * np.uint64(2) + np.uint64(1)


@lru_cache(maxsize=100_000)
def _code(token: bytes) -> int:
    is_symbol = len(token) == 1 and not token.isalnum() and token not in b"_$"
    return zlib.crc32(token if is_symbol or token in _KEYWORDS else b"name")


def shingles(texts: Iterable[str]) -> np.ndarray:
    codes = [1] * _SHINGLE  # so that a short source has a shingle; a hash of 0 would win every minimum
    for text in texts:
        try:
            codes += map(_code, _TOKEN.findall(SourceText("", text).code))
        except SourceError:
            codes.append(_code(text[:100].encode(errors="replace")))
    runs = np.lib.stride_tricks.sliding_window_view(np.array(codes, np.uint64), _SHINGLE)
    return np.unique(runs @ _MULTIPLIERS[:_SHINGLE])


def signature(texts: Iterable[str]) -> np.ndarray:
    """A MinHash: the share of places where two signatures agree estimates their Jaccard similarity."""
    hashes = shingles(texts)
    hashes ^= hashes >> np.uint64(29)
    return (hashes[:, None] * _MULTIPLIERS[_SHINGLE:]).min(0)


def find_families(signatures: np.ndarray) -> np.ndarray:
    """A family number for each row. Near-copies, and their near-copies, share one."""
    distinct, rows = np.unique(signatures, axis=0, return_inverse=True)
    pairs = [(row, row) for row in range(len(distinct))]
    for start in range(0, SIGNATURE_SIZE, _BAND):
        keys = distinct[:, start : start + _BAND].sum(1)
        order = np.argsort(keys, kind="stable")
        for bucket in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            # Each member is compared with one of each group found so far, which keeps large families cheap.
            while len(bucket) > 1:
                close = (distinct[bucket] == distinct[bucket[0]]).mean(1) >= SIMILARITY
                pairs += [(bucket[0], other) for other in bucket[close][1:]]
                bucket = bucket[~close]
    links = coo_array((np.ones(len(pairs), bool), tuple(np.array(pairs).T)))
    return connected_components(links, directed=False)[1][rows.ravel()]
