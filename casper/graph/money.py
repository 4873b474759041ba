"""What a contract took in and paid out, and how each account fared."""

from collections import defaultdict, deque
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
    totals: dict[int, tuple[int, int]] = {}
    for account, deposit, payout in _movements(graph, address):
        paid, got = totals.get(account, (0, 0))
        totals[account] = paid + deposit, got + payout
    return [Participant(str(graph.addresses[account]), *sums) for account, sums in totals.items()]


def paid_from_later_deposits(graph: AccountGraph, address: str) -> int:
    """The wei paid out of deposits that others made after the payee's first.

    Money has no identity, so this is a convention: a payout takes what is left of the payee's own deposits,
    and then the oldest of the others. A refund therefore counts for nothing, in whatever order it is made.
    """
    left: list[int] = []
    own: dict[int, deque[int]] = defaultdict(deque)
    everyone: deque[int] = deque()
    first: dict[int, int] = {}
    total = 0
    for account, deposit, payout in _movements(graph, address):
        if deposit:
            first.setdefault(account, len(left))
            own[account].append(len(left))
            everyone.append(len(left))
            left.append(deposit)
        for queue in (own[account], everyone):
            while payout and queue:
                taken = min(payout, left[queue[0]])
                payout, left[queue[0]] = payout - taken, left[queue[0]] - taken
                if queue is everyone and queue[0] > first.get(account, len(left)):
                    total += taken
                if not left[queue[0]]:
                    queue.popleft()
    return total


def _movements(graph: AccountGraph, address: str) -> list[tuple[int, int, int]]:
    """Each transfer with another account, in order: that account, the wei in and the wei out."""
    node = graph.nodes([address])[0]
    received, sent = graph.transfers_of(node)
    if received.wei is None or sent.wei is None or finest_order(graph) == "none":
        raise InputError("the order of joining needs transactions that all have a block, or all a timestamp")
    accounts = np.concatenate([received.sender, sent.receiver]).tolist()
    amounts = [(wei, 0) for wei in received.wei] + [(0, wei) for wei in sent.wei]
    times = [edges.position if graph.has_positions else edges.timestamp for edges in (received, sent)]
    order = np.argsort(np.concatenate(times), kind="stable")
    return [(accounts[index], *amounts[index]) for index in order if accounts[index] != node]
