"""Counts the paths of each refined class in O(n log n), with no table of callers and payees."""

import numpy as np

from casper.graph.accounts import AccountGraph
from casper.graph.routes import CLASSES, Route, finest_order, routes, running_total


def count_paths(graph: AccountGraph, address: str, order: str | None = None) -> dict[str, int]:
    """The number of paths through a contract, by class. The default order is the graph's finest."""
    target = graph.nodes([address])[0]
    return class_counts(list(routes(graph, target, order or finest_order(graph))))


def class_counts(target_routes: list[Route]) -> dict[str, int]:
    counts = dict.fromkeys(CLASSES, 0)
    for route in target_routes:
        to_another, to_caller = route.classes
        returning = _count(route, route.calls.account, route.payouts.account)
        counts[to_another] += _count(route, 0, 0) - returning
        counts[to_caller] += returning
    return counts


def _count(route: Route, call_group: np.ndarray | int, payout_group: np.ndarray | int) -> int:
    """The paths whose call and payout are in the same group."""
    calls, payouts = route.calls, route.payouts
    # With each group on its own stretch of one axis, a single search serves them all.
    stretch = max(calls.slot.max(), payouts.slot.max()) + 1
    call_keys, payout_keys = call_group * stretch + calls.slot, payout_group * stretch + payouts.slot
    by_call, by_payout = _sorter(call_keys), _sorter(payout_keys)  # sorted keys are found faster
    keys, ends, repeats = payout_keys[by_payout], payouts.slot[by_payout], payouts.count[by_payout]
    first, last = np.searchsorted(call_keys[by_call], [keys - ends, keys])

    def sum_over_earlier_calls(amounts: np.ndarray) -> np.ndarray:
        total = running_total(amounts[by_call])
        return total[last] - total[first]

    paths = sum_over_earlier_calls(calls.count)
    if route.middle is not None:
        paths = paths * ends - sum_over_earlier_calls(calls.count * calls.slot)
    return int(paths @ repeats)


def _sorter(keys: np.ndarray) -> np.ndarray | slice:
    """Events mostly come in time order already."""
    return slice(None) if (keys[:-1] <= keys[1:]).all() else np.argsort(keys)
