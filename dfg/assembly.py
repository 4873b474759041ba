"""Turns inline assembly into the same `Node`s as Solidity, so that one walker follows both."""

from tree_sitter import Node as Raw

from dfg.expressions import ExpressionReader, deeper, spanning
from dfg.syntax import EMPTY, Node, Variable
from dfg.text import SourceText

# The grammar takes these for functions that the author defined.
_OTHER_OPCODES = frozenset(
    """basefee blobbasefee blobhash callcode chainid codecopy codesize jump jumpi mcopy pc prevrandao sha3
    suicide tload tstore""".split()
)


class AssemblyReader:
    def __init__(self, expressions: ExpressionReader, file: SourceText) -> None:
        self._expressions = expressions
        self._file = file

    def block(self, raw: Raw, kind: str, depth: int) -> Node:
        parts = [part for part in raw.named_children if part.type.startswith("yul_")]
        return spanning(raw, kind, *[self._statement(part, deeper(depth)) for part in parts])

    def _statement(self, raw: Raw, depth: int) -> Node:
        if raw.type == "yul_block":
            return self.block(raw, "block", depth)
        if raw.has_error:
            return spanning(raw, "error")
        depth = deeper(depth)
        parts = raw.named_children
        match raw.type:
            case "yul_variable_declaration":
                value = self._expression(raw.child_by_field_name("right"), depth)
                names = [part for part in raw.children_by_field_name("left") if part.is_named]
                return spanning(raw, "declare", self._variables(raw, names), value)
            case "yul_assignment" if len(parts) > 1:
                *targets, value = [self._expression(part, depth) for part in parts]
                assign = spanning(raw, "assign", spanning(raw, "tuple", *targets), value, text="=")
                return spanning(raw, "expression", assign)
            case "yul_if_statement":
                return spanning(
                    raw, "if", self._expression(parts[0], depth), self._statement(parts[1], depth)
                )
            case "yul_switch_statement":
                # Each case's literal stands where an `if` has its condition.
                subject, *cases = [self._statement(part, depth) for part in parts]
                arms = [case.children[0] if case.kind == "expression" else case for case in cases]
                return spanning(raw, "block", subject, spanning(raw, "if", *arms))
            case "yul_for_statement":
                start, test, step, body = [self._statement(part, depth) for part in parts]
                loop = spanning(raw, "for", EMPTY, test, step, body)
                return spanning(raw, "block", *start.children, loop)
            case "yul_function_definition":
                # Its body may or may not run, like a branch.
                header = spanning(raw, "declare", self._variables(raw, parts[1:-1]), EMPTY)
                body = spanning(raw, "block", header, self._statement(parts[-1], depth))
                return spanning(raw, "if", EMPTY, body)
            case "yul_break" | "yul_continue":
                return spanning(raw, raw.type.removeprefix("yul_"))
            case "yul_leave" | "yul_label":
                return spanning(raw, "block")
        return spanning(raw, "expression", self._expression(raw, depth))

    def _variables(self, raw: Raw, names: list[Raw]) -> Node:
        nodes = [self._expressions.leaf(name, "variable") for name in names]
        for node in nodes:
            node.target = Variable(node.text, "local", EMPTY, self._file, node.start, node.end)
        return spanning(raw, "tuple", *nodes)

    def _expression(self, raw: Raw | None, depth: int) -> Node:
        if raw is None:
            return EMPTY
        if raw.type == "yul_path":
            return self._expressions.path(raw)
        if raw.type == "yul_function_call":
            callee, *arguments = raw.named_children
            values = [self._expression(argument, deeper(depth)) for argument in arguments]
            name = self._expressions.leaf(callee, "opcode")
            if callee.type != "yul_evm_builtin" and name.text not in _OTHER_OPCODES:
                name.kind = "routine"
            return spanning(raw, "call", name, *values)
        return self._expressions.leaf(raw, "literal")
