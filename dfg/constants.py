"""Works out the numbers that a contract's author fixed."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from dfg.money import MoneyFlow
from dfg.occurrences import Flow
from dfg.syntax import EMPTY, Node, Struct, Variable, unwrapped

_UNITS = {"wei": 1, "gwei": 1e9, "szabo": 1e12, "finney": 1e15, "ether": 1e18, "sun": 1, "trx": 1e6}
_UNITS |= {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800, "years": 31536000}
_NUMBER = re.compile(r"(0[xX][\da-fA-F]{1,64}|(?:\d+\.?\d*|\.\d+)(?:[eE]-?\d+)?)\s*([a-z]*)")
_FUNCTIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "**": math.pow,
}
_DEEPEST = 100


class Constants:
    """A variable counts as a constant if only constants are assigned to it, and stands for the greatest.

    A setter does not change that: the rate that a contract starts with is the one that it advertises.
    """

    def __init__(self, money: MoneyFlow) -> None:
        self._money, self._arithmetic = money, money.arithmetic
        self._values: dict[Variable, float | None] = {}

    def _assigned(self, variable: Variable) -> Iterator[Node]:
        """All that a variable is given. `EMPTY` stands for what is not known."""
        if variable.value is not EMPTY:
            yield variable.value
        if variable.kind == "field":
            yield from self._constructed.get(variable, ())
        for flow in self._writers.get(variable, ()):
            is_entry = flow in self._money.entries
            for value in flow.assigned.get(variable, ()):
                given = flow.occurrence(value) if is_entry and variable.kind == "state" else None
                if given is None or flow.copied_parameter([given]) is None:
                    yield value
            if variable.kind == "parameter":
                yield from [EMPTY] if is_entry else self._passed(flow, variable)

    def _passed(self, flow: Flow, parameter: Variable) -> Iterator[Node]:
        for _, call in self._money.linked.callers[flow]:
            arguments = [*call.callee.children, *call.node.children[1:]][::-1]
            for item, argument in zip(reversed(flow.parameters), arguments, strict=False):
                if item.variable is parameter:
                    yield EMPTY if argument.kind == "named" else argument

    @cached_property
    def _writers(self) -> dict[Variable | None, dict[Flow, None]]:
        found: dict[Variable | None, dict[Flow, None]] = defaultdict(dict)
        for item, flow in self._money.function_of.items():
            if item.written:
                found[item.variable][flow] = None
        return found

    @cached_property
    def _constructed(self) -> dict[Variable, list[Node]]:
        """What each field is given where its struct is built."""
        found = defaultdict(list)
        for node in (node for flow in self._money.functions for node in flow.nodes if node.kind == "call"):
            if isinstance(struct := node.children[0].target, Struct):
                given_by_name = {part.text: part for part in node.children if part.kind == "named"}
                fields = [field for field in struct.fields if field.type.kind != "mapping_type"]
                for field, part in zip(fields, node.children[1:], strict=False):
                    found[field].append(given_by_name.get(field.name, part))
        return found

    def value(self, node: Node, depth: int = 0) -> float | None:
        node = unwrapped(node)
        while node.kind == "index":
            node = unwrapped(node.children[0])
        if depth > _DEEPEST:
            return None
        if node.kind == "literal":
            return _number(node.text)
        if node.kind in ("array", "ternary"):
            return self._greatest(node.children[node.kind == "ternary" :], depth)
        if isinstance(variable := node.target, Variable):
            if variable not in self._values:
                self._values[variable] = None  # one that is computed from itself is no constant
                self._values[variable] = self._greatest(self._assigned(variable), depth)
            return self._values[variable]
        operation = self._arithmetic.operation(node)
        if operation is None or operation.operator not in _FUNCTIONS:
            return None
        left, right = self.value(operation.left, depth + 1), self.value(operation.right, depth + 1)
        try:
            return None if left is None or right is None else _FUNCTIONS[operation.operator](left, right)
        except (ArithmeticError, ValueError):
            return None

    def _greatest(self, nodes: Iterable[Node], depth: int) -> float | None:
        values = []
        for node in nodes:
            if (value := self.value(node, depth + 1)) is None:
                return None
            values.append(value)
        return max(values, default=None)


@lru_cache(4096)
def _number(text: str) -> float | None:
    match = _NUMBER.fullmatch(text.replace("_", ""))
    if match is None:
        return None
    digits, unit = match.groups()
    return (int(digits, 16) if digits[:2] in ("0x", "0X") else float(digits)) * float(_UNITS.get(unit, 1))
