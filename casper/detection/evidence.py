"""The lines that justify a verdict."""

from collections.abc import Iterator

from casper.detection.classifier import Classifier
from casper.detection.features import MECHANISM, fact_features
from casper.detection.mechanism import Mechanism
from casper.detection.payouts import Payout
from dfg import Step
from dfg.payments import contract_deposits
from dfg.steps import step_at

_MOST_PAYOUTS = 3


def rank_payouts(mechanism: Mechanism, classifier: Classifier) -> list[Payout]:
    """Payments to participants first, and among them those whose facts add most to the score."""

    def rank(payout: Payout) -> tuple[bool, float]:
        facts = fact_features(mechanism.payout_facts(payout), MECHANISM)
        return payout.to_participant, classifier.support(facts)

    return sorted(mechanism.payouts, key=rank, reverse=True)


def find_evidence(mechanism: Mechanism, ranked: list[Payout]) -> list[Step]:
    """The deposit and record behind the first payout, then up to three lines that pay."""
    shown = [payout for payout in ranked if payout.to_participant] or ranked
    steps = [step for payout in shown[:1] for step in payout.payment.path]
    deposits = sorted(contract_deposits(mechanism.tracing), key=lambda deposit: deposit.by_owner)
    steps += [deposit.step for deposit in deposits]
    leading = [next((step for step in steps if step.role == role), None) for role in ("deposit", "record")]
    paying = list(dict.fromkeys(step for payout in shown for step in _paying_lines(payout)))
    # A line of another function tells more than a second line of the same one.
    first_of_function = {step.function: step for step in reversed(paying)}
    paying.sort(key=lambda step: first_of_function[step.function] is not step)
    return [*filter(None, leading), *paying[:_MOST_PAYOUTS]]


def _paying_lines(payout: Payout) -> Iterator[Step]:
    """The payment, and where it is in a helper, the line of a callable function that leads to it."""
    yield payout.payment.path[-1]
    money = payout.tracing.money
    if payout.flow not in money.entries:
        leading = money.linked.callers_of([payout.flow])
        for flow in [flow for flow in leading if flow in money.entries][:1]:
            call = next(call for call in flow.calls if money.linked.callees.get(call) in leading)
            yield step_at("payout", flow, call.node.start)
