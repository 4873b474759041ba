"""LINE, DeepWalk, Node2Vec and Trans2Vec, as skip-gram on four kinds of random walk. None reads a label."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse
from scipy.stats import rankdata

from casper.graph.augmentation import Augmentation
from casper.graph.detectors.inputs import Inputs, row_means

_LENGTH = 50
_WALKS_PER_ACCOUNT = 5
_WALKS_PER_TARGET = 20


@dataclass(frozen=True)
class Embedding:
    """
    Attributes:
        back, outward: Node2Vec's p and q. A step back has weight 1/p, and one that leads away 1/q.
        by_transfers: Step by amount and recency, as Trans2Vec does, and not evenly.
    """

    size: int = 128
    window: int = 10
    epochs: int = 3
    back: float = 1.0
    outward: float = 1.0
    by_transfers: bool = False


DEEPWALK = Embedding()
# A walk's steps are a sample of the edges, so with a window of 1 this is LINE's second-order objective.
LINE = Embedding(size=32, window=1, epochs=10)
TRANS2VEC = Embedding(size=64, by_transfers=True)
# With few triangles only p/q matters, so these span the paper's grid of nine.
NODE2VEC = (DEEPWALK, Embedding(back=0.5, outward=2), Embedding(back=2, outward=0.5))


@lru_cache(maxsize=32)
def embedded_rows(inputs: Inputs, embedding: Embedding) -> np.ndarray:
    plain = replace(inputs, features="raw", augmentation=Augmentation())
    nodes, vectors = _embed(plain, embedding)
    own = np.zeros((len(inputs.graph.addresses), embedding.size))
    own[nodes] = vectors
    return inputs.augmented(own)


@lru_cache(maxsize=16)
def _embed(inputs: Inputs, embedding: Embedding) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that a walk reached, and their vectors."""
    random = np.random.default_rng(inputs.seed)
    if inputs.whole_graph:
        starts = np.arange(len(inputs.graph.addresses)).repeat(_WALKS_PER_ACCOUNT)
    else:
        starts = inputs.targets.repeat(_WALKS_PER_TARGET)
    weights = transfer_weights(inputs) if embedding.by_transfers else inputs.links()
    sentences = walks(weights, random.permutation(starts), embedding, random).tolist()
    model = Word2Vec(
        sentences,
        vector_size=embedding.size,
        window=embedding.window,
        sg=1,
        min_count=1,
        epochs=embedding.epochs,
        seed=inputs.seed,
        workers=1,  # more would make the result depend on their timing
    )
    return np.array(model.wv.index_to_key), model.wv.vectors


def transfer_weights(inputs: Inputs) -> sparse.csr_array:
    """The geometric mean of a pair's total amount and the rank of its last transfer, or the amount alone."""
    edges = inputs.graph.edges
    is_transfer = (edges.ether > 0) & (edges.sender != edges.receiver)
    amounts = inputs.adjacency(edges.ether * is_transfer)
    if not inputs.graph.has_timestamps:
        return amounts + amounts.T
    newest_first = np.flatnonzero(is_transfer)[np.argsort(-edges.timestamp[is_transfer])]
    pairs = np.sort([edges.sender[newest_first], edges.receiver[newest_first]], axis=0)
    last = newest_first[np.unique(pairs, axis=1, return_index=True)[1]]
    ranks = np.zeros(len(is_transfer))
    ranks[last] = rankdata(edges.timestamp[last])
    times = inputs.adjacency(ranks)
    return ((amounts + amounts.T) * (times + times.T)).sqrt()


def walks(
    weights: sparse.csr_array, starts: np.ndarray, embedding: Embedding, random: np.random.Generator
) -> np.ndarray:
    """Shape (starts, length). A node with no edge stays where it is."""
    chances = row_means(weights + sparse.diags_array(1.0 * (weights.sum(axis=1) == 0)))
    bounds = np.cumsum(chances.data)  # node n's edges share the stretch from n to n + 1
    most = max(1 / embedding.back, 1, 1 / embedding.outward)
    path = np.tile(starts[:, None], _LENGTH)
    for step in range(1, _LENGTH):
        waiting = np.arange(len(starts))
        while len(waiting):  # Node2Vec's bias, by rejection
            here, before = path[waiting, step - 1], path[waiting, max(step - 2, 0)]
            edge = np.searchsorted(bounds, here + random.random(len(here)))
            reached = chances.indices[edge.clip(chances.indptr[here], chances.indptr[here + 1] - 1)]
            path[waiting, step] = reached
            if step == 1 or embedding.back == embedding.outward == 1:
                break
            bias = np.where(chances[before, reached] > 0, 1, 1 / embedding.outward)
            bias[reached == before] = 1 / embedding.back
            waiting = waiting[random.random(len(here)) * most > bias]
    return path
