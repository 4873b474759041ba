"""MinHash signatures. Near-copies share most 8-token shingles, with names and numbers blanked."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from dfg import SourceError
from dfg.text import SourceText

SIMILARITY = 0.7
SIGNATURE_SIZE = 128
_SHINGLE = 8
_FILE = "training.safetensors"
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


def has_near_copy(signatures: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each signature, whether one of `known` is a near-copy. A byte of each hash is enough to tell."""
    distinct, rows = np.unique(signatures.astype(np.uint8), axis=0, return_inverse=True)
    places = np.ascontiguousarray(known.astype(np.uint8).T)
    agreeing = [(places == row[:, None]).sum(0, dtype=np.uint8).max(initial=0) for row in distinct]
    return (np.array(agreeing) >= SIMILARITY * SIGNATURE_SIZE)[rows.ravel()]


def save_signatures(signatures: np.ndarray, folder: Path) -> None:
    """Keep those of a model's training rows, so that an evaluation can say how many test rows it has seen."""
    save_file({"signatures": np.unique(signatures.astype(np.uint8), axis=0)}, folder / _FILE)


def load_signatures(folder: Path) -> np.ndarray:
    return load_file(folder / _FILE)["signatures"]
