"""The statements on the way from a deposit to a payment."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from dfg.deposits import Inlet
from dfg.occurrences import Flow, Occurrence, Value
from dfg.origins import Origin
from dfg.paths import Trail, is_transient
from dfg.syntax import Node
from dfg.tracing import Tracing
from dfg.transfers import Transfer

_COMPOUND = {"block", "assembly", "if", "for", "do", "try", "clause"}
# Of a longer way, only this many occurrences at each end are shown.
_END_LENGTH = 30

_Way = list[tuple[Occurrence, str]]
"""Occurrences in the order of the flow, each with the kind of edge that leaves it."""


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


class Route(NamedTuple):
    """`link` is as `Payment` has it."""

    link: str | None
    inlet: Inlet | None
    way: _Way


class Routes:
    """Finds a short way from a deposit to each payment."""

    def __init__(self, tracing: Tracing) -> None:
        money = tracing.money
        self._tracing = tracing
        self._runs = tracing.runs
        self._inlets = [inlet for inlet in tracing.inlets if not inlet.by_owner]
        self._deposits = {item: inlet for inlet in self._inlets for item in inlet.amount}
        self._flows = money.function_of
        self._balances = self._flows.keys() & money.reads_of(Origin.BALANCE)
        self._behind: dict[tuple[object, ...], _Way] = {}

    def find(self, flow: Flow, transfer: Transfer) -> Route:
        if way := self._way(transfer.amount, self._is_deposit):
            return Route("amount", self._deposits[way[0][0]], way)
        asset = "token" if transfer.asset == "token" else "coin"
        inlet = self._runs.get(flow) or next((inlet for inlet in self._inlets if inlet.asset == asset), None)
        if inlet and ((way := self._way(transfer.amount, self._is_balance)) or transfer.asset == "all"):
            return Route("balance", inlet, way)
        for value in (transfer.receiver, transfer.amount):
            if way := self._way(value, self._is_recorded_with_deposit):
                return Route("record", self._runs[self._flows[way[0][0]]], way)
        return Route("call" if flow in self._runs else None, self._runs.get(flow), [])

    def _way(self, value: Value, is_start: Callable[[Trail], bool]) -> _Way:
        """The search behind storage is kept, since many payments draw on the same variables."""
        paths = self._tracing.paths
        stored: dict[Occurrence, Trail] = {}
        for trail in paths.up_to_storage(value):
            if is_start(trail):
                return _unrolled(trail)
            if trail[0] in paths.stored:
                stored.setdefault(trail[0], trail)
        if (key := (is_start.__name__, *stored)) not in self._behind:
            self._behind[key] = _unrolled(next(filter(is_start, paths.trails(list(stored))), None))
        behind = self._behind[key]
        return behind and behind[:-1] + _unrolled(stored[behind[-1][0]])

    def _is_deposit(self, trail: Trail) -> bool:
        return trail[0] in self._deposits

    def _is_balance(self, trail: Trail) -> bool:
        return trail[0] in self._balances

    def _is_recorded_with_deposit(self, trail: Trail) -> bool:
        return _is_record(*trail[:2]) and self._flows.get(trail[0]) in self._runs

    def steps(self, flow: Flow, transfer: Transfer, route: Route) -> list[Step]:
        steps = [step_at("deposit", route.inlet.flow, route.inlet.offset)] if route.inlet else []
        payout = step_at("payout", flow, transfer.call.node.start)
        shown = {(step.file, step.line, step.text) for step in (*steps, payout)}
        parts = list(route.way)
        del parts[_END_LENGTH:-_END_LENGTH]
        for item, kind in parts:
            holder, is_record = self._flows.get(item), _is_record(item, kind)
            if holder and item not in holder.parameters and (is_record or not _is_helper(holder)):
                step = step_at("record" if is_record else "compute", holder, item.start)
                if is_record or (step.file, step.line, step.text) not in shown:
                    steps.append(step)
        records = {(step.line, step.text) for step in steps if step.role == "record"}
        steps = [step for step in steps if step.role != "compute" or (step.line, step.text) not in records]
        return [*dict.fromkeys(steps), payout]


def _unrolled(trail: Trail | None) -> _Way:
    way = []
    while trail:
        way.append(trail[:2])
        trail = trail[2]
    return way


def _is_record(item: Occurrence, leaving_edge: str) -> bool:
    return leaving_edge == "stores" or (item.written and not is_transient(item))


def _is_helper(flow: Flow) -> bool:
    return bool(flow.function and flow.function.contract and flow.function.contract.kind == "library")
