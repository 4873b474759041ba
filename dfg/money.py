"""Finds the parts of a contract that touch money or its records."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from dfg.analysis import Analysis, LinkedFlow
from dfg.arithmetic import Arithmetic
from dfg.occurrences import Flow, Occurrence, Value
from dfg.origins import MONEY, BuiltIns, Origin, built_in_sources, trace_origins
from dfg.paths import Paths, marks_of
from dfg.syntax import Contract, Variable
from dfg.transfers import Transfer, find_transfers

_VARIABLE = attrgetter("variable")


@dataclass(eq=False)
class MoneyFlow:
    """A contract, with its inherited and library code, seen from the money's side.

    Attributes:
        entries: The constructors, and the functions that a transaction can call, each with its place.
        origins: The `Origin` bits of each occurrence that has any.
        paying: The occurrences that decide the amount or the receiver of a payment.
        records: The state and fields that hold a deposit or decide a payment.
        functions: Every function that can run, in source order.
        money_functions: Those of them that touch money or its records.
    """

    contract: Contract
    linked: LinkedFlow
    entries: dict[Flow, int]
    paths: Paths
    arithmetic: Arithmetic
    transfers: dict[Flow, list[Transfer]]
    built_ins: BuiltIns
    origins: dict[Occurrence, int]
    paying: set[Occurrence]
    records: set[Variable]
    functions: list[Flow]
    money_functions: list[Flow]

    def origin_of(self, value: Value) -> int:
        return marks_of(self.origins, value)

    def reads_of(self, origin: Origin) -> Value:
        """The places where any of its code reads the balance, the clock or the like."""
        wanted = origin.value
        return [item for found in self.built_ins.values() for item, bits in found if bits == wanted]

    def functions_with(self, items: Set[Occurrence]) -> list[Flow]:
        return [flow for flow in self.functions if not items.isdisjoint(flow.occurrences)] if items else []

    @cached_property
    def function_of(self) -> dict[Occurrence, Flow]:
        return {item: flow for flow in self.functions for item in flow.occurrences}


def follow_money(analysis: Analysis, contract: Contract) -> MoneyFlow:
    entry_points = analysis.program.entry_points(contract)
    linked = analysis.link(contract, entry_points)
    entries = {analysis.flow(function): place for place, function in enumerate(entry_points)}
    paths = Paths(linked)
    transfers = find_transfers(linked, entries)
    every_transfer = [transfer for found in transfers.values() for transfer in found]
    built_ins = {flow: built_in_sources(flow) for flow in linked.flows}
    origins = trace_origins(linked, paths, built_ins, entries, every_transfer)
    paid = [
        item for found in every_transfer if not found.is_deposit for item in found.amount + found.receiver
    ]
    paying = set(paths.upstream(paid, skipped=()))
    holders = paying.union(item for item, bits in origins.items() if bits & MONEY)
    records = {item.variable for item in holders if item.variable and item.kind in ("state", "field")}

    def touches_money(flow: Flow) -> bool:
        if transfers[flow] or not records.isdisjoint(map(_VARIABLE, flow.occurrences)):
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
        built_ins,
        origins,
        paying,
        records,
        functions,
        money_functions,
    )
