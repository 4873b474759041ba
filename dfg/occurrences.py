"""What the data flow is made of: occurrences of names, the edges between them, and calls."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from dfg.syntax import EMPTY, Function, Node, Variable, unwrapped
from dfg.text import SourceText

_ZERO = Node("literal", 0, 0, "0")
_NAMED = {"name", "member", "opcode", "routine", "variable"}
START = attrgetter("start")


@dataclass(slots=True, eq=False)
class Occurrence:
    """One place where a name, or a literal that flows somewhere, is written in the source."""

    name: str
    kind: str  # a variable's kind, or builtin, call, literal, member or unknown
    file: SourceText = field(repr=False)
    start: int
    end: int
    variable: Variable | None = field(default=None, repr=False)
    written: bool = False

    @property
    def line(self) -> int:
        return self.file.line(self.start)


Edge = tuple[Occurrence, Occurrence, str]
"""Source, target and kind. A plain tuple, since a contract has thousands.

| kind | From | To |
|---|---|---|
| comesFrom | a definition | a use that it reaches |
| computedFrom | an operand | the variable or call that it feeds |
| selects | a subscript, or a struct or array | the element or member that it picks |
| decides | the condition of a `?:` | the values that it chooses between |
| stores | a write to state or to a field | that variable's declaration, which its readers come from |
| argument | an argument | the parameter |
| returns | a returned value | the call |
"""

Value = list[Occurrence]
"""The occurrences that an expression is computed from."""


@dataclass(slots=True, eq=False)
class Call:
    """A call of a function, modifier or opcode.

    Attributes:
        callee: What is called, without `.value(...)`, `.gas(...)` or `{...}`.
        sent: The ether attached to it, or None.
        parts: One occurrence for each result, if they are assigned to a tuple.
    """

    node: Node
    callee: Node
    result: Occurrence
    receiver: Value
    arguments: list[Value]
    sent: Value | None
    parts: list[Occurrence] = field(default_factory=list)

    def passed_to(self, function: Function) -> list[Value]:
        """The value of each of the function's parameters."""
        attached = len(function.parameters) == len(self.arguments) + 1  # by `using for`
        values = in_parameter_order(self.node.children[1:], self.arguments, function.parameters[attached:])
        return [self.receiver, *values] if attached else values


@dataclass(eq=False)
class Flow:
    """The data flow inside one function, or inside the initial values of a contract or file.

    Attributes:
        results: What may be returned, for each of the function's results.
    """

    function: Function | None
    occurrences: list[Occurrence]
    edges: list[Edge]
    calls: list[Call]
    parameters: list[Occurrence]
    results: list[Value]

    @property
    def nodes(self) -> list[Node]:
        return self.function.nodes if self.function else []

    @cached_property
    def inputs(self) -> dict[Occurrence, list[Occurrence]]:
        """What each occurrence takes its value from, within the function."""
        found = defaultdict(list)
        for source, target, kind in self.edges:
            if kind in ("comesFrom", "computedFrom"):
                found[target].append(source)
        return dict(found)

    @cached_property
    def assigned(self) -> dict[Variable, list[Node]]:
        """The expressions given to each variable or its elements. An update, such as `+=`, gives `EMPTY`."""
        found = defaultdict(list)
        for node in self.nodes:
            parts = node.children
            if node.kind in ("declare", "assign") and parts[1] is not EMPTY:
                target, value = parts[0], parts[1] if node.text in ("", "=") else EMPTY
            elif node.kind in ("prefix", "postfix") and node.text in ("++", "--", "delete"):
                target, value = parts[0], _ZERO if node.text == "delete" else EMPTY
            elif node.kind == "call" and parts[0].kind == "member" and parts[0].text == "push":
                target, value = parts[0].children[0], parts[1] if len(parts) > 1 else _ZERO
            else:
                continue
            for part in target.children if target.kind == "tuple" else [target]:
                if (item := self.occurrence(part)) and item.variable:
                    found[item.variable].append(value)
        return dict(found)

    @cached_property
    def accumulated(self) -> set[Variable]:
        """The variables that are given a value worked out from their own."""
        return {
            variable
            for variable, values in self.assigned.items()
            if any(
                value is EMPTY or any(node.target is variable for node in value.walk()) for value in values
            )
        }

    @cached_property
    def _by_end(self) -> dict[int, Occurrence]:
        return {item.end: item for item in reversed(self.occurrences)}

    def occurrence(self, node: Node) -> Occurrence | None:
        """What stands for an expression with no operator: `b` for `uint(a.b[i])`, and `f` for `f(x)`."""
        while node.kind not in _NAMED:
            if (node := unwrapped(node)).kind in ("index", "call", "options"):
                node = node.children[0]
            elif node.kind not in _NAMED:
                return None
        return self._by_end.get(node.end)

    @cached_property
    def _loops(self) -> list[Node]:
        return [node for node in self.nodes if node.kind in ("for", "do")]

    def loops_at(self, offset: int) -> bool:
        return any(loop.start <= offset < loop.end for loop in self._loops)

    def between(self, start: int, end: int) -> list[Occurrence]:
        items = self.occurrences
        return items[bisect_left(items, start, key=START) : bisect_left(items, end, key=START)]

    def copied_parameter(self, value: Value) -> int | None:
        """The position of the parameter that a value is an unchanged copy of."""
        seen = set()
        while len(value) == 1 and value[0] not in seen:
            if value[0] in self.parameters:
                return self.parameters.index(value[0])
            if value[0].kind not in ("parameter", "local"):
                break
            seen.add(value[0])
            value = self.inputs.get(value[0], [])
        return None


class Declarations(dict[Variable, Occurrence]):
    """The occurrence at each variable's declaration, made on first use."""

    def __missing__(self, variable: Variable) -> Occurrence:
        found = self[variable] = Occurrence(
            variable.name, variable.kind, variable.file, variable.start, variable.end, variable
        )
        return found


def in_parameter_order(
    nodes: tuple[Node, ...], values: list[Value], parameters: list[Variable]
) -> list[Value]:
    """The arguments' values, rearranged if they were passed by name."""
    if not nodes or nodes[0].kind != "named":
        return values
    by_name = {node.text: value for node, value in zip(nodes, values, strict=True)}
    return [by_name.get(parameter.name, []) for parameter in parameters]
