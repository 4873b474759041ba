"""The 15 account features of the TMFAug paper (section 4.3), for every node at once."""

import numpy as np

from casper.graph.accounts import SECONDS_PER_DAY, WEI_PER_ETHER, AccountGraph, Edges

_PER_SIDE = ("total", "mean", "max", "variance", "count", "gini")
FEATURE_NAMES = (
    *(f"{side}_{name}" for side in ("in", "out") for name in _PER_SIDE),
    "out_in_ratio",
    "balance",
    "lifetime_days",
)


def account_features(graph: AccountGraph) -> np.ndarray:
    """Shape (accounts, 15), in ether, over transfers above zero. An empty case is 0.

    A merged edge counts as that many equal transfers. `lifetime_days` is NaN where timestamps are missing.
    """
    size = len(graph.addresses)
    transfers = graph.edges.take(graph.edges.transfers > 0)
    income, expense = (_side(ends, transfers, size) for ends in (transfers.receiver, transfers.sender))
    if transfers.wei is None:
        balance = income[0] - expense[0]
    else:  # in floats, an emptied contract would keep a rounding error
        wei = np.zeros(size, object)
        np.add.at(wei, transfers.receiver, transfers.wei)
        np.subtract.at(wei, transfers.sender, transfers.wei)
        balance = (wei / WEI_PER_ETHER).astype(float)
    return np.column_stack([*income, *expense, ratio(expense[0], income[0]), balance, _lifetime_days(graph)])


def signed_log(features: np.ndarray) -> np.ndarray:
    """Amounts span many orders of magnitude; unscaled, one whale would decide every sum along a path."""
    return np.sign(features) * np.log1p(np.abs(features))


def ratio(top: np.ndarray | float, bottom: np.ndarray) -> np.ndarray:
    """Zero where `bottom` is."""
    return np.divide(top, bottom, out=np.zeros(len(bottom)), where=bottom != 0)


def _side(ends: np.ndarray, transfers: Edges, size: int) -> list[np.ndarray]:
    each = transfers.ether / transfers.transfers
    order = np.lexsort((each, ends))
    node, amount, repeats = ends[order], each[order], transfers.transfers[order]
    count, total = np.bincount(node, repeats, size), np.bincount(node, amount * repeats, size)
    mean = ratio(total, count)
    largest = np.zeros(size)
    np.maximum.at(largest, node, amount)
    variance = ratio(np.bincount(node, repeats * (amount - mean[node]) ** 2, size), count)
    # In the sum of all pairwise gaps, an amount is added for each smaller one and taken off for each larger.
    smaller = np.cumsum(repeats) - repeats - (np.cumsum(count) - count)[node]
    larger = count[node] - smaller - repeats
    gaps = np.bincount(node, (amount - mean[node]) * repeats * (smaller - larger), size)
    return [total, mean, largest, variance, count, ratio(gaps, count * total).clip(0)]


def _lifetime_days(graph: AccountGraph) -> np.ndarray:
    size, edges = len(graph.addresses), graph.edges
    ends, times = np.concatenate([edges.sender, edges.receiver]), np.tile(edges.timestamp, 2)
    first, last = np.full(size, np.inf), np.full(size, -np.inf)
    with np.errstate(invalid="ignore"):  # one missing time makes the account's lifetime NaN
        np.minimum.at(first, ends, times)
        np.maximum.at(last, ends, times)
    idle = 0 if graph.has_timestamps else np.nan
    return np.where(first > last, idle, (last - first) / SECONDS_PER_DAY)
