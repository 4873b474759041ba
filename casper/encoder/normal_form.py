"""Writes a function in a small language that keeps what it does and drops how it was spelt.

A name becomes its kind and type, and a constant its rough size. Events, messages and conversions go.
`a.add(b)` comes out as `a + b` does, `if (!ok) throw` as `require(ok)`, and `to.send(v)` as `to.transfer(v)`.
So neither the author's names nor the compiler's version shows.
"""

from typing import NamedTuple

from dfg import Tracing
from dfg.arithmetic import ARITHMETIC, Operation
from dfg.occurrences import Call, Flow, Occurrence
from dfg.origins import is_caller
from dfg.syntax import EMPTY, Contract, Function, Node, Struct, Symbol, Variable, unwrapped
from dfg.transfers import Transfer
from dfg.unknowns import BUILT_IN_FUNCTIONS

_ENVIRONMENT = {
    **dict.fromkeys(("msg.sender", "tx.origin"), "caller"),
    **dict.fromkeys(("msg.value", "msg.tokenvalue"), "deposit"),
    **dict.fromkeys(("now", "block.timestamp", "block.number"), "clock"),
    "this": "this",
}
_MEMBERS = {"balance", "length", "push", "pop", "call", "delegatecall", "blockhash"}
_TOKEN_STANDARD = {"balanceOf", "transfer", "transferFrom"}
_HASHES = {"keccak256", "sha3", "sha256", "ripemd160"}
_KINDS = {"state": "state", "constant": "state", "field": "field"}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_HOUR = 3600


class NormalForm(NamedTuple):
    """`places` gives the position of each occurrence that has a token."""

    tokens: list[str]
    places: dict[Occurrence, int]


def normal_form(tracing: Tracing, flow: Flow) -> NormalForm:
    writer = _Writer(tracing, flow)
    assert flow.function is not None
    writer.function(flow.function)
    return NormalForm(writer.tokens, writer.places)


def number_class(value: float) -> str:
    """Copies of one scheme differ in their constants, so only a number's rough size counts."""
    if value in (0, 1, 2):
        return ("zero", "one", "two")[int(value)]
    if value in (100, 1000, 10_000):
        return "whole"
    if value % _HOUR == 0 and value % 100_000:
        return "period"
    return "few" if value < 100 else "hundreds" if value <= 300 else "many" if value < 10_000 else "huge"


def _spell_variable(variable: Variable) -> str:
    type_ = variable.type
    if type_.kind in ("array_type", "mapping_type"):
        shape = "List" if type_.kind == "array_type" else "Map"
    elif isinstance(type_.target, Struct):
        shape = "Struct"
    elif type_.text.startswith("address"):
        shape = "Address"
    elif type_.text == "bool":
        shape = "Flag"
    else:
        shape = "Number" if type_.text.startswith(("uint", "int")) or type_ is EMPTY else "Other"
    return _KINDS.get(variable.kind, "local") + shape


def _only_reverts(node: Node) -> bool:
    while node.kind in ("block", "expression") and len(node.children) == 1:
        node = node.children[0]
    return node.kind in ("throw", "revert") or (node.kind == "call" and node.children[0].text == "revert")


class _Writer:
    def __init__(self, tracing: Tracing, flow: Flow) -> None:
        self._tracing, self._money, self._flow = tracing, tracing.money, flow
        self._calls = {call.node: call for call in flow.calls}
        self._transfers = {item.call: item for item in self._money.transfers[flow]}
        self.tokens: list[str] = []
        self.places: dict[Occurrence, int] = {}

    def function(self, function: Function) -> None:
        kind = "fallback" if function.kind == "receive" else function.kind
        self._put("helper" if kind == "function" and not function.callable_from_outside else kind)
        if "payable" in function.keywords:
            self._put("payable")
        for parameter in self._flow.parameters:
            if parameter.variable and parameter.name:
                self._put(_spell_variable(parameter.variable), parameter)
        for modifier in function.modifiers:
            self._expression(modifier)
        self._body(function.body or EMPTY)

    def _put(self, token: str, item: Occurrence | None = None) -> None:
        if item:
            self.places[item] = len(self.tokens)
        self.tokens.append(token)

    def _body(self, *statements: Node) -> None:
        self._put("{")
        for statement in statements:
            self._statement(statement)
        self._put("}")

    def _statement(self, node: Node) -> None:
        parts = node.children
        match node.kind:
            case "block" | "assembly" | "try" | "clause":
                for part in parts:
                    self._statement(part)
            case "if" if len(parts) != 2 or not _only_reverts(parts[1]):
                self._branches(parts)
            case "for":
                self._statement(parts[0])
                self._loop(parts[1], parts[3], parts[2])
            case "do":
                self._loop(parts[1], parts[0])
            case _:
                before = len(self.tokens)
                self._simple_statement(node)
                self.tokens += [";"] * (len(self.tokens) > before)

    def _simple_statement(self, node: Node) -> None:
        parts = node.children
        match node.kind:
            case "if":
                self._put("require")
                self._negation(parts[0])
            case "declare" if parts[1] is not EMPTY:
                self._assign(parts[0], "=", parts[1])
            case "declare" | "emit":
                pass
            case "return":
                self._put("return")
                self._expression(parts[0])
            case "break" | "continue" | "placeholder":
                self._put(node.kind)
            case _ if _only_reverts(node):
                self._put("revert")
            case _:
                self._expression(parts[0] if node.kind == "expression" else node)

    def _loop(self, condition: Node, *statements: Node) -> None:
        self._put("loop")
        self._expression(condition)
        self._body(*statements)

    def _branches(self, parts: tuple[Node, ...]) -> None:
        for number, (condition, body) in enumerate(zip(parts[::2], parts[1::2], strict=False)):
            self._put("elif" if number else "if")
            self._expression(condition)
            self._body(body)
        if len(parts) % 2:
            self._put("else")
            self._body(parts[-1])

    def _negation(self, node: Node) -> None:
        node = unwrapped(node)
        if (node.kind, node.text) == ("prefix", "!"):
            self._expression(node.children[0])
        elif node.kind == "binary" and node.text in _OPPOSITES:
            self._operation(Operation(_OPPOSITES[node.text], *node.children))
        else:
            self._put("!")
            self._expression(node)

    def _expression(self, node: Node) -> None:
        if node.kind != "name":
            node = unwrapped(node)
        parts = node.children
        match node.kind:
            case "name" | "member" | "variable":
                self._name(node)
            case "assign":
                self._assign(parts[0], node.text, parts[1])
            case "binary" | "call" if operation := self._money.arithmetic.operation(node):
                self._operation(operation)
            case "literal":
                self._literal(node)
            case "call" if node in self._calls:
                self._call(self._calls[node])
            case "call":
                self._built_in(parts[0], parts[1:])
            case "index":
                self._expression(parts[0])
                self._enclosed("[", parts[1:], "]")
            case "binary":
                self._operation(Operation(node.text, *parts))
            case "prefix" | "postfix" if node.text in ("++", "--"):
                self._expression(parts[0])
                self.tokens += [f"{node.text[0]}=", "one"]
            case "prefix":
                self._put(node.text)
                self._expression(parts[0])
            case "ternary":
                self._expression(parts[0])
                self._enclosed("?", parts[1:], ":")
            case _ if parts:
                self._enclosed("(", parts, ")")

    def _enclosed(self, opening: str, parts: tuple[Node, ...], closing: str) -> None:
        if parts:
            self._put(opening)
            for part in parts:
                self._expression(part)
            self._put(closing)

    def _assign(self, target: Node, operator: str, value: Node) -> None:
        operation = self._money.arithmetic.operation(unwrapped(value)) if operator == "=" else None
        if operation and operation.operator in ARITHMETIC and self._are_same(target, operation.left):
            operator, value = f"{operation.operator}=", operation.right
        self._expression(target)
        self._put(operator)
        self._expression(value)

    def _are_same(self, first: Node, second: Node) -> bool:
        return all(
            (one.kind, one.text, len(one.children)) == (other.kind, other.text, len(other.children))
            for one, other in zip(first.walk(), second.walk(), strict=False)
        )

    def _operation(self, operation: Operation) -> None:
        operator, left, right = operation
        if operator in (">", ">="):
            left, right = right, left
        self._expression(left)
        self._put("<" if operator in ("<=", ">", ">=") else operator)
        # Brackets only where a sum or product stands as one operand on the right.
        if operator in ARITHMETIC and self._money.arithmetic.operation(unwrapped(right)):
            self._enclosed("(", (right,), ")")
        else:
            self._expression(right)

    def _literal(self, node: Node) -> None:
        if node.text in ("true", "false"):
            self._put(node.text)
        elif (value := self._tracing.constants.value(node)) is not None:
            self._put(number_class(value))

    def _name(self, node: Node) -> None:
        item, target = self._flow.occurrence(node), node.target
        if item and item.kind == "builtin":
            self._put(_ENVIRONMENT.get(item.name, "environment"), item)
            return
        if node.kind == "member" and not isinstance(node.children[0].target, Contract | Symbol):
            self._expression(node.children[0])
        if not isinstance(target, Variable):
            is_built_in = node.kind == "member" and target is None and node.text in _MEMBERS
            self._put(node.text if is_built_in else "name", item)
            return
        word = _spell_variable(target)
        is_setting = word == "stateNumber" and target.value is not EMPTY and not (item and item.written)
        if is_setting and (value := self._tracing.constants.value(node)):
            self._put(number_class(value))
        else:
            self._put(word, item)

    def _built_in(self, callee: Node, arguments: tuple[Node, ...]) -> None:
        """What is written as a call and runs no function: a check, a struct, an event or a `push`."""
        if callee.kind == "name" and callee.text in ("require", "assert") and arguments:
            self._put("require")
            self._expression(arguments[0])
        elif isinstance(callee.target, Struct):
            self._enclosed("struct", arguments, ")")
        elif not (isinstance(callee.target, Symbol) and callee.target.kind == "event"):
            self._expression(callee)
            self._enclosed("(", arguments, ")")

    def _call(self, call: Call) -> None:
        callee, *arguments = call.node.children
        if not arguments and is_caller(self._money.origins.get(call.result, 0)):
            self._put("caller", call.result)  # a getter, such as `_msgSender()`
            return
        if call.receiver:
            self._expression(call.callee.children[0])
        self._put(self._verb(call, self._transfers.get(call)), call.result)
        self._enclosed("(", (*_sent(callee), *arguments), ")")

    def _verb(self, call: Call, transfer: Transfer | None) -> str:
        callee = call.callee
        if transfer:
            return "takeToken" if transfer.is_deposit else f"pay{transfer.asset.title()}"
        if call in self._money.linked.callees:
            return "run"
        if callee.target is None and callee.text in _HASHES:
            return "hash"
        is_built_in = callee.target is None and callee.text in _MEMBERS | BUILT_IN_FUNCTIONS
        if is_built_in or callee.kind == "opcode" or callee.text in _TOKEN_STANDARD:
            return callee.text
        return "new" if callee.kind == "new" else "external" if callee.kind == "member" else "run"


def _sent(callee: Node) -> list[Node]:
    """The `v` of `f.value(v)` or `f{value: v}`."""
    found = []
    while callee.kind in ("options", "call"):
        inner, *arguments = callee.children
        found += [item for item in arguments if "value" in (inner.text, item.text)]
        callee = inner.children[0] if callee.kind == "call" and inner.children else inner
    return found
