"""What a contract took in and paid out, and how each account fared."""

from dataclasses import dataclass

import numpy as np

from casper.errors import InputError
from casper.graph.accounts import AccountGraph
from casper.graph.routes import finest_order


@dataclass(frozen=True)
class Participant:
    address: str
    paid_wei: int
    received_wei: int

    @property
    def gain_wei(self) -> int:
        return self.received_wei - self.paid_wei


def totals_wei(graph: AccountGraph, address: str) -> tuple[int | None, int | None]:
    """Exactly what came in and went out, or None for a merged graph, whose amounts are rounded."""
    received, sent = graph.transfers_of(graph.nodes([address])[0])
    if received.wei is None or sent.wei is None:
        return None, None
    return sum(received.wei), sum(sent.wei)


def participants(graph: AccountGraph, address: str) -> list[Participant]:
    """Every other account that paid the contract or was paid by it, in the order of its first transfer."""
    node = graph.nodes([address])[0]
    received, sent = graph.transfers_of(node)
    if received.wei is None or sent.wei is None or finest_order(graph) == "none":
        raise InputError("the order of joining needs transactions that all have a block, or all a timestamp")
    accounts = np.concatenate([received.sender, sent.receiver]).tolist()
    amounts = [(wei, 0) for wei in received.wei] + [(0, wei) for wei in sent.wei]
    times = [edges.position if graph.has_positions else edges.timestamp for edges in (received, sent)]
    totals: dict[int, tuple[int, int]] = {}
    for index in np.argsort(np.concatenate(times), kind="stable"):
        paid, got = totals.get(accounts[index], (0, 0))
        totals[accounts[index]] = paid + amounts[index][0], got + amounts[index][1]
    totals.pop(node, None)
    return [Participant(str(graph.addresses[account]), *sums) for account, sums in totals.items()]
