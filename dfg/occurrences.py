"""What the data flow is made of: occurrences of names, the edges between them, and calls."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dfg.syntax import Function, Node, Variable
from dfg.text import SourceText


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


class Edge(NamedTuple):
    """Data flows from `source` to `target`.

    | kind | From | To |
    |---|---|---|
    | comesFrom | a definition | a use that it reaches |
    | computedFrom | an operand | the variable or call that it feeds |
    | selects | a subscript, or a struct or array | the element or member that it picks |
    | stores | a write to state or to a field | that variable's declaration, which its readers come from |
    | argument | an argument | the parameter |
    | returns | a returned value | the call |
    """

    source: Occurrence
    target: Occurrence
    kind: str


Value = list[Occurrence]
"""The occurrences that an expression is computed from."""


@dataclass(slots=True, eq=False)
class Call:
    """A call of a function, modifier or opcode.

    Attributes:
        callee: What is called, without `.value(...)`, `.gas(...)` or `{...}`.
        sent: The ether attached to it, or None.
    """

    node: Node
    callee: Node
    result: Occurrence
    receiver: Value
    arguments: list[Value]
    sent: Value | None


@dataclass(eq=False)
class Flow:
    """The data flow inside one function, or inside the initial values of a contract or file."""

    function: Function | None
    occurrences: list[Occurrence]
    edges: list[Edge]
    calls: list[Call]
    parameters: list[Occurrence]
    returned: Value


class Declarations(dict[Variable, Occurrence]):
    """The occurrence at each variable's declaration, made on first use."""

    def __missing__(self, variable: Variable) -> Occurrence:
        self[variable] = Occurrence(
            variable.name, variable.kind, variable.file, variable.start, variable.end, variable
        )
        return self[variable]


def in_parameter_order(
    nodes: tuple[Node, ...], values: list[Value], parameters: list[Variable]
) -> list[Value]:
    """The arguments' values, rearranged if they were passed by name."""
    if not nodes or nodes[0].kind != "named":
        return values
    by_name = {node.text: value for node, value in zip(nodes, values, strict=True)}
    return [by_name.get(parameter.name, []) for parameter in parameters]
