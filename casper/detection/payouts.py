"""A payment with what the features and the evidence need to know of it."""

from dataclasses import dataclass
from functools import cached_property

from dfg import Payment, Tracing
from dfg.occurrences import Flow
from dfg.parties import is_keyed
from dfg.transfers import Transfer

_PARTICIPANTS = frozenset({"caller", "earlier_caller", "referrer", "argument"})


@dataclass(frozen=True, eq=False)
class Payout:
    tracing: Tracing
    flow: Flow
    transfer: Transfer
    payment: Payment

    @property
    def to_participant(self) -> bool:
        """Where an owner enrols the participants, they are known only by being in a list."""
        is_named = not _PARTICIPANTS.isdisjoint(self.payment.receivers)
        return (is_named or self.is_listed) and self.payment.trigger != "nobody"

    @cached_property
    def is_listed(self) -> bool:
        """Whether the receiver is looked up in an array, a mapping or a struct."""
        paths = self.tracing.money.paths
        trails = paths.trails(self.transfer.receiver, within=lambda item: item.kind != "state")
        return any(is_keyed(trail[0]) for trail in trails)

    @property
    def on_deposit(self) -> bool:
        return self.flow in self.tracing.runs
