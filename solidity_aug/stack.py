"""Estimates how many more variables a function can have before solc finds its stack too deep."""

from dfg.syntax import Function, Node, Variable

_REACH = 16
_LEAST_RESERVE = 4
# A call holds its return address; one into another contract also holds the address and the selector.
_CALL_SLOTS = {"name": 1, "member": 2}


def free_slots(function: Function) -> int:
    variables = function.parameters + function.results + function.locals
    # A dynamic value in calldata takes an offset and a length.
    used = len(variables) + sum(not is_plain_value(parameter) for parameter in function.parameters)
    used += sum(len(modifier.children) for modifier in function.modifiers)
    return _REACH - used - max(_LEAST_RESERVE, _temporaries(function.body) if function.body else 0)


def is_plain_value(variable: Variable) -> bool:
    """Whether its type is written out, and takes one slot that holds the value itself."""
    is_written = "var" not in variable.keywords and variable.type.kind == "elementary"
    return is_written and variable.type.text not in ("var", "string", "bytes", "function")


def _temporaries(node: Node) -> int:
    """The most slots that working out a node holds at once."""
    if not node.children:
        return 1
    needs = list(map(_temporaries, node.children))
    if node.kind == "call":
        held = _CALL_SLOTS.get(node.children[0].kind, 0)
        # The receiver of `a.mul(b)` is worked out last, above the arguments.
        receiver = held + len(needs) - 1 + needs[0]
        return max([receiver, *(held + position + need for position, need in enumerate(needs[1:]))])
    if node.kind in ("binary", "assign", "index", "tuple", "array"):
        return max(needs) + len(needs) - 1
    return max(needs)
