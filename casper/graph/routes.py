"""The metapaths through one contract (eq. 3-4), held as their two ends, so that none has to be listed.

    P1: caller -call-> target -transfer-> payee
    P2: caller -call-> target -call-> middle -transfer-> payee

Callers and payees are outside accounts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from casper.errors import InputError
from casper.graph.accounts import AccountGraph

CLASSES = ("p11", "p12", "p21", "p22", "p23", "p24")
ORDERS = ("position", "timestamp", "timestamp_ties", "none")


@dataclass(frozen=True)
class Events:
    """Calls or payouts. `count` of them involve `account`, at `slot` on their route's scale."""

    account: np.ndarray
    slot: np.ndarray
    count: np.ndarray


@dataclass(frozen=True)
class Route:
    """Every P1 path of a target, or its P2 paths through one middle contract.

    A call in slot s and a payout in slot e make one P1 path if s < e. In P2 a slot counts the middle calls
    so far, so they make max(e - s, 0) paths.
    """

    target: int
    middle: int | None
    calls: Events
    payouts: Events

    @property
    def metapath(self) -> str:
        return "p1" if self.middle is None else "p2"

    @property
    def classes(self) -> tuple[str, str]:
        """The refined class where the payee is another account, and where it is the caller."""
        if self.middle is None:
            return "p11", "p12"
        return ("p23", "p24") if self.middle == self.target else ("p21", "p22")


def finest_order(graph: AccountGraph) -> str:
    if graph.has_positions:
        return "position"
    return "timestamp_ties" if graph.has_timestamps else "none"


def routes(graph: AccountGraph, target: int, order: str) -> Iterator[Route]:
    """The target's routes that have both ends, with "before" as `order` defines it."""
    edges = graph.edges
    clock, ties = _clock(graph, order), order in ("timestamp_ties", "none")
    calls = graph.calls_to(target, from_contracts=False)
    if not len(calls):
        return

    def times(rows: np.ndarray) -> np.ndarray:
        return np.zeros(len(rows), np.int64) if clock is None else clock[rows].astype(np.int64)

    def route(middle: int | None, starts: np.ndarray, payouts: np.ndarray, ends: np.ndarray) -> Route:
        between = 1 if middle is None else int(ends.max())
        if int(edges.calls[calls].sum()) * between * int(edges.transfers[payouts].sum()) >= 2**63:
            raise InputError(f"{graph.addresses[target]} has too many paths to count in 64 bits")
        return Route(
            target,
            middle,
            Events(edges.sender[calls], starts, edges.calls[calls]),
            Events(edges.receiver[payouts], ends, edges.transfers[payouts]),
        )

    if len(payouts := graph.transfers_from(target, to_contracts=False)):
        yield route(None, times(calls), payouts, times(payouts) + ties)

    onward = graph.calls_from(target)
    onward = onward[np.lexsort((times(onward), edges.receiver[onward]))]
    middles, firsts = np.unique(edges.receiver[onward], return_index=True)
    for middle, hops in zip(middles.tolist(), np.split(onward, firsts)[1:], strict=True):
        if len(payouts := graph.transfers_from(middle, to_contracts=False)):
            so_far = running_total(edges.calls[hops])
            starts = so_far[np.searchsorted(times(hops), times(calls), "left" if ties else "right")]
            ends = so_far[np.searchsorted(times(hops), times(payouts), "right" if ties else "left")]
            yield route(middle, starts, payouts, ends)


def running_total(counts: np.ndarray) -> np.ndarray:
    """Entry i is the sum of the first i counts."""
    return np.concatenate([[0], np.cumsum(counts)])


def _clock(graph: AccountGraph, order: str) -> np.ndarray | None:
    if order not in ORDERS:
        raise InputError(f"the order must be one of {', '.join(ORDERS)}, not {order!r}")
    if order == "none":
        return None
    if not (graph.has_positions if order == "position" else graph.has_timestamps):
        raise InputError(
            f"the order `{order}` needs {'block numbers' if order == 'position' else 'timestamps'}, which "
            f"some rows lack; the finest order that this input allows is `{finest_order(graph)}`"
        )
    return graph.edges.position if order == "position" else graph.edges.timestamp
