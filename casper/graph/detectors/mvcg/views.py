"""Interaction enhancement (Algorithm 1) and the meta-path views (Algorithm 2)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from casper.graph.detectors.inputs import Inputs


@dataclass(frozen=True)
class View:
    """
    Attributes:
        edges: Senders by receivers. It need only multiply, so the invitations are never listed.
        members: For each contract, the accounts that it is joined to in this view, in either direction.
    """

    edges: LinearOperator
    members: sparse.csr_array

    def describe(self, features: np.ndarray) -> np.ndarray:
        """Each node's features, and on each side its neighbours' mean and the log of their number."""
        parts, with_ones = [features], np.column_stack([features, np.ones(len(features))])
        for side in (self.edges, self.edges.T):
            sums = side @ with_ones
            count = sums[:, -1:]
            parts += [sums[:, :-1] / np.maximum(count, 1), np.log1p(count)]
        return np.hstack(parts)


def build_views(inputs: Inputs) -> dict[str, View]:
    graph, edges = inputs.graph, inputs.graph.edges
    from_contract, to_contract = graph.is_contract[edges.sender], graph.is_contract[edges.receiver]
    invest, pay, call, relay = (
        inputs.adjacency(counts * chosen).sign()
        for counts, chosen in (
            (edges.transfers, ~from_contract & to_contract),
            (edges.transfers, from_contract & ~to_contract),
            (edges.calls, ~from_contract & to_contract),
            (edges.calls, from_contract & to_contract),
        )
    )
    subgraphs = {
        "graph": inputs.adjacency(edges.calls + edges.transfers).sign(),
        "invest-pay": on_paths(invest, pay),
        "call-pay": on_paths(call, pay),
        "call-call-pay": on_paths(call, relay, pay),
    }
    views = {
        name: View(aslinearoperator(found), (found + found.T).tocsr()) for name, found in subgraphs.items()
    }
    # One account invites another once for each contract that the first pays into and that pays the second.
    invitations = aslinearoperator(invest) @ aslinearoperator(pay)
    return views | {"invitation": View(invitations, views["invest-pay"].members)}


def on_paths(*steps: sparse.csr_array) -> sparse.csr_array:
    """The edges that lie on a whole path, which takes one edge from each of `steps` in turn."""
    reached, goes_on = [np.ones(steps[0].shape[0])], [np.ones(steps[0].shape[0])]
    for ahead, behind in zip(steps[:-1], steps[:0:-1], strict=True):
        reached.append(np.sign(reached[-1] @ ahead))
        goes_on.insert(0, np.sign(behind @ goes_on[0]))
    kept = [
        sparse.diags_array(start) @ step @ sparse.diags_array(end)
        for start, step, end in zip(reached, steps, goes_on, strict=True)
    ]
    return sum(kept[1:], kept[0]).sign().tocsr()
