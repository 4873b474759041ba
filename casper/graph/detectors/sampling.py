"""The part of the graph that a network reads: the rows' contracts, and a sample of their neighbours."""

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import scale

from casper.graph.detectors.inputs import Inputs

NEIGHBOURS = 10


def strongest(weights: sparse.csr_array, count: int) -> sparse.csr_array:
    """Only the `count` largest entries of each row."""
    entries = weights.tocoo()
    order = np.lexsort((-entries.data, entries.row))
    kept = order[np.arange(len(order)) - weights.indptr[entries.row[order]] < count]
    return sparse.csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), weights.shape)


def sampled_neighbours(inputs: Inputs, links: sparse.csr_array) -> sparse.csr_array:
    """Rows by nodes. An entry is one of the neighbours that were drawn for that row."""
    own = links[inputs.targets]
    own.data = 1 - np.random.default_rng(inputs.seed).random(own.nnz)
    return own if inputs.whole_graph else strongest(own, NEIGHBOURS)


def receptive_field(inputs: Inputs, neighbours: sparse.csr_array) -> np.ndarray:
    """The targets, in their order, and then the other nodes."""
    others = np.arange(neighbours.shape[1]) if inputs.whole_graph else neighbours.indices
    return np.concatenate([inputs.targets, np.setdiff1d(others, inputs.targets)])


def edge_index(matrix: sparse.csr_array) -> torch.Tensor:
    """Shape (2, entries), with messages going from an entry's column to its row."""
    rows, columns = matrix.nonzero()
    return torch.tensor(np.array([columns, rows]), dtype=torch.long)


def standardised(features: np.ndarray) -> torch.Tensor:
    return torch.tensor(scale(features), dtype=torch.float32)
