"""The repaired syntax tree: a class for each declaration, and `Node` for the code inside them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from dfg.text import SourceText


@dataclass(slots=True, eq=False)
class Node:
    """A type, expression or statement. An absent part is `EMPTY`; what did not parse has kind `error`.

    | kind | text | children |
    |---|---|---|
    | elementary, user_type | the type | |
    | array_type, mapping_type | | element, length; key, value |
    | name, literal, variable | as written | |
    | opcode, routine | the name of an opcode, or of a function defined in assembly | |
    | member | the member | object |
    | index | | base, subscripts |
    | call, options | | callee, arguments |
    | named | the argument's name | value |
    | new | | type |
    | prefix, postfix, binary, assign | the operator | operands |
    | ternary | | condition, then, otherwise |
    | group, tuple, array | | elements |
    | block, assembly | | statements |
    | declare | | a variable or a tuple of them, value |
    | expression, return, emit, revert | | expression |
    | if | | condition, body, condition, body, ..., and the last `else` if any |
    | for | | start, condition, step, body (a `while` has no start or step) |
    | do | | body, condition |
    | try, clause | | call, clauses; variables, block |
    | break, continue, throw, placeholder | | |

    Attributes:
        target: The declaration that a name, member, user type or variable stands for.
    """

    kind: str
    start: int
    end: int
    text: str = ""
    children: tuple[Node, ...] = ()
    target: Declaration | None = field(default=None, repr=False)

    def walk(self) -> list[Node]:
        """This node and all below it, in source order."""
        found, pending = [], [self]
        while pending:
            found.append(node := pending.pop())
            if node.children:
                pending += node.children[::-1]
        return found


EMPTY = Node("empty", 0, 0)


@dataclass(slots=True, eq=False)
class Variable:
    """A variable. `start` and `end` span its name.

    Attributes:
        shared: Whether its value outlives a function. All instances of a struct share one variable per field.
    """

    name: str
    kind: str  # state, constant, field, parameter, result or local
    type: Node
    file: SourceText = field(repr=False)
    start: int
    end: int
    shared: bool = False
    keywords: frozenset[str] = frozenset()
    value: Node = EMPTY


@dataclass(eq=False)
class Function:
    name: str
    kind: str  # function, constructor, fallback, receive or modifier
    file: SourceText = field(repr=False)
    start: int
    end: int
    contract: Contract | None = field(repr=False)
    parameters: list[Variable] = field(default_factory=list)
    results: list[Variable] = field(default_factory=list)
    modifiers: list[Node] = field(default_factory=list)  # calls
    keywords: set[str] = field(default_factory=set)
    body: Node | None = None
    locals: list[Variable] = field(default_factory=list)

    @cached_property
    def nodes(self) -> list[Node]:
        """The statements and expressions of its body."""
        return self.body.walk() if self.body else []

    @cached_property
    def signature(self) -> tuple[str, ...]:
        """Equal for a function and its override."""
        return (self.name, *(type_key(parameter.type) for parameter in self.parameters))

    @property
    def callable_from_outside(self) -> bool:
        return self.kind != "modifier" and not self.keywords & {"internal", "private"}


@dataclass(eq=False)
class Struct:
    name: str
    start: int
    fields: list[Variable]


@dataclass(eq=False)
class Symbol:
    """A declared name that holds no data."""

    name: str
    kind: str  # enum, enum_value, event, error or value_type
    start: int
    parameters: list[Variable] = field(default_factory=list)
    values: list[Symbol] = field(default_factory=list)


@dataclass(eq=False)
class Using:
    """`using L for T`. The type is `EMPTY` for `*`."""

    names: list[str]
    type: Node
    is_global: bool


@dataclass(eq=False, kw_only=True)
class Namespace:
    """What a file and a contract have in common: they hold declarations."""

    declarations: list[Variable | Function | Struct | Symbol | Contract] = field(default_factory=list)
    usings: list[Using] = field(default_factory=list)

    @property
    def functions(self) -> list[Function]:
        return [item for item in self.declarations if isinstance(item, Function)]

    @property
    def variables(self) -> list[Variable]:
        return [item for item in self.declarations if isinstance(item, Variable)]

    @cached_property
    def by_name(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for item in self.declarations:
            if not (isinstance(item, Function) and item.kind in ("constructor", "fallback", "receive")):
                found.setdefault(item.name, []).append(item)
        return found


@dataclass(eq=False)
class Contract(Namespace):
    name: str
    kind: str  # contract, abstract, interface or library
    bases: list[Node]  # calls, with the constructor's arguments
    unit: Unit = field(repr=False)
    start: int
    end: int


@dataclass(eq=False)
class Import:
    path: str
    alias: str = ""  # the name given to the whole file
    symbols: dict[str, str] = field(default_factory=dict)  # the name here -> the name there


@dataclass(eq=False)
class Unit(Namespace):
    """A parsed file.

    Attributes:
        version: The newest 0.x series that its pragmas admit (8 for 0.8), or None without a pragma.
        errors: The byte spans that did not parse.
    """

    file: SourceText
    version: int | None
    errors: list[tuple[int, int]]
    imports: list[Import] = field(default_factory=list)

    @property
    def contracts(self) -> list[Contract]:
        return [item for item in self.declarations if isinstance(item, Contract)]

    def walk(self) -> list[Node]:
        """Every type, expression and statement in the file."""
        roots = [base for contract in self.contracts for base in contract.bases]
        for item in (item for scope in (self, *self.contracts) for item in scope.declarations):
            variables = declared_variables(item)
            if isinstance(item, Function):
                variables += item.locals
                roots += [*item.modifiers, item.body or EMPTY]
            # The type of a `var` is borrowed from another declaration.
            roots += [variable.type for variable in variables if "var" not in variable.keywords]
            roots += [variable.value for variable in variables]
        return Node("unit", 0, 0, children=tuple(roots)).walk()[1:]


Declaration = Variable | Function | Struct | Symbol | Contract | Unit

_TYPE_ALIASES = {"uint": "uint256", "int": "int256", "byte": "bytes1", "address payable": "address"}


def unwrapped(node: Node) -> Node:
    """An expression without its brackets and type conversions."""
    while node.kind in ("group", "named") or (
        node.kind == "call"
        and len(node.children) == 2
        and (node.children[0].kind == "elementary" or isinstance(node.children[0].target, Contract))
    ):
        node = node.children[-1]
    return node


def declared_variables(declaration: Declaration) -> list[Variable]:
    """The variable itself, a struct's fields, or the parameters and results of a function or event."""
    match declaration:
        case Variable():
            return [declaration]
        case Struct():
            return list(declaration.fields)
        case Function():
            return declaration.parameters + declaration.results
        case Symbol():
            return list(declaration.parameters)
    return []


def type_key(type_: Node) -> str:
    """One spelling for each type."""
    if type_.kind == "array_type":
        return f"{type_key(type_.children[0])}[{type_.children[1].text}]"
    return _TYPE_ALIASES.get(type_.text) or type_.text.rpartition(".")[2] or type_.kind
