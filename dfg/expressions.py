"""Turns tree-sitter's types and expressions into `Node`s."""

from tree_sitter import Node as Raw

from dfg.precedence import attach, regroup
from dfg.syntax import EMPTY, Node, Unit
from dfg.text import SourceError

# Keeps every recursive walk of the tree inside Python's default stack.
MAX_DEPTH = 200

_INFIX = {
    "binary_expression": "binary",
    "assignment_expression": "assign",
    "augmented_assignment_expression": "assign",
}
_SUFFIXES = {
    "member_expression": "member",
    "call_expression": "call",
    "array_access": "index",
    "slice_access": "index",
    "struct_expression": "options",
    "update_expression": "postfix",
}
_LITERALS = ("number", "string", "boolean", "hex_string", "unicode_string")
_LEAVES = {"identifier": "name"} | {f"{kind}_literal": "literal" for kind in _LITERALS}
_NAMED_TYPES = {"primitive_type": "elementary", "user_defined_type": "user_type"}


def deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise SourceError(f"the code is nested more than {MAX_DEPTH} levels deep")
    return depth + 1


def spanning(raw: Raw, kind: str, *children: Node, text: str = "") -> Node:
    return Node(kind, raw.start_byte, raw.end_byte, text, children)


class ExpressionReader:
    """Every question to a tree-sitter node makes a new object, so each is asked once."""

    def __init__(self, unit: Unit, has_errors: bool) -> None:
        self._code = unit.file.code
        self._has_errors = has_errors
        self._power_groups_right = unit.version is None or unit.version >= 8

    def text(self, raw: Raw | None) -> str:
        return "" if raw is None else self._code[raw.start_byte : raw.end_byte].decode("utf-8", "replace")

    def leaf(self, raw: Raw, kind: str) -> Node:
        start, end = raw.start_byte, raw.end_byte
        return Node(kind, start, end, self._code[start:end].decode("utf-8", "replace"))

    def type(self, raw: Raw | None, depth: int = 0) -> Node:
        if raw is None or (self._has_errors and raw.has_error):
            return EMPTY
        while (kind := raw.type) == "type_name" and raw.child_count == 1:
            raw = raw.child(0)
        if kind in _NAMED_TYPES:
            node = self.leaf(raw, _NAMED_TYPES[kind])
            if not node.text.isalnum():
                node.text = (" " if node.kind == "elementary" else "").join(node.text.split())
            return node
        depth = deeper(depth)
        first, *rest = raw.children
        if first.type == "mapping":
            key = self.type(raw.child_by_field_name("key_type"), depth)
            return spanning(raw, "mapping_type", key, self.type(raw.child_by_field_name("value_type"), depth))
        if first.type == "type_name":
            length = self.expression(rest[1], depth) if rest[1].is_named else EMPTY
            return spanning(raw, "array_type", self.type(first, depth), length)
        return spanning(raw, "elementary", text="function")

    def expression(self, raw: Raw | None, depth: int = 0) -> Node:
        if raw is None:
            return EMPTY
        if self._has_errors and raw.has_error:
            return spanning(raw, "error")
        items: list[Node] = []
        self._flatten(raw, items, depth + 1)
        if len(items) == 1:
            return items[0]
        deeper(depth + len(items) // 2)  # a run of operators becomes a tree about this deep
        return regroup(items, self._power_groups_right)

    def arguments(self, parts: list[Raw], depth: int = 0) -> list[Node]:
        """The arguments among `parts`, positional or named."""
        found = []
        for part in parts:
            kind = part.type
            if kind == "expression":
                found.append(self.expression(part, depth))
            elif kind == "call_argument":
                found += self.arguments(part.children, depth + 1)
            elif kind in ("call_struct_argument", "struct_field_assignment"):
                value = self.expression(part.child_by_field_name("value"), depth)
                found.append(spanning(part, "named", value, text=self.text(part.child(0))))
        return found

    def _flatten(self, raw: Raw, items: list[Node], depth: int) -> None:
        while (kind := raw.type) == "expression":
            raw = raw.child(0)
        if kind in _LEAVES:
            items.append(self.leaf(raw, _LEAVES[kind]))
            return
        parts = raw.children
        depth = deeper(depth)
        if kind in _INFIX:
            self._flatten(parts[0], items, depth)
            items.append(self.leaf(parts[1], _INFIX[kind]))
            self._flatten(parts[2], items, depth)
        elif kind in ("unary_expression", "update_expression") and not parts[0].is_named:
            items.append(self.leaf(parts[0], "prefix"))
            self._flatten(parts[1], items, depth)
        elif kind in _SUFFIXES:
            self._flatten(parts[0], items, depth)
            items[-1] = attach(self._suffix(raw, _SUFFIXES[kind], parts, depth), items[-1])
        elif kind == "ternary_expression":
            self._flatten(parts[0], items, depth)
            items.append(spanning(raw, "ternary", self.expression(parts[2], depth)))
            self._flatten(parts[4], items, depth)
        else:
            items.append(self._operand(raw, kind, parts, depth))

    def _suffix(self, raw: Raw, kind: str, parts: list[Raw], depth: int) -> Node:
        if kind in ("member", "postfix"):
            return self.leaf(parts[-1], kind)
        return Node(kind, 0, raw.end_byte, "", tuple(self.arguments(parts[2:-1], depth)))

    def _operand(self, raw: Raw, kind: str, parts: list[Raw], depth: int) -> Node:
        match kind:
            case "parenthesized_expression":
                return spanning(raw, "group", self.expression(parts[1], depth))
            case "tuple_expression":
                slots = [self.expression(part, depth) for part in tuple_slots(parts)]
                return spanning(raw, "tuple", *slots)
            case "inline_array_expression":
                return spanning(raw, "array", *self.arguments(parts, depth))
            case "type_cast_expression" | "payable_conversion_expression":
                return spanning(raw, "call", self.leaf(parts[0], "elementary"), *self.arguments(parts, depth))
            case "new_expression":
                new = Node("new", raw.start_byte, parts[1].end_byte, "", (self.type(parts[1], depth),))
                return spanning(raw, "call", new, *self.arguments(parts, depth)) if len(parts) > 2 else new
            case "meta_type_expression":
                inner = parts[2].children[0]
                subject = (
                    self.path(inner) if inner.type == "user_defined_type" else self.type(parts[2], depth)
                )
                return spanning(raw, "call", self.leaf(parts[0], "name"), subject)
            case "primitive_type":
                return self.type(raw, depth)
            case "user_defined_type":
                return self.path(raw)
        return spanning(raw, "error")

    def path(self, raw: Raw) -> Node:
        """The dotted name that `raw` starts with, as a name and its members."""
        names = [part for part in raw.children if part.type in ("identifier", "yul_identifier")]
        if not names:
            return spanning(raw, "error")
        deeper(len(names))
        node = self.leaf(names[0], "name")
        for name in names[1:]:
            node = Node("member", node.start, name.end_byte, self.text(name), (node,))
        return node


def tuple_slots(parts: list[Raw]) -> list[Raw | None]:
    """The elements between commas, with None for each one left out."""
    slots: list[Raw | None] = [None]
    for part in parts:
        if part.type == ",":
            slots.append(None)
        elif part.is_named:
            slots[-1] = part
    return slots
