"""The lines where a contract pays out, takes deposits and records them."""

from casper.detection.result import Evidence
from dfg import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin
from dfg.transfers import Transfer

_MOST_PER_ROLE = 3
_COMPOUND = {"block", "assembly", "if", "for", "do", "try", "clause"}


def find_evidence(money: MoneyFlow) -> list[Evidence]:
    """Up to three statements of each role: deposits, their records, then payouts, likeliest first."""
    deposits, records, payouts = [], [], []
    for flow in money.money_functions:
        for transfer in money.transfers[flow]:
            if transfer.is_deposit:
                deposits.append((flow, transfer.call.result))
            else:
                payouts.append((_rank(money, transfer), flow, transfer.call.result))
        for item in flow.occurrences:
            if money.origins.get(item, 0) & Origin.DEPOSIT.value:
                if item.kind == "builtin":
                    deposits.append((flow, item))
                elif item.written and item.variable in money.records:
                    records.append((flow, item))
    for places in (deposits, records):
        places.sort(key=lambda place: place[1] not in money.paying)
    payouts.sort(key=lambda payout: payout[0], reverse=True)
    ranked = [(flow, item) for _, flow, item in payouts]
    return _quotes("deposit", deposits) + _quotes("record", records) + _quotes("payout", ranked)


def _rank(money: MoneyFlow, transfer: Transfer) -> tuple[bool, bool, bool]:
    """A payment to a participant, out of earlier deposits, comes before a fee to the owner."""
    receiver, amount = money.origin_of(transfer.receiver), money.origin_of(transfer.amount)
    to_participant = bool(receiver & (Origin.CALLER | Origin.STORED_CALLER))
    return to_participant, not receiver & Origin.CREATOR, bool(amount & Origin.STORED_DEPOSIT)


def _quotes(role: str, places: list[tuple[Flow, Occurrence]]) -> list[Evidence]:
    found: dict[Evidence, None] = {}
    for flow, item in places:
        assert flow.function is not None and flow.function.body is not None
        node = flow.function.body
        while node.kind in _COMPOUND and (
            inner := [p for p in node.children if p.start <= item.start < p.end]
        ):
            node = inner[0]
        start, end = (item.start, item.end) if node.kind in _COMPOUND else (node.start, node.end)
        file = item.file
        found[
            Evidence(
                role,
                file.path,
                file.line(start),
                file.line(end - 1),
                flow.function.name,
                file.quote(start, end),
            )
        ] = None
        if len(found) == _MOST_PER_ROLE:
            break
    return list(found)
