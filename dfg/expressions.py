"""Turns tree-sitter's types and expressions into `Node`s."""

from tree_sitter import Node as Raw

from dfg.precedence import Item, regroup
from dfg.syntax import EMPTY, Node, Unit
from dfg.text import SourceError

# Keeps every recursive walk of the tree inside Python's default stack.
MAX_DEPTH = 200

_INFIX = {
    "binary_expression": "binary",
    "assignment_expression": "assign",
    "augmented_assignment_expression": "assign",
}
_LITERALS = {"number_literal", "string_literal", "boolean_literal", "hex_string_literal"}
_LITERALS |= {"unicode_string_literal"}


def deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise SourceError(f"the code is nested more than {MAX_DEPTH} levels deep")
    return depth + 1


def spanning(raw: Raw, kind: str, *children: Node, text: str = "") -> Node:
    return Node(kind, raw.start_byte, raw.end_byte, text, children)


class ExpressionReader:
    def __init__(self, unit: Unit) -> None:
        self._code = unit.file.code
        self._power_groups_right = unit.version is None or unit.version >= 8

    def text(self, raw: Raw | None) -> str:
        return self._code[raw.start_byte : raw.end_byte].decode(errors="replace") if raw else ""

    def leaf(self, raw: Raw, kind: str) -> Node:
        start, end = raw.byte_range
        return Node(kind, start, end, self._code[start:end].decode(errors="replace"))

    def type(self, raw: Raw | None, depth: int = 0) -> Node:
        if raw is None or raw.has_error:
            return EMPTY
        depth = deeper(depth)
        if raw.type == "primitive_type":
            return spanning(raw, "elementary", text=" ".join(self.text(raw).split()))
        if raw.type == "user_defined_type":
            return spanning(raw, "user_type", text="".join(self.text(raw).split()))
        first, *rest = raw.children
        if not rest:
            return self.type(first, depth)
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
        if raw.has_error:
            return spanning(raw, "error")
        items: list[Item] = []
        self._flatten(raw, items, deeper(depth))
        if len(items) == 1:
            return items[0].node
        deeper(depth + len(items) // 2)  # a run of operators becomes a tree about this deep
        return regroup(items, power_groups_right=self._power_groups_right)

    def arguments(self, parts: list[Raw], depth: int = 0) -> list[Node]:
        """The arguments among `parts`, positional or named."""
        found = []
        for part in parts:
            if part.type == "call_argument":
                found += self.arguments(part.named_children, deeper(depth))
            elif part.type == "expression":
                found.append(self.expression(part, depth))
            elif part.type in ("call_struct_argument", "struct_field_assignment"):
                value = self.expression(part.child_by_field_name("value"), depth)
                found.append(spanning(part, "named", value, text=self.text(part.child(0))))
        return found

    def _flatten(self, raw: Raw, items: list[Item], depth: int) -> None:
        kind = raw.type
        while kind == "expression":
            raw = raw.children[0]
            kind = raw.type
        if kind == "identifier":
            items.append(Item("operand", self.leaf(raw, "name")))
            return
        parts = raw.children
        depth = deeper(depth)
        if kind in _INFIX:
            self._flatten(parts[0], items, depth)
            items.append(Item("infix", self.leaf(parts[1], _INFIX[kind])))
            self._flatten(parts[2], items, depth)
        elif kind == "ternary_expression":
            self._flatten(parts[0], items, depth)
            items.append(Item("infix", spanning(raw, "ternary", self.expression(parts[2], depth))))
            self._flatten(parts[4], items, depth)
        elif kind in ("unary_expression", "update_expression") and not parts[0].is_named:
            items.append(Item("prefix", self.leaf(parts[0], "prefix")))
            self._flatten(parts[1], items, depth)
        elif suffix := self._suffix(raw, kind, parts, depth):
            self._flatten(parts[0], items, depth)
            items.append(Item("suffix", suffix))
        else:
            items.append(Item("operand", self._operand(raw, kind, parts, depth)))

    def _suffix(self, raw: Raw, kind: str, parts: list[Raw], depth: int) -> Node | None:
        match kind:
            case "member_expression":
                return self.leaf(parts[2], "member")
            case "call_expression":
                return spanning(raw, "call", *self.arguments(parts[1:], depth))
            case "array_access" | "slice_access":
                return spanning(raw, "index", *self.arguments(parts[1:], depth))
            case "struct_expression":
                return spanning(raw, "options", *self.arguments(parts[1:], depth))
            case "update_expression":
                return self.leaf(parts[1], "postfix")
        return None

    def _operand(self, raw: Raw, kind: str, parts: list[Raw], depth: int) -> Node:
        if kind in _LITERALS:
            return self.leaf(raw, "literal")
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
