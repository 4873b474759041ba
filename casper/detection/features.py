"""Sparse features of a contract's graph. None depends on a name that the author chose.

A feature is a 64-bit hash, so a model holds no source text. Its top bits give its block.
"""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from casper.detection.facts import graph_facts, number_class
from casper.encoder.passages import PAYING, Passage, graph_nodes
from dfg import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin

SHAPE, ROLES, FACTS = BLOCKS = range(3)
BLOCK_SHIFT = np.uint64(62)

_LONGEST_GRAM = {SHAPE: 5, ROLES: 3}
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROLE = ~(Origin.INPUT | Origin.STORED_INPUT).value & (2 * PAYING - 1)
_KEYWORDS = frozenset(
    """address assembly assert bool break continue days delete do else ether false for function hours if
    keccak256 mapping minutes modifier new now require return returns revert seconds selfdestruct suicide
    this throw true try weeks while years""".split()
)
_BUILT_INS = _KEYWORDS | frozenset(
    "balance balanceOf blockhash call delegatecall length pop push send transfer transferFrom value".split()
)
# These follow the compiler's version or the author's style more than what the code does.
_STYLE = frozenset(
    'calldata constant emit external memory override public storage unchecked view virtual ""'.split()
)
_DROPPED = " "
_ELEMENTARY = re.compile(r"(u?int|bytes?|string)\d*$")


def sparse_features(money: MoneyFlow, flows: list[Flow], passages: list[Passage]) -> np.ndarray:
    """The sorted, distinct features of some of a contract's functions."""
    facts = _hashes(graph_facts(money, flows))
    found = [_in_block(facts * _MIXER, FACTS)]
    streams: dict[int, list[str]] = {SHAPE: [], ROLES: []}
    for flow, passage in zip(flows, passages, strict=True):
        shape, roles = _name_blind(passage, graph_nodes(money, flow))
        streams[SHAPE] += shape
        streams[ROLES] += roles
    for block, stream in streams.items():
        tokens = _hashes(stream)
        grams = tokens * _MIXER
        # No n-gram crosses from one function to the next, so their order does not matter.
        whole = inside = np.array([token != "" for token in stream], bool)
        for length in range(1, _LONGEST_GRAM[block] + 1):
            found.append(_in_block(grams[whole], block))
            grams = (grams[:-1] + tokens[length:]) * _MIXER
            whole = whole[:-1] & inside[length:]
    return np.unique(np.concatenate(found))


def _name_blind(passage: Passage, nodes: list[Occurrence]) -> tuple[list[str], list[str]]:
    """The tokens twice: with each name as its kind, and as its kind and role. An empty token ends each."""
    shape = [_blind(token) for token in passage.tokens]
    roles = list(shape)
    for node, start, end, role in zip(nodes, passage.starts, passage.ends, passage.roles, strict=True):
        if node.kind == "literal" or start >= end:
            continue
        if node.kind == "builtin":
            shape[start:end] = roles[start:end] = [node.name] + [_DROPPED] * (end - start - 1)
            continue
        is_built_in = node.variable is None and node.name in _BUILT_INS
        shape[start] = node.name if is_built_in else f"<{node.kind}>"
        roles[start] = f"{shape[start]}{role & _ROLE}"
    return [token for token in shape if token != _DROPPED] + [""], [
        token for token in roles if token != _DROPPED
    ] + [""]


@lru_cache(maxsize=100_000)
def _blind(token: str) -> str:
    if token in _STYLE:
        return _DROPPED
    if token in _KEYWORDS or token in ("payable", "push", "_"):
        return token
    if elementary := _ELEMENTARY.match(token):
        return elementary[1]
    if token[0].isalpha() or token[0] in "_$":
        return "<name>"
    return number_class(token) if token[-1].isalnum() else token


@lru_cache(maxsize=100_000)
def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def _hashes(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(_hash, texts), np.uint64)


def _in_block(hashes: np.ndarray, block: int) -> np.ndarray:
    return hashes >> (np.uint64(64) - BLOCK_SHIFT) | np.uint64(block) << BLOCK_SHIFT
