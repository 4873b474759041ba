"""Merges paths with the same accounts into weighted paths (section 5.2), a block of callers at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from casper.errors import InputError
from casper.graph.accounts import AccountGraph
from casper.graph.routes import Events, Route, finest_order, routes

MOST_PAIRS = 5 * 10**10
_CALLERS_IN_BLOCK = 60  # not a power of two, whose stride makes the sums down a column miss the cache


@dataclass(frozen=True)
class Block:
    """The weights of some callers' merged paths. Zero is no path.

    Attributes:
        to_another: Shape (payees, callers), and zero where the two are one account.
        to_caller: Shape (callers,): the paths that come back to the caller.
    """

    callers: np.ndarray
    payees: np.ndarray
    to_another: np.ndarray
    to_caller: np.ndarray


def weighted_paths(
    graph: AccountGraph, address: str, order: str | None = None
) -> Iterator[tuple[str, tuple[str, ...], int]]:
    """Each merged path through a contract: its class, its addresses, and how many paths it stands for."""
    for route in routes(graph, graph.nodes([address])[0], order or finest_order(graph)):
        inner = [route.target] if route.middle is None else [route.target, route.middle]
        for block in blocks(route):
            weights = block.to_another + (block.payees[:, None] == block.callers) * block.to_caller
            for row, column in np.argwhere(weights):
                caller, payee = block.callers[column], block.payees[row]
                path = tuple(graph.addresses[[caller, *inner, payee]].tolist())
                yield route.classes[int(caller == payee)], path, int(weights[row, column])


def check_size(route: Route, address: str) -> None:
    callers, payouts = len(np.unique(route.calls.account)), len(route.payouts.account)
    if callers * payouts > MOST_PAIRS:
        raise InputError(
            f"{address} has {callers:,} callers and {payouts:,} payouts, whose product is over the limit of "
            f"{MOST_PAIRS:,}; give an earlier as-of cut-off"
        )


def blocks(route: Route) -> Iterator[Block]:
    calls, payouts = _collapsed(route.calls), _collapsed(route.payouts)
    callers, bounds, column = np.unique(calls.account, return_index=True, return_inverse=True)
    bounds = np.append(bounds, len(calls.account))
    payees, layouts = _by_payout_count(payouts)
    row_of = np.argsort(payees)
    ends, end_of = np.unique(payouts.slot, return_inverse=True)
    for first in range(0, len(callers), _CALLERS_IN_BLOCK):
        heads = callers[first : first + _CALLERS_IN_BLOCK]
        own = slice(bounds[first], bounds[first + len(heads)])
        starts, start_of = np.unique(calls.slot[own], return_inverse=True)
        passed = np.searchsorted(starts, ends)[end_of]
        # Row k of `earlier` counts each caller's calls in the first k of `starts`.
        made = np.zeros((len(starts) + 1, len(heads)), np.int64)
        made[start_of + 1, column[own] - first] = calls.count[own]
        earlier = made.cumsum(axis=0)
        if route.middle is None:
            weights = _sum_by_payee(earlier, passed, payouts.count, layouts)
        else:
            earlier_slots = (made * np.append(0, starts)[:, None]).cumsum(axis=0)
            weights = _sum_by_payee(earlier, passed, payouts.count * payouts.slot, layouts)
            weights -= _sum_by_payee(earlier_slots, passed, payouts.count, layouts)
        rows = row_of[np.searchsorted(payees, heads, sorter=row_of).clip(max=len(payees) - 1)]
        paid = np.flatnonzero(payees[rows] == heads)
        to_caller = np.zeros(len(heads), np.int64)
        to_caller[paid], weights[rows[paid], paid] = weights[rows[paid], paid], 0
        yield Block(heads, payees, weights, to_caller)


def _collapsed(events: Events) -> Events:
    """One event for each account and slot, sorted by both."""
    stretch = events.slot.max() + 1
    keys, inverse = np.unique(events.account * stretch + events.slot, return_inverse=True)
    return Events(keys // stretch, keys % stretch, np.bincount(inverse, events.count).astype(np.int64))


def _by_payout_count(payouts: Events) -> tuple[np.ndarray, list[np.ndarray]]:
    """The payees, and a matrix of payouts with a row for each payee that has k of them, for every k.

    Summing such rectangles is several times faster than summing ragged runs with `reduceat`.
    """
    payees, firsts, sizes = np.unique(payouts.account, return_index=True, return_counts=True)
    layouts = [firsts[sizes == size, None] + np.arange(size) for size in np.unique(sizes)]
    return payees[np.argsort(sizes, kind="stable")], layouts


def _sum_by_payee(
    table: np.ndarray, rows: np.ndarray, factors: np.ndarray, layouts: list[np.ndarray]
) -> np.ndarray:
    """For each payee, the sum over its payouts j of `factors[j] * table[rows[j]]`."""
    return np.concatenate(
        [np.einsum("pk,pkc->pc", factors[layout], table[rows[layout]]) for layout in layouts]
    )
