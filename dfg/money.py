"""Finds the parts of a contract that touch money or its records."""

from dataclasses import dataclass

from dfg.analysis import Analysis, LinkedFlow
from dfg.arithmetic import Arithmetic
from dfg.occurrences import Flow, Occurrence, Value
from dfg.origins import MONEY, trace_origins
from dfg.paths import Paths, marks_of
from dfg.syntax import Contract, Variable
from dfg.transfers import Transfer, find_transfers


@dataclass(eq=False)
class MoneyFlow:
    """A contract, with its inherited and library code, seen from the money's side.

    Attributes:
        entries: The constructors, and the functions that a transaction can call.
        origins: The `Origin` bits of each occurrence that has any.
        paying: The occurrences that decide the amount or the receiver of a payment.
        records: The state and fields that hold a deposit or decide a payment.
        functions: Every function that can run, in source order.
        money_functions: Those of them that touch money or its records.
    """

    contract: Contract
    linked: LinkedFlow
    entries: list[Flow]
    paths: Paths
    arithmetic: Arithmetic
    transfers: dict[Flow, list[Transfer]]
    origins: dict[Occurrence, int]
    paying: set[Occurrence]
    records: set[Variable]
    functions: list[Flow]
    money_functions: list[Flow]

    def origin_of(self, value: Value) -> int:
        return marks_of(self.origins, value)


def follow_money(analysis: Analysis, contract: Contract) -> MoneyFlow:
    entry_points = analysis.program.entry_points(contract)
    linked = analysis.link(contract, entry_points)
    entries = [analysis.flow(function) for function in entry_points]
    paths = Paths(linked)
    transfers = find_transfers(linked, set(entries))
    every_transfer = [transfer for found in transfers.values() for transfer in found]
    origins = trace_origins(linked, paths, entries, every_transfer)
    paid = [
        item for found in every_transfer if not found.is_deposit for item in found.amount + found.receiver
    ]
    paying = {trail.start for trail in paths.upstream(paid, skipped=())}
    holders = paying.union(item for item, bits in origins.items() if bits & MONEY)
    records = {item.variable for item in holders if item.variable and item.kind in ("state", "field")}

    def touches_money(flow: Flow) -> bool:
        if transfers[flow] or any(item.variable in records for item in flow.occurrences):
            return True
        if flow.function is None:
            return False
        if flow.function.contract and flow.function.contract.kind == "library":
            # Arithmetic helpers see amounts, and are the same in every contract.
            return any(
                item.kind in ("builtin", "member") and origins.get(item, 0) & MONEY
                for item in flow.occurrences
            )
        return "payable" in flow.function.keywords or not holders.isdisjoint(flow.occurrences)

    places = {flow: (code.file.path, code.start) for flow in linked.flows if (code := flow.function)}
    functions = sorted(places, key=places.__getitem__)
    chosen = {*filter(touches_money, functions), *linked.callers_of(filter(transfers.get, functions))}
    money_functions = [flow for flow in functions if flow in chosen]
    return MoneyFlow(
        contract,
        linked,
        entries,
        paths,
        Arithmetic(linked),
        transfers,
        origins,
        paying,
        records,
        functions,
        money_functions,
    )
