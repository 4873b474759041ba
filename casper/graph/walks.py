"""HFAug, the paper's comparison: the sum of the features along one random walk, with no regard to time."""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np

from casper.errors import InputError
from casper.graph.accounts import AccountGraph
from casper.graph.augmentation import checked_features

# The steps from the target. `account` is the walk: account -call-> contract -transfer-> account -transfer->
# contract. `called` is the same with the target in second place, so its first step only looks back.
WALKS = {
    "contract": ("callee", "payee", "callee"),
    "account": ("callee", "payee", "paid_contract"),
    "called": ("caller", "payee", "paid_contract"),
}


def walk_sums(
    graph: AccountGraph, features: np.ndarray, addresses: Sequence[str], walk: str = "called", seed: int = 0
) -> np.ndarray:
    """Shape (targets, width). A walk ends where it cannot go on, and does not depend on the other targets."""
    if walk not in WALKS:
        raise InputError(f"the walk must be one of {', '.join(WALKS)}, not {walk!r}")
    features, edges = checked_features(graph, features), graph.edges
    steps = {
        "caller": lambda node: edges.sender[graph.calls_to(node, from_contracts=False)],
        "callee": lambda node: edges.receiver[graph.calls_from(node)],
        "payee": lambda node: edges.receiver[graph.transfers_from(node, to_contracts=False)],
        "paid_contract": lambda node: edges.receiver[graph.transfers_from(node, to_contracts=True)],
    }

    @cache
    def neighbours(step: str, node: int) -> list[int]:
        return np.unique(steps[step](node)).tolist()

    targets = graph.nodes(addresses)
    sums = features[targets]
    for row, node in enumerate(targets.tolist()):
        if graph.is_contract[node] == (walk == "account"):  # the target is of the wrong type for this walk
            continue
        random = Random(f"{seed} {graph.addresses[node]}")
        for step in WALKS[walk]:
            if not neighbours(step, node):
                break
            reached = random.choice(neighbours(step, node))
            sums[row] += features[reached]
            node = node if step == "caller" else reached
    return sums


def squash(sums: np.ndarray) -> np.ndarray:
    """HFAug's scaling of summed account features, into (-1, 1)."""
    return 2 / np.pi * np.arctan(sums)
