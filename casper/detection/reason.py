"""Puts a payout into one sentence: who is paid, how much, and from what."""

from casper.detection.payouts import Payout

_RECEIVERS = {
    "earlier_caller": "earlier depositors",
    "referrer": "referrers",
    "caller": "the caller",
    "argument": "an address that the caller names",
    "owner": "the owner, or an address that the owner chose,",
    "fixed_address": "a fixed address",
    "unknown": "an address that could not be traced",
}


def flag_reason(ranked: list[Payout]) -> str:
    if not ranked:
        return "Its code resembles what the model learnt to flag, but no payment was found in it."
    payout = ranked[0]
    function = payout.payment.path[-1].function
    return f"In {function}, it pays {_who(payout)} {_how_much(payout)}, {_from_what(payout)}."


def clear_reason(payouts: list[Payout]) -> str:
    if not payouts:
        return "It scores below the threshold, and no payment was found in its code."
    if not any(payout.to_participant for payout in payouts):
        return "It scores below the threshold, and no payment to a participant was found in its code."
    return "It can pay participants, but the way that it does so scores below the threshold."


def _who(payout: Payout) -> str:
    receivers = payout.payment.receivers
    if payout.is_listed and not {"earlier_caller", "referrer", "caller"}.intersection(receivers):
        return "the addresses on its list"
    # A stored address that was also named with a deposit is someone's referrer.
    order = ["referrer", *_RECEIVERS] if payout.on_deposit else ["caller", *_RECEIVERS]
    return _RECEIVERS[next(name for name in order if name in receivers)]


def _how_much(payout: Payout) -> str:
    amount, factor = payout.payment.amount, payout.payment.factor
    if "elapsed_time" in amount:
        return "an amount that depends on the time passed"
    if factor and "own_deposit" in amount:
        # A larger factor is a change of unit, or a product that was followed round a loop.
        return f"{f'up to {factor:.3g} times' if factor < 1000 else 'a multiple of'} what they paid in"
    if "others_deposits" in amount:
        return "a share of what others paid in"
    if "own_deposit" in amount:
        return "an amount worked out from their own deposit"
    return "a share of its balance" if "balance" in amount else "an amount set by its own records"


def _from_what(payout: Payout) -> str:
    is_token = payout.payment.asset == "token"
    inlets = [inlet for inlet in payout.tracing.inlets if (inlet.asset == "token") == is_token]
    if all(inlet.by_owner for inlet in inlets):
        return "out of the tokens that it holds" if is_token else "out of its balance"
    deposits = (
        "later deposits"
        if payout.on_deposit and "caller" not in payout.payment.receivers
        else "the pooled deposits"
    )
    return f"out of {deposits}" + " and any funding by the owner" * any(inlet.by_owner for inlet in inlets)
