"""Finds the parts of a contract that touch money or its records."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from operator import or_

from dfg.analysis import Analysis, LinkedFlow
from dfg.occurrences import Flow, Occurrence, Value
from dfg.origins import Origin, trace_origins
from dfg.syntax import Contract, Variable
from dfg.transfers import Transfer, transfer_in

_MONEY = (Origin.DEPOSIT | Origin.STORED_DEPOSIT | Origin.BALANCE | Origin.STORED_BALANCE).value


@dataclass(eq=False)
class MoneyFlow:
    """A contract, with its inherited and library code, seen from the money's side.

    Attributes:
        origins: The `Origin` bits of each occurrence that has any.
        paying: The occurrences that decide the amount or the receiver of a payment.
        records: The state and fields that hold a deposit or decide a payment.
        functions: Every function that can run, in source order.
        money_functions: Those of them that touch money or its records.
    """

    contract: Contract
    linked: LinkedFlow
    transfers: dict[Flow, list[Transfer]]
    origins: dict[Occurrence, int]
    paying: set[Occurrence]
    records: set[Variable]
    functions: list[Flow]
    money_functions: list[Flow]

    def origin_of(self, value: Value) -> int:
        return reduce(or_, (self.origins.get(item, 0) for item in value), 0)


def follow_money(analysis: Analysis, contract: Contract) -> MoneyFlow:
    entries = analysis.program.entry_points(contract)
    linked = analysis.link(contract, entries)
    transfers = {flow: list(filter(None, map(transfer_in, flow.calls))) for flow in linked.flows}
    every_transfer = [transfer for found in transfers.values() for transfer in found]
    origins = trace_origins(linked, entries, every_transfer)
    paying = _feeding_payments(linked, every_transfer)
    holders = paying.union(item for item, bits in origins.items() if bits & _MONEY)
    records = {item.variable for item in holders if item.variable and item.kind in ("state", "field")}

    def touches_money(flow: Flow) -> bool:
        if transfers[flow] or any(item.variable in records for item in flow.occurrences):
            return True
        if flow.function is None:
            return False
        if flow.function.contract and flow.function.contract.kind == "library":
            # Arithmetic helpers see amounts, and are the same in every contract.
            return any(
                item.kind in ("builtin", "member") and origins.get(item, 0) & _MONEY
                for item in flow.occurrences
            )
        return "payable" in flow.function.keywords or not holders.isdisjoint(flow.occurrences)

    places = {flow: (code.file.path, code.start) for flow in linked.flows if (code := flow.function)}
    functions = sorted(places, key=places.__getitem__)
    chosen = set(filter(touches_money, functions)) | _callers_of_transfers(linked, transfers)
    money_functions = [flow for flow in functions if flow in chosen]
    return MoneyFlow(contract, linked, transfers, origins, paying, records, functions, money_functions)


def _feeding_payments(linked: LinkedFlow, transfers: list[Transfer]) -> set[Occurrence]:
    preceding = defaultdict(list)
    for edges in (linked.links, *(flow.edges for flow in linked.flows)):
        for edge in edges:
            preceding[edge.target].append(edge)
    # As for origins, a search that went into a callee does not leave it towards other callers.
    pending = [(item, False) for t in transfers if not t.is_deposit for item in t.amount + t.receiver]
    seen = set(pending)
    while pending:
        item, inside_callee = pending.pop()
        for source, _, kind in preceding.get(item, ()):
            if kind == "argument" and inside_callee:
                continue
            step = (source, kind == "returns" or (inside_callee and kind != "stores"))
            if step not in seen:
                seen.add(step)
                pending.append(step)
    return {item for item, _ in seen}


def _callers_of_transfers(linked: LinkedFlow, transfers: dict[Flow, list[Transfer]]) -> set[Flow]:
    callers = defaultdict(list)
    for flow in linked.flows:
        for call in flow.calls:
            if call in linked.callees:
                callers[linked.callees[call]].append(flow)
    pending = [flow for flow, found in transfers.items() if found]
    seen = set(pending)
    while pending:
        for caller in callers[pending.pop()]:
            if caller not in seen:
                seen.add(caller)
                pending.append(caller)
    return seen
