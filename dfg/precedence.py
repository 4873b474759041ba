"""Groups a run of operands and operators by Solidity's precedence.

The grammar binds indexing, member access and calls too loosely: it reads `a + b[i]` as `(a + b)[i]`.
Its order of tokens is right, so the tree is flattened and grouped again here.
"""

from dfg.syntax import Node

_LOOSEST_FIRST = ["||", "&&", "== !=", "< > <= >=", "|", "^", "&", "<< >> >>>", "+ -", "* / %", "**"]
_BINDING = {operator: rank for rank, group in enumerate(_LOOSEST_FIRST, 1) for operator in group.split()}


def attach(suffix: Node, operand: Node) -> Node:
    """Nothing binds tighter than a suffix, so it takes the operand before it at once."""
    suffix.children = (operand, *suffix.children)
    suffix.start = operand.start
    return suffix


def regroup(items: list[Node], power_groups_right: bool) -> Node:
    """Build the tree for operands and their bare operators, which are in source order and are used up."""
    items.reverse()
    return _expression(items, 0, power_groups_right)


def _expression(stack: list[Node], loosest: int, power_groups_right: bool) -> Node:
    left = _unary(stack)
    while stack:
        operator = stack[-1]
        # Assignment and `?:` share rank 0, and group to the right.
        rank = _BINDING[operator.text] if operator.kind == "binary" else 0
        if rank < loosest:
            break
        stack.pop()
        groups_right = rank == 0 or (operator.text == "**" and power_groups_right)
        right = _expression(stack, rank if groups_right else rank + 1, power_groups_right)
        operator.children = (left, *operator.children, right)
        operator.start, operator.end = left.start, right.end
        left = operator
    return left


def _unary(stack: list[Node]) -> Node:
    node = stack.pop()
    if node.kind == "prefix":
        node.children = (_unary(stack),)
        node.end = node.children[0].end
    return node
