"""Turns tree-sitter's statements into `Node`s."""

from tree_sitter import Node as Raw

from dfg.assembly import AssemblyReader
from dfg.expressions import ExpressionReader, deeper, spanning, tuple_slots
from dfg.syntax import EMPTY, Node, Unit, Variable
from dfg.types import elementary

_KEYWORDS = {"visibility", "constant", "immutable", "storage", "memory", "calldata"}
_KEYWORD_STATEMENTS = {"throw": "throw", "_": "placeholder"}


class StatementReader(ExpressionReader):
    def __init__(self, unit: Unit, has_errors: bool) -> None:
        super().__init__(unit, has_errors)
        self._file = unit.file
        self._assembly = AssemblyReader(self, unit.file)

    def variable(self, raw: Raw, kind: str, depth: int = 0) -> Variable:
        name = raw.child_by_field_name("name")
        start, end = (raw.end_byte, raw.end_byte) if name is None else name.byte_range
        type_ = self.type(raw.child_by_field_name("type"), depth)
        variable = Variable(self.text(name), kind, type_, self._file, start, end, kind in ("state", "field"))
        if raw.child_count > 1 + (name is not None):  # most have only a type and a name
            variable.keywords = frozenset(
                [self.text(part) for part in raw.children if part.type in _KEYWORDS]
            )
            variable.value = self.expression(raw.child_by_field_name("value"), depth)
            if kind == "state" and "constant" in variable.keywords:
                variable.kind = "constant"
        return variable

    def statement(self, raw: Raw | None, depth: int = 0) -> Node:
        if raw is None or not raw.is_named:
            return EMPTY
        raw = _unwrapped(raw)
        depth = deeper(depth)
        field = raw.child_by_field_name
        match raw.type:
            case "expression_statement":
                value = self.expression(raw.child(0), depth)
                if value.kind == "name" and value.text in _KEYWORD_STATEMENTS:
                    return spanning(raw, _KEYWORD_STATEMENTS[value.text])
                return spanning(raw, "expression", value)
            case "block_statement" | "function_body":
                parts = [
                    self.statement(part, depth) for part in raw.named_children if part.type != "unchecked"
                ]
                return spanning(raw, "block", *parts)
            case "variable_declaration_statement":
                value = self.expression(field("value"), depth)
                return spanning(raw, "declare", self._declared(raw.children[0], depth), value)
            case "if_statement":
                return self._if(raw, depth)
            case "for_statement":
                start = self.statement(field("initial"), depth)
                test = field("condition")
                condition = self.expression(test.child(0), depth) if test and test.is_named else EMPTY
                step = self.expression(field("update"), depth)
                return spanning(raw, "for", start, condition, step, self.statement(field("body"), depth))
            case "while_statement":
                condition = self.expression(field("condition"), depth)
                return spanning(raw, "for", EMPTY, condition, EMPTY, self.statement(field("body"), depth))
            case "do_while_statement":
                body = self.statement(field("body"), depth)
                return spanning(raw, "do", body, self.expression(field("condition"), depth))
            case "return_statement":
                return spanning(raw, "return", *(self.arguments(raw.children, depth) or [EMPTY]))
            case "emit_statement":
                event, *arguments = self.arguments(raw.children, depth) or [EMPTY]
                return spanning(raw, "emit", _call(event, arguments, raw))
            case "revert_statement":
                return self._revert(raw, depth)
            case "try_statement":
                clauses = [raw, *(part for part in raw.children if part.type == "catch_clause")]
                attempt = self.expression(field("attempt"), depth)
                return spanning(raw, "try", attempt, *[self._clause(clause, depth) for clause in clauses])
            case "break_statement" | "continue_statement":
                return spanning(raw, raw.type.removesuffix("_statement"))
            case "ERROR" if self.text(raw) == "_":
                return spanning(raw, "placeholder")
            case "assembly_statement":
                return self._assembly.block(raw, "assembly", depth)
        return spanning(raw, "error")

    def _declared(self, raw: Raw | None, depth: int) -> Node:
        if raw is None:
            return EMPTY
        if raw.type == "variable_declaration_tuple":
            return spanning(
                raw, "tuple", *[self._declared(slot, depth) for slot in tuple_slots(raw.children)]
            )
        if raw.type == "identifier":  # in `var (a, b)`
            variable = Variable(self.text(raw), "local", elementary("var"), self._file, *raw.byte_range)
        else:
            variable = self.variable(raw, "local", depth)
        return Node("variable", variable.start, variable.end, variable.name, target=variable)

    def _if(self, raw: Raw, depth: int) -> Node:
        # An `else if` chain is one node, so its length does not count as nesting.
        parts = []
        link: Raw | None = raw
        while link is not None and link.type == "if_statement":
            then, otherwise = [*link.children_by_field_name("body"), None, None][:2]
            parts += [
                self.expression(link.child_by_field_name("condition"), depth),
                self.statement(then, depth),
            ]
            link = _unwrapped(otherwise) if otherwise else None
        if link is not None:
            parts.append(self.statement(link, depth))
        return spanning(raw, "if", *parts)

    def _revert(self, raw: Raw, depth: int) -> Node:
        keyword = self.leaf(raw.children[0], "name")
        error = self.expression(raw.child_by_field_name("error"), depth)
        if error.kind in ("group", "tuple"):  # the grammar's reading of `revert("why")`
            return spanning(raw, "revert", _call(keyword, list(error.children), raw))
        listed = next((part for part in raw.children if part.type == "revert_arguments"), None)
        if listed is None:  # without its brackets, `revert` does nothing
            return spanning(raw, "expression", keyword if error is EMPTY else error)
        arguments = self.arguments(listed.children, depth)
        return spanning(raw, "revert", _call(keyword if error is EMPTY else error, arguments, raw))

    def _clause(self, raw: Raw, depth: int) -> Node:
        variables = [self._declared(part, depth) for part in raw.children if part.type == "parameter"]
        return spanning(raw, "clause", *variables, self.statement(raw.child_by_field_name("body"), depth))


def _unwrapped(raw: Raw) -> Raw:
    return raw.children[0] if raw.type == "statement" and raw.child_count else raw


def _call(callee: Node, arguments: list[Node], statement: Raw) -> Node:
    """The call that fills a statement up to its semicolon."""
    end = next(part.end_byte for part in reversed(statement.children) if part.type != ";")
    return Node("call", callee.start, end, "", (callee, *arguments))
