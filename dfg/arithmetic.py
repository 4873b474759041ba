"""Reads an operation the same way whether it is spelt `a * b`, `a *= b` or `a.mul(b)`."""

from typing import NamedTuple

from dfg.analysis import LinkedFlow
from dfg.occurrences import Flow, Value
from dfg.syntax import Node, unwrapped

ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "**"})
COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})

_OPERATORS = {operator: operator for operator in (*ARITHMETIC, *COMPARISONS, "=")}
_OPERATORS |= {f"{operator}=": operator for operator in "+-*/%"}
# Assembly's opcodes, and SafeMath's functions when the library is not in the input.
_BY_NAME = {"add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "%"}
_OPERATING = {"binary", "assign", "call"}
_LONGEST_WRAPPER = 100
_MOST_WRAPPERS = 3


class Operation(NamedTuple):
    operator: str
    left: Node
    right: Node


class Arithmetic:
    def __init__(self, linked: LinkedFlow) -> None:
        self._callees = {call.node: callee for call, callee in linked.callees.items()}
        self._wrapped: dict[Flow, str | None] = {}
        self._known: dict[Node, Operation | None] = {}
        self._operations: dict[Flow, dict[Node, Operation]] = {}

    def operations(self, flow: Flow) -> dict[Node, Operation]:
        """Those of a function's nodes that do an operation, in source order."""
        if flow not in self._operations:
            nodes = [node for node in flow.nodes if node.kind in _OPERATING]
            self._operations[flow] = {node: found for node in nodes if (found := self.operation(node))}
        return self._operations[flow]

    def operation(self, node: Node, depth: int = 0) -> Operation | None:
        """The arithmetic, comparison or assignment that a node does."""
        if node.kind not in _OPERATING:
            return None
        if node not in self._known:
            self._known[node] = self._read(node, depth)
        return self._known[node]

    def _read(self, node: Node, depth: int) -> Operation | None:
        if node.kind != "call":
            return Operation(_OPERATORS[node.text], *node.children) if node.text in _OPERATORS else None
        callee, *operands = node.children
        if flow := self._callees.get(node):
            operator = self._operator_of(flow, depth)
            is_attached = len(flow.parameters) > len(operands)
        else:
            operator = _BY_NAME.get(callee.text) if callee.target is None else None
            is_attached = len(operands) == 1
        operands = [*callee.children, *operands] if is_attached else operands
        return Operation(operator, *operands[:2]) if operator and len(operands) >= 2 else None

    def operands(self, flow: Flow, node: Node) -> Value:
        """The occurrences that a number is worked out from, without their subscripts."""
        found, pending = [], [node]
        for part in pending:
            if part.kind in ("call", "group", "named"):
                part = unwrapped(part)
            if part.kind in _OPERATING and (operation := self.operation(part)):
                pending += operation.left, operation.right
            elif item := flow.occurrence(part):
                found.append(item)
        return found

    def is_wrapper(self, flow: Flow) -> bool:
        return self._operator_of(flow, 0) is not None

    def _operator_of(self, flow: Flow, depth: int) -> str | None:
        if flow not in self._wrapped:
            self._wrapped[flow] = None
            if depth < _MOST_WRAPPERS and _may_be_wrapper(flow):
                self._wrapped[flow] = self._find_operator(flow, depth + 1)
        return self._wrapped[flow]

    def _find_operator(self, flow: Flow, depth: int) -> str | None:
        """The operation on the first two parameters whose result is kept as it is."""
        kept = (node.children[-1] for node in flow.nodes if node.kind in ("return", "declare", "assign"))
        for node in kept:
            operation = self.operation(unwrapped(node), depth)
            if operation and operation.operator in ARITHMETIC:
                operands = map(flow.occurrence, (operation.left, operation.right))
                if [flow.copied_parameter([item] if item else []) for item in operands] == [0, 1]:
                    return operation.operator
        return None


def _may_be_wrapper(flow: Flow) -> bool:
    """It takes two numbers and perhaps a message, and brings in no number of its own."""
    assert flow.function is not None
    parameters = flow.function.parameters
    return (
        len(flow.results) == 1
        and len(parameters) >= 2
        and all(parameter.type.text == "string" for parameter in parameters[2:])
        and len(flow.occurrences) < _LONGEST_WRAPPER
        and not any(
            (item.variable and item.variable.shared) or (item.name[0].isdigit() and item.name != "0")
            for item in flow.occurrences
        )
    )
