"""Short statements of what a contract does with its values, such as "multiplies a deposit by 2"."""

from collections.abc import Iterator
from functools import cache

from dfg import MoneyFlow
from dfg.occurrences import Flow
from dfg.origins import Origin
from dfg.syntax import Node, Variable

_SAME_OPERATOR = {">": "<", "<=": "<", ">=": "<", "!=": "=="}


def graph_facts(money: MoneyFlow, flows: list[Flow]) -> set[str]:
    facts = set() if flows else {"touches no money"}
    payments: set[str] = set()
    for flow in flows:
        facts.update(_operations(money, flow))
        facts.update(_records(money, flow))
        payments.update(_payments(money, flow))
    # A payment means little without knowing what else the contract does, such as growing a balance with time.
    growth = [fact for fact in facts if fact.startswith("pays by")]
    pairs = {f"{payment} and {fact}" for payment in payments if payment.startswith("to ") for fact in growth}
    return facts | payments | pairs


def number_class(literal: str) -> str:
    """Copies of one scheme differ in their constants, so only a number's rough size counts."""
    if not literal.isdecimal() or len(literal) > 6:
        return "<number>"
    value = int(literal)
    if value in (0, 1, 2, 100):
        return str(value)
    return "<below 100>" if value < 100 else "<to 300>" if value <= 300 else "<number>"


@cache
def _names(bits: int) -> tuple[str, ...]:
    return tuple(origin.name or "" for origin in Origin if bits & origin.value) or ("NOTHING",)


def _payments(money: MoneyFlow, flow: Flow) -> Iterator[str]:
    looped: set[Node] = set()
    for node in flow.nodes if money.transfers[flow] else ():
        if node.kind in ("for", "do") and node not in looped:
            looped.update(node.walk())
    for transfer in money.transfers[flow]:
        if transfer.is_deposit:
            yield "takes tokens"
            continue
        receiver, amount = (
            _names(money.origin_of(transfer.receiver)),
            _names(money.origin_of(transfer.amount)),
        )
        repeated = transfer.call.node in looped
        yield f"pays {transfer.asset} {receiver} {amount}"
        for who in receiver:
            yield f"to {who} in {transfer.asset}"
            yield f"pays {who}, looping {repeated}"
            yield from (f"pays {who} from {what}" for what in amount)
            yield from (f"pays {transfer.asset} {who} from {what}, looping {repeated}" for what in amount)


def _records(money: MoneyFlow, flow: Flow) -> Iterator[str]:
    for source, target, kind in flow.edges:
        variable = target.variable
        if variable and variable.shared and kind in ("stores", "selects"):
            context = f"{kind} {variable.kind} {variable.type.kind}, paying {target in money.paying}"
            held = _names(money.origins.get(target, 0))
            for origin in _names(money.origins.get(source, 0)):
                yield f"{context}, from {origin}"
                yield f"{context}, from {origin}, holding {held}"


def _operations(money: MoneyFlow, flow: Flow) -> Iterator[str]:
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
            left, right = (_constant(operand) or _names(origins[operand]) for operand in operands)
            yield f"{left} {operator} {right}"
            yield from (f"{a} {operator} {b}, paying {paying[node]}" for a in left for b in right)
            if paying[node] and operator in ("*", "%"):
                yield from (f"pays by {operator} of {origin}" for origin in _names(origins[node]))


def _constant(node: Node) -> tuple[str] | None:
    if isinstance(node.target, Variable) and node.target.kind == "constant":
        node = node.target.value
    return (number_class(node.text),) if node.kind == "literal" else None
