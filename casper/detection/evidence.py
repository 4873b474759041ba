"""The lines where a contract takes deposits, records them and pays out."""

from dfg import MoneyFlow, Payment, Step
from dfg.payments import contract_value_flow

_ROLES = ("deposit", "record", "payout")
_MOST_PER_ROLE = 3
_PARTICIPANTS = {"caller", "earlier_caller", "referrer"}
_GAINS = {"factor_above_one", "elapsed_time", "others_deposits"}


def find_evidence(money: MoneyFlow) -> list[Step]:
    """Up to three statements of each role, from the paths of the likeliest payouts."""
    flow = contract_value_flow(money)
    likeliest = sorted(flow.payments, key=_rank, reverse=True)[:_MOST_PER_ROLE]
    steps = list(dict.fromkeys(step for payment in likeliest for step in payment.path))
    if not any(step.role == "deposit" for step in steps):
        steps += [deposit.step for deposit in flow.deposits]
    return [
        step for role in _ROLES for step in [item for item in steps if item.role == role][:_MOST_PER_ROLE]
    ]


def _rank(payment: Payment) -> tuple[bool, ...]:
    """A gain for a participant, out of earlier deposits, comes before a refund or a fee."""
    return (
        not _PARTICIPANTS.isdisjoint(payment.receivers),
        not _GAINS.isdisjoint(payment.amount),
        any(step.role == "record" for step in payment.path),
        payment.link is not None,
    )
