"""Short statements of what a contract does with its values, such as "multiplies a deposit by 2"."""

from collections.abc import Iterator
from functools import cache

from casper.encoder.normal_form import number_class
from dfg import MoneyFlow, Tracing
from dfg.occurrences import Flow
from dfg.origins import Origin
from dfg.syntax import Node, Variable

_SAME_OPERATOR = {">": "<", "<=": "<", ">=": "<", "!=": "=="}


def operation_facts(tracing: Tracing, flows: list[Flow]) -> set[str]:
    facts = set() if flows else {"touches no money"}
    for flow in flows:
        facts.update(_operations(tracing, flow), _records(tracing.money, flow))
    return facts


@cache
def _names(bits: int) -> tuple[str, ...]:
    return tuple(origin.name or "" for origin in Origin if bits & origin.value) or ("NOTHING",)


def _records(money: MoneyFlow, flow: Flow) -> Iterator[str]:
    for source, target, kind in flow.edges:
        variable = target.variable
        if variable and variable.shared and kind in ("stores", "selects"):
            context = f"{kind} {variable.kind} {variable.type.kind}, paying {target in money.paying}"
            held = _names(money.origins.get(target, 0))
            for origin in _names(money.origins.get(source, 0)):
                yield f"{context}, from {origin}"
                yield f"{context}, from {origin}, holding {held}"


def _operations(tracing: Tracing, flow: Flow) -> Iterator[str]:
    money = tracing.money
    origins: dict[Node, int] = {}
    paying: dict[Node, bool] = {}
    for node in reversed(flow.nodes):  # operands before their operators
        item = flow.occurrence(node) if node.kind in ("name", "member") else None
        parts = node.children[:1] if node.kind == "index" else node.children
        origins[node] = money.origins.get(item, 0) if item else 0
        paying[node] = item in money.paying if item else any(paying[part] for part in parts)
        for part in () if item else parts:
            origins[node] |= origins[part]
        if operation := money.arithmetic.operation(node):
            operator, operands = _SAME_OPERATOR.get(operation.operator, operation.operator), operation[1:]
            left, right = (_constant(tracing, operand) or _names(origins[operand]) for operand in operands)
            yield f"{left} {operator} {right}"
            yield from (f"{a} {operator} {b}, paying {paying[node]}" for a in left for b in right)
            if paying[node] and operator in ("*", "%"):
                yield from (f"pays by {operator} of {origin}" for origin in _names(origins[node]))


def _constant(tracing: Tracing, node: Node) -> tuple[str] | None:
    is_fixed = node.kind == "literal" or (
        isinstance(node.target, Variable) and node.target.kind == "constant"
    )
    value = tracing.constants.value(node) if is_fixed else None
    return None if value is None else (number_class(value),)
