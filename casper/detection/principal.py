"""Whether a payout can exceed what was paid in: what becomes of the principal, and what is added to it."""

from collections.abc import Iterator
from functools import cached_property

from casper.detection.payouts import Payout
from dfg import Tracing
from dfg.arithmetic import Operation
from dfg.factors import ABOVE_ONE
from dfg.funds import Fund
from dfg.occurrences import Flow, Occurrence, Value
from dfg.parties import is_keyed
from dfg.paths import marks_of
from dfg.syntax import Node, Variable, unwrapped

_DEPOSITS = (Fund.CURRENT | Fund.RECORDED).value
_SHARES = (
    (ABOVE_ONE, "more than"),
    (0.999, "all of"),
    (0.7, "most of"),
    (0.25, "much of"),
    (0, "a little of"),
)
_WHOLES = (100, 1000, 10_000)


class Principal:
    def __init__(self, tracing: Tracing) -> None:
        self._tracing, self._money = tracing, tracing.money
        self._transactions: dict[Flow, list[Flow]] = {}

    def share(self, asset: str, value: Value) -> str:
        """The greatest fixed multiple of a deposit that a value is, in words."""
        multiples = self._tracing.multiples.get(asset, {})
        greatest = max((multiples.get(item, 0) for item in value), default=0)
        return next((name for least, name in _SHARES if greatest > least), "no fixed share of") + " a deposit"

    def transaction(self, flow: Flow) -> list[Flow]:
        """The money functions that may run in one transaction with `flow`."""
        if flow not in self._transactions:
            linked = self._money.linked
            running = linked.called_from(linked.callers_of([flow]))
            self._transactions[flow] = [item for item in running if item in self._changes]
        return self._transactions[flow]

    def traits(self, payout: Payout, drawn_on: set[Variable | None]) -> Iterator[str]:
        changes = {change for flow in self.transaction(payout.flow) for change in self._changes[flow]}
        for variable in self._principals & drawn_on:
            fates = {fate for changed, fate in changes if changed is variable}
            yield from (f"principal {fate}" for fate in fates or ["kept"])
        for variable, fate in changes:
            if fate == "reduced" and variable in self._reserves:
                yield "from a funded reserve"

    @cached_property
    def _principals(self) -> set[Variable]:
        """The entries that hold a deposit, less at most a fee."""
        multiples = self._tracing.multiples.values()
        return {
            item.variable
            for item in self._money.paths.stored
            if item.variable and is_keyed(item)
            if 0.7 < max(found.get(item, 0) for found in multiples) <= ABOVE_ONE
        }

    @cached_property
    def _reserves(self) -> set[Variable]:
        funds = self._tracing.funds
        return {
            item.variable
            for item in self._money.paths.stored
            if item.variable and funds.get(item, 0) & Fund.FUNDING.value
        }

    @cached_property
    def _changes(self) -> dict[Flow, set[tuple[Variable, str]]]:
        return {flow: set(self._changes_in(flow)) for flow in self._money.money_functions}

    def _changes_in(self, flow: Flow) -> Iterator[tuple[Variable, str]]:
        for node in [node for node in flow.nodes if node.kind in ("assign", "prefix")]:
            is_delete = node.text == "delete"
            item = flow.occurrence(node.children[0]) if is_delete or node.kind == "assign" else None
            if item is None or item.variable is None or not item.variable.shared:
                continue
            if is_delete:
                yield from ((variable, "cleared") for variable in _with_fields(item.variable))
            elif unwrapped(node.children[1]).text == "0":
                yield item.variable, "cleared"
            elif any(
                operation.operator == "-"
                and any(part.variable is item.variable for part in self._operands(flow, operation.left))
                for operation in self._operations(node)
            ):
                yield item.variable, "reduced"

    @cached_property
    def gains(self) -> set[Occurrence]:
        """The operands of `deposit + deposit * rate` and `deposit * (100 + rate)`, whatever the rate."""
        found: set[Occurrence] = set()
        for flow in self._money.money_functions:
            for node, operation in self._money.arithmetic.operations(flow).items():
                if operation.operator in ("+", "*") and any(
                    self._is_gain(flow, operation.operator, *sides)
                    for sides in (operation[1:], operation[:0:-1])
                ):
                    found.update(self._operands(flow, node))
        return found

    def _is_gain(self, flow: Flow, operator: str, deposit: Node, other: Node) -> bool:
        item = flow.occurrence(deposit)
        if item is None or not marks_of(self._tracing.funds, [item]) & _DEPOSITS:
            return False
        arithmetic = self._money.arithmetic
        if operator == "*":
            inner = arithmetic.operation(unwrapped(other))
            terms = inner[1:] if inner and inner.operator == "+" else ()
            return any(self._tracing.constants.value(term) in _WHOLES for term in terms)
        if arithmetic.operation(unwrapped(deposit)):
            return False
        near = self._money.paths.upstream(
            self._operands(flow, other), within=lambda step: step.kind in ("local", "call", "result")
        )
        return any((step.variable or step.name) == (item.variable or item.name) for step in near)

    def _operations(self, node: Node) -> Iterator[Operation]:
        return filter(None, map(self._money.arithmetic.operation, node.walk()))

    def _operands(self, flow: Flow, node: Node) -> Value:
        return self._money.arithmetic.operands(flow, node)


def _with_fields(variable: Variable) -> list[Variable]:
    """Deleting an entry clears every field of its struct."""
    return [
        variable,
        *(field for part in variable.type.walk() for field in getattr(part.target, "fields", ())),
    ]
