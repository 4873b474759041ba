"""Compares expression shapes and name bindings with solc's syntax tree."""

from collections.abc import Iterator
from typing import Any

import dfg
from dfg.syntax import Declaration, Node, Unit

_KINDS = {
    "Assignment": "assign",
    "BinaryOperation": "binary",
    "Conditional": "ternary",
    "FunctionCall": "call",
    "FunctionCallOptions": "options",
    "Identifier": "name",
    "IndexAccess": "index",
    "IndexRangeAccess": "index",
    "Literal": "literal",
    "MemberAccess": "member",
    "TupleExpression": "tuple",
    "UnaryOperation": "unary",
}
_SAME_KIND = {"prefix": "unary", "postfix": "unary", "group": "tuple", "array": "tuple"}

Span = tuple[int, int]
Outcome = tuple[str, str]
"""What was compared, and how it differs, which is empty if it agrees."""


def compare(source: str, ast: dict[str, Any]) -> Iterator[Outcome]:
    """An outcome for each of solc's expressions, and for each of its names and members.

    Two trees whose nodes have the same kinds and spans have the same shape.
    """
    unit = dfg.Analysis(source).program.units[0]
    ours = {(_SAME_KIND.get(node.kind, node.kind), node.start, node.end): node for node in unit.walk()}
    theirs = list(_walk(ast))
    declarations = {item["id"]: item for item in theirs if "id" in item and "name" in item}
    for item in theirs:
        kind = _KINDS.get(item.get("nodeType", ""), "name" if "declaration" in item else "")
        if not kind:
            continue
        start, end = _span(item)
        place = f"line {unit.file.line(start)}: {unit.file.quote(start, end)[:80]}"
        node = ours.get((kind, start, end))
        if "nodeType" in item:  # the others are the Solidity names that assembly uses
            yield "shapes", "" if node else f"{place} is not read as {kind}"
        if kind in ("name", "member"):
            declared = declarations.get(item.get("referencedDeclaration", item.get("declaration")))
            node = node or next(
                (n for (_, at, _), n in ours.items() if at == start and n.kind == "name"), None
            )
            agrees = node is not None and _is_bound_to(node, declared)
            yield "bindings", "" if agrees else f"{place} is bound otherwise"


def _is_bound_to(node: Node, declared: dict[str, Any] | None) -> bool:
    target: Declaration | None = node.target
    if declared is None:
        # Older releases record no declaration for the value of an enum.
        return target is None or getattr(target, "kind", "") == "enum_value"
    start, end = _span(declared)
    return (
        not isinstance(target, Unit | None)
        and start <= target.start < end
        and target.name == declared["name"]
    )


def _span(item: dict[str, Any]) -> Span:
    start, length = map(int, item["src"].split(":")[:2])
    return start, start + length


def _walk(root: Any) -> Iterator[dict[str, Any]]:
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending += item.values()
        elif isinstance(item, list):
            pending += item
