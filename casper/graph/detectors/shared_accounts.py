"""A detector of our own, which asks what else a contract's counterparties have dealt with."""

import numpy as np
from scipy import sparse

from casper.graph.detectors.inputs import Inputs, row_means
from casper.graph.detectors.interface import Scorer, Training
from casper.graph.detectors.tabular import classify
from casper.graph.profile import profiles


def shared_accounts(inputs: Inputs) -> Scorer:
    """A forest on each contract's profile, and on the known labels of those that it shares accounts with."""
    own, kernels = profiles(inputs.graph, inputs.addresses), affinities(inputs)

    def score(training: Training) -> np.ndarray:
        return classify("rf", np.hstack([own, *(votes(kernel, training) for kernel in kernels)]))(training)

    return score


def affinities(inputs: Inputs) -> list[sparse.coo_array]:
    """Rows by rows: the accounts shared, the chance of a walk through one, and the same for payees alone."""
    links, paid = inputs.links()[inputs.targets], inputs.adjacency(inputs.graph.edges.transfers).sign()
    walks = [row_means(side) @ row_means(side.T.tocsr()) for side in (links, paid[inputs.targets])]
    return [kernel.tocoo() for kernel in (links @ links.T, *walks)]


def votes(kernel: sparse.coo_array, training: Training) -> np.ndarray:
    """Shape (rows, 3): the affinity with known negatives, with known Ponzis, and the latter's share.

    A training row gets no vote from its own family, since a test row's family is unlabelled too.
    """
    is_known = np.isin(kernel.row, training.rows)
    is_counted = ~is_known | (training.families[kernel.row] != training.families[kernel.col])
    against, towards = (
        np.bincount(
            kernel.row, kernel.data * is_counted * (training.labels[kernel.col] == label), kernel.shape[0]
        )
        for label in (0, 1)
    )
    total = against + towards
    return np.column_stack(
        [against, towards, np.divide(towards, total, out=total * 0 + 0.5, where=total > 0)]
    )
