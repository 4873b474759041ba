"""The statements on the way from a deposit to a payment."""

from bisect import bisect_right
from dataclasses import dataclass

from dfg.deposits import Inlet
from dfg.occurrences import Flow, Value
from dfg.origins import Origin, built_in_sources
from dfg.paths import Trail
from dfg.syntax import Node
from dfg.tracing import Tracing
from dfg.transfers import Transfer

_COMPOUND = {"block", "assembly", "if", "for", "do", "try", "clause"}
# Of a longer way, only this many occurrences at each end are shown.
_END_LENGTH = 30


@dataclass(frozen=True, slots=True)
class Step:
    """One statement. The unnamed function is `fallback`."""

    role: str  # deposit, record, compute or payout
    file: str
    line: int
    end_line: int
    function: str
    text: str


def step_at(role: str, flow: Flow, offset: int) -> Step:
    """The statement or condition that holds an offset; outside them all, the function's header."""
    function = flow.function
    assert function is not None and function.body is not None
    node = function.body
    while node.kind in _COMPOUND and (inner := _child_at(node, offset)):
        node = inner
    file = function.file
    start, end = (node.start, node.end)
    if node is function.body:
        start, end = function.start, function.start + len(file.code[function.start : node.start].rstrip())
    return Step(role, file.path, file.line(start), file.line(end - 1), function.name, file.quote(start, end))


def _child_at(node: Node, offset: int) -> Node | None:
    parts = node.children
    if node.kind == "block":
        after = bisect_right(parts, offset, key=lambda part: part.start)
        parts = parts[max(0, after - 1) : after]
    return next((part for part in parts if part.start <= offset < part.end), None)


class Routes:
    """Finds the shortest way from a deposit to each payment."""

    def __init__(self, tracing: Tracing) -> None:
        money = tracing.money
        self._tracing = tracing
        self._runs = tracing.runs
        self._inlets = [inlet for inlet in tracing.inlets if not inlet.by_owner]
        self._deposits = {item: inlet for inlet in self._inlets for item in inlet.amount}
        self._flows = {item: flow for flow in money.functions for item in flow.occurrences}
        self._balances = {
            item
            for flow in money.functions
            for item, origin in built_in_sources(flow)
            if origin == Origin.BALANCE
        }

    def find(self, flow: Flow, transfer: Transfer) -> tuple[str | None, list[Step]]:
        """What ties the payment to a deposit, as `Payment.link` has it, and the steps."""
        link, inlet, trail = self._search(flow, transfer)
        steps = [step_at("deposit", inlet.flow, inlet.offset)] if inlet else []
        payout = step_at("payout", flow, transfer.call.node.start)
        shown = {(step.file, step.line, step.text) for step in (*steps, payout)}
        parts = list(trail or ())
        del parts[_END_LENGTH:-_END_LENGTH]
        for part in parts:
            holder = self._flows.get(part.start)
            is_record = _is_record(part)
            if (
                holder
                and holder.function
                and part.start not in holder.parameters
                and (is_record or not _is_helper(holder))
            ):
                step = step_at("record" if is_record else "compute", holder, part.start.start)
                if is_record or (step.file, step.line, step.text) not in shown:
                    steps.append(step)
        records = {(step.line, step.text) for step in steps if step.role == "record"}
        steps = [step for step in steps if step.role != "compute" or (step.line, step.text) not in records]
        return link, [*dict.fromkeys(steps), payout]

    def _search(self, flow: Flow, transfer: Transfer) -> tuple[str | None, Inlet | None, Trail | None]:
        from_balance = None
        for trail in self._tracing.paths.upstream(transfer.amount):
            if trail.start in self._deposits:
                return "amount", self._deposits[trail.start], trail
            from_balance = from_balance or (trail if trail.start in self._balances else None)
        asset = "token" if transfer.asset == "token" else "coin"
        inlet = self._runs.get(flow) or next((inlet for inlet in self._inlets if inlet.asset == asset), None)
        if inlet and (from_balance or transfer.asset == "all"):
            return "balance", inlet, from_balance
        for value in (transfer.receiver, transfer.amount):
            if record := self._recorded_with_deposit(value):
                return "record", self._runs[self._flows[record.start]], record
        return ("call", self._runs[flow], None) if flow in self._runs else (None, None, None)

    def _recorded_with_deposit(self, value: Value) -> Trail | None:
        return next(
            (
                trail
                for trail in self._tracing.paths.upstream(value)
                if _is_record(trail) and self._flows.get(trail.start) in self._runs
            ),
            None,
        )


def _is_record(trail: Trail) -> bool:
    return trail.kind == "stores" or (trail.start.written and trail.start.kind in ("state", "field"))


def _is_helper(flow: Flow) -> bool:
    return bool(flow.function and flow.function.contract and flow.function.contract.kind == "library")
