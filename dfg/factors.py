"""Finds the values that are a deposit times a fixed factor above one, such as `amount * 150 / 100`."""

from collections import defaultdict
from collections.abc import Iterable

from dfg.constants import Constants
from dfg.money import MoneyFlow
from dfg.occurrences import Flow, Occurrence, Value
from dfg.paths import CHOOSING
from dfg.syntax import Node, unwrapped

Terms = dict[Occurrence, tuple[str, float]]
"""For each operand of an expression: its text, and the coefficient that this text has in the whole."""

ABOVE_ONE = 1.0001
_SHIFTS = {"<<": 2.0, ">>": 0.5}
# A value that is multiplied in a loop would grow for ever.
_MOST_UPDATES = 8


class Factors:
    """Multiplies the coefficients along each way from a deposit. One that is not constant ends the way."""

    def __init__(self, money: MoneyFlow, constants: Constants) -> None:
        self._money = money
        self._constants = constants
        self._coefficients: dict[Occurrence, float] = {}
        self._skipped_calls: set[Occurrence] = set()
        self._skipped_bodies: set[Occurrence] = set()
        self._unweighed = set(money.functions)

    def multiples(self, deposits: Iterable[Occurrence]) -> dict[Occurrence, float]:
        """The greatest multiple of a deposit that each occurrence passes on to what it is part of."""
        found = {item: self._coefficients.get(item, 1.0) for item in map(self._weighed, deposits)}
        held = dict.fromkeys(found, 1.0)
        updates: dict[Occurrence, int] = defaultdict(int)
        for source in (pending := list(found)):
            for _, target, kind in self._money.paths.following.get(source, ()):
                if kind in CHOOSING or self._weighed(target) in self._skipped_bodies:
                    continue
                if kind == "computedFrom" and target in self._skipped_calls:
                    continue
                if found[source] > held.get(target, 0) and updates[target] < _MOST_UPDATES:
                    updates[target] += 1
                    held[target] = found[source]
                    found[target] = held[target] * self._coefficients.get(target, 1.0)
                    pending.append(target)
        return found

    def _weighed(self, item: Occurrence) -> Occurrence:
        """Deposits reach few functions, so each is weighed when first reached."""
        if (flow := self._money.function_of.get(item)) in self._unweighed and flow:
            self._unweighed.remove(flow)
            self._weigh(flow)
        return item

    def _weigh(self, flow: Flow) -> None:
        arithmetic = self._money.arithmetic
        # A value goes through the body of a function, and straight past a wrapper of one operation.
        if arithmetic.is_wrapper(flow):
            self._skipped_bodies.update(flow.parameters)
        for call in flow.calls:
            if not arithmetic.operation(call.node):
                self._skipped_calls.update([call.result, *call.parts])
        weighed: set[Node] = set()
        operations = arithmetic.operations(flow)
        for node in flow.nodes:
            operation = operations.get(node)
            is_shift = node.kind == "binary" and node.text in _SHIFTS
            if node not in weighed and (is_shift or (operation and operation.operator != "=")):
                self._coefficients |= {
                    item: factor for item, (_, factor) in self._terms(flow, node, weighed).items()
                }

    def _terms(self, flow: Flow, node: Node, weighed: set[Node]) -> Terms:
        node = unwrapped(node)
        if node.kind == "ternary":
            return self._terms(flow, node.children[1], weighed) | self._terms(flow, node.children[2], weighed)
        if node.kind == "binary" and node.text in _SHIFTS:
            weighed.add(node)
            places = self._constant(node.children[1])
            factor = _SHIFTS[node.text] ** places if 0 < places < 256 else 0
            return _scaled(self._terms(flow, node.children[0], weighed), factor)
        operation = self._money.arithmetic.operation(node)
        if operation is None or operation.operator == "=":
            item = flow.occurrence(node)
            return {item: (item.file.quote(node.start, node.end), 1.0)} if item else {}
        weighed.add(node)
        operator = operation.operator
        left, right = (self._terms(flow, side, weighed) for side in (operation.left, operation.right))
        if operator in ("+", "-"):
            return _sum(left, _scaled(right, 1 if operator == "+" else -1))
        if operator == "*":
            return _scaled(left, self._constant(operation.right)) | _scaled(
                right, self._constant(operation.left)
            )
        divisor = self._constant(operation.right) if operator == "/" else 0
        return _scaled(left, 1 / divisor if divisor else 0) | _scaled(right, 0)

    def _constant(self, node: Node) -> float:
        return self._constants.value(node) or 0


def factor_above_one(multiples: dict[Occurrence, float], amount: Value) -> float | None:
    greatest = max((multiples.get(item, 0) for item in amount), default=0)
    return greatest if greatest > ABOVE_ONE else None


def _scaled(terms: Terms, factor: float) -> Terms:
    return {item: (text, coefficient * factor) for item, (text, coefficient) in terms.items()}


def _sum(left: Terms, right: Terms) -> Terms:
    """`x + x / 2` is one and a half times `x`, whichever of the two a way passes through."""
    totals: dict[str, float] = defaultdict(float)
    for terms in (left, right):
        for text, coefficient in dict(terms.values()).items():
            totals[text] += coefficient
    return {item: (text, totals[text]) for item, (text, _) in (left | right).items()}
