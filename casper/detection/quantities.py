"""Names numbers by what they derive from, and products by their factors: "record * time"."""

from collections.abc import Iterable, Iterator
from functools import cache

from casper.encoder.normal_form import number_class
from dfg import Tracing
from dfg.funds import Fund
from dfg.occurrences import Flow, Occurrence, Value
from dfg.origins import Origin
from dfg.paths import marks_of
from dfg.syntax import Node

_ORIGINS = {
    "time": Origin.CLOCK.value,
    "past time": Origin.STORED_CLOCK.value,
    "deposit": Origin.DEPOSIT.value,
    "balance": Origin.BALANCE.value,
}
_FUNDS = {"record": Fund.RECORDED.value, "pool": Fund.POOLED.value, "funding": Fund.FUNDING.value}
_PLAIN = "number"


@cache
def _kind(origins: int, funds: int) -> str:
    kinds = [name for name, bit in _ORIGINS.items() if origins & bit]
    kinds += [name for name, bit in _FUNDS.items() if funds & bit]
    return kinds[0] if kinds else _PLAIN


class Quantities:
    def __init__(self, tracing: Tracing) -> None:
        self._tracing = tracing
        self._arithmetic = tracing.money.arithmetic
        self._products: dict[Occurrence, set[str]] = {}
        self._comparisons: dict[Flow, set[str]] = {}
        for flow in tracing.money.money_functions:
            if not self._arithmetic.is_wrapper(flow):
                self._note_products(flow)

    def kind(self, value: Value) -> str:
        """The most telling thing that a number derives from."""
        return _kind(self._tracing.money.origin_of(value), marks_of(self._tracing.funds, value))

    def products(self, items: Iterable[Occurrence]) -> set[str]:
        """The products and quotients that any of some occurrences is part of."""
        return {name for item in items for name in self._products.get(item, ())}

    def comparisons(self, flow: Flow) -> set[str]:
        if flow not in self._comparisons:
            self._comparisons[flow] = set(self._compared(flow))
        return self._comparisons[flow]

    def _compared(self, flow: Flow) -> Iterator[str]:
        for node in self._arithmetic.operations(flow):
            if node.text in ("<", ">", "<=", ">=", "=="):
                sides = sorted(self.kind(self._arithmetic.operands(flow, side)) for side in node.children)
                if sides != [_PLAIN, _PLAIN]:
                    yield " against ".join(sides)

    def _note_products(self, flow: Flow) -> None:
        for node, operation in self._arithmetic.operations(flow).items():
            if operation.operator in ("*", "/", "**", "%"):
                sides = [self._factor(flow, side) for side in operation[1:]]
                name = f" {operation.operator} ".join(sorted(sides) if operation.operator == "*" else sides)
                for item in self._arithmetic.operands(flow, node):
                    self._products.setdefault(item, set()).add(name)

    def _factor(self, flow: Flow, node: Node) -> str:
        if (value := self._tracing.constants.value(node)) is None:
            return self.kind(self._arithmetic.operands(flow, node))
        return size if (size := number_class(value)) in ("period", "huge") else "rate"
