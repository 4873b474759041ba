"""What one contract's history shows, as plain figures and one sentence."""

from typing import Any

from casper.graph.accounts import WEI_PER_ETHER
from casper.graph.money import paid_from_later_deposits, participants
from casper.graph.study import Study


def summarise(study: Study, address: str) -> dict[str, Any]:
    accounts = participants(study.graph, address)
    paid_in, paid_out = (sum(item.paid_wei for item in accounts), sum(item.received_wei for item in accounts))
    lost = sum(item.gain_wei < 0 for item in accounts)
    share = round(paid_from_later_deposits(study.graph, address) / paid_out, 6) if paid_out else None
    warnings = study.warnings_for(address)
    if paid_out > paid_in:
        warnings.append("it paid out more than came in, so some of its income is not in the files")
    payouts = (
        "no payout is listed" if share is None else f"{share:.0%} of the payouts came from later deposits"
    )
    return {
        "address": address,
        "summary": f"{lost:,} of {len(accounts):,} accounts lost money, and {payouts}.",
        "accounts": len(accounts),
        "accounts_lost": lost,
        "accounts_gained": sum(item.gain_wei > 0 for item in accounts),
        "in_ether": paid_in / WEI_PER_ETHER,
        "out_ether": paid_out / WEI_PER_ETHER,
        "share_from_later_deposits": share,
        "incomplete": address in study.gaps,
        "warnings": warnings,
    }
