"""Short statements of what a contract does with its values, such as "multiplies a deposit by 2"."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial

from casper.encoder.normal_form import number_class
from dfg import MoneyFlow, Tracing
from dfg.occurrences import Flow
from dfg.origins import Origin
from dfg.syntax import Node, Variable

_SAME_OPERATOR = {">": "<", "<=": "<", ">=": "<", "!=": "=="}
_SPELLINGS_KEPT = 2048

_Side = int | tuple[str]
"""An operand: its origins, or the size of a constant."""


def operation_facts(tracing: Tracing, flows: list[Flow]) -> set[str]:
    facts = set() if flows else {"touches no money"}
    for record in {record for flow in flows for record in _records(tracing.money, flow)}:
        facts.update(_record_facts(*record))
    for operation in {operation for flow in flows for operation in _operations(tracing, flow)}:
        facts.update(_operation_facts(*operation))
    return facts


@cache
def _names(side: _Side) -> tuple[str, ...]:
    if isinstance(side, tuple):
        return side
    return tuple(origin.name or "" for origin in Origin if side & origin.value) or ("NOTHING",)


def _records(money: MoneyFlow, flow: Flow) -> Iterator[tuple[str, int, int]]:
    for source, target, kind in flow.edges:
        if kind in ("stores", "selects") and (variable := target.variable) and variable.shared:
            context = f"{kind} {variable.kind} {variable.type.kind}, paying {target in money.paying}"
            yield context, money.origins.get(source, 0), money.origins.get(target, 0)


@lru_cache(_SPELLINGS_KEPT)
def _record_facts(context: str, given: int, held: int) -> list[str]:
    return [
        f"{context}, from {origin}{more}"
        for origin in _names(given)
        for more in ("", f", holding {_names(held)}")
    ]


def _operations(tracing: Tracing, flow: Flow) -> Iterator[tuple[str, _Side, _Side, bool, int]]:
    """Each operation's operator and operands, whether it decides a payment, and its origins."""
    marks = partial(_marks, tracing.money, flow, {})
    for node, (operator, left, right) in tracing.money.arithmetic.operations(flow).items():
        origins, paying = marks(node)
        sides = _constant(tracing, left) or marks(left)[0], _constant(tracing, right) or marks(right)[0]
        yield _SAME_OPERATOR.get(operator, operator), *sides, paying, origins


def _marks(money: MoneyFlow, flow: Flow, known: dict[Node, tuple[int, bool]], node: Node) -> tuple[int, bool]:
    """The origins of an expression's operands, and whether any decides a payment."""
    if node not in known:
        if node.kind in ("name", "member") and (item := flow.occurrence(node)):
            origins, paying = money.origins.get(item, 0), item in money.paying
        else:
            origins, paying = 0, False
            for part in node.children[:1] if node.kind == "index" else node.children:
                bits, pays = _marks(money, flow, known, part)
                origins, paying = origins | bits, paying or pays
        known[node] = origins, paying
    return known[node]


@lru_cache(_SPELLINGS_KEPT)
def _operation_facts(operator: str, left: _Side, right: _Side, paying: bool, origins: int) -> list[str]:
    facts = [f"{_names(left)} {operator} {_names(right)}"]
    facts += [f"{a} {operator} {b}, paying {paying}" for a in _names(left) for b in _names(right)]
    if paying and operator in ("*", "%"):
        facts += [f"pays by {operator} of {origin}" for origin in _names(origins)]
    return facts


def _constant(tracing: Tracing, node: Node) -> tuple[str] | None:
    is_fixed = node.kind == "literal" or (
        isinstance(node.target, Variable) and node.target.kind == "constant"
    )
    value = tracing.constants.value(node) if is_fixed else None
    return None if value is None else (number_class(value),)
