"""Parses one file into its declarations."""

import tree_sitter_solidity
from tree_sitter import Language, Parser
from tree_sitter import Node as Raw

from dfg.dialects import newest_series, standardise
from dfg.expressions import spanning
from dfg.statements import StatementReader
from dfg.syntax import Contract, Function, Import, Namespace, Node, Struct, Symbol, Unit, Using, Variable
from dfg.text import SourceText

_SOLIDITY = Language(tree_sitter_solidity.language())
_SYMBOLS = {
    "enum_declaration": "enum",
    "event_definition": "event",
    "error_declaration": "error",
    "user_defined_type_definition": "value_type",
}
_FUNCTIONS = {
    "function_definition": "function",
    "modifier_definition": "modifier",
    "constructor_definition": "constructor",
    "fallback_receive_definition": "fallback",
}
_FUNCTION_KEYWORDS = {"visibility", "state_mutability", "virtual", "payable", "internal", "public"}


def parse(source: str, path: str = "") -> Unit:
    """Parse Solidity of any version. What does not parse is listed in the result's `errors`.

    Raises:
        SourceError: The source is binary, or past the limit of size or nesting.
    """
    file = SourceText(path, source)
    root = Parser(_SOLIDITY).parse(standardise(file.code)).root_node
    # `{_}` leaves no room for a semicolon, so the grammar objects to it although it is understood.
    errors = [(start, end) for start, end in _error_spans(root) if not _is_placeholder(file.code, start, end)]
    unit = Unit(file, newest_series(file.code), errors)
    _DeclarationReader(unit, root.has_error).read(root, unit)
    return unit


def _is_placeholder(code: bytes, start: int, end: int) -> bool:
    return end - start <= 1 and code[end - 1 : end + 1] == b"_}"


def _error_spans(root: Raw) -> list[tuple[int, int]]:
    spans = []
    pending = [root] if root.has_error else []
    while pending:
        raw = pending.pop()
        broken = [] if raw.is_error else [part for part in raw.children if part.has_error]
        pending += broken
        if not broken:
            spans.append(raw.byte_range)
    return sorted(spans)


class _DeclarationReader:
    def __init__(self, unit: Unit, has_errors: bool) -> None:
        self._unit = unit
        self._reader = StatementReader(unit, has_errors)

    def read(self, body: Raw, owner: Namespace) -> None:
        add = owner.declarations.append
        for raw in body.named_children:
            kind = raw.type
            if kind in _FUNCTIONS:
                add(self._function(raw, owner if isinstance(owner, Contract) else None))
            elif kind in ("state_variable_declaration", "constant_variable_declaration"):
                add(self._reader.variable(raw, "state"))
            elif kind in _SYMBOLS:
                add(self._symbol(raw))
            elif kind == "struct_declaration":
                fields = self._variables(raw.child_by_field_name("body"), "struct_member", "field")
                add(Struct(self._name(raw), raw.start_byte, fields))
            elif kind in ("contract_declaration", "interface_declaration", "library_declaration"):
                add(self._contract(raw))
            elif kind == "using_directive":
                owner.usings.append(self._using(raw))
            elif kind == "import_directive":
                self._unit.imports.append(self._import(raw))

    def _name(self, raw: Raw) -> str:
        return self._reader.text(raw.child_by_field_name("name"))

    def _variables(self, raw: Raw | None, raw_kind: str, kind: str) -> list[Variable]:
        parts = raw.named_children if raw else []
        return [self._reader.variable(part, kind) for part in parts if part.type == raw_kind]

    def _invocation(self, raw: Raw, name: Raw) -> Node:
        return spanning(raw, "call", self._reader.path(name), *self._reader.arguments(raw.children))

    def _symbol(self, raw: Raw) -> Symbol:
        kind = _SYMBOLS[raw.type]
        parameters = self._variables(raw, f"{kind}_parameter", "parameter")
        body = raw.child_by_field_name("body")
        values = [
            Symbol(self._reader.text(part), "enum_value", part.start_byte)
            for part in (body.named_children if body else ())
        ]
        return Symbol(self._name(raw), kind, raw.start_byte, parameters, values)

    def _contract(self, raw: Raw) -> Contract:
        parts = raw.children
        bases = [
            self._invocation(part, part.children[0]) for part in parts if part.type == "inheritance_specifier"
        ]
        contract = Contract(self._name(raw), parts[0].type, bases, self._unit, *raw.byte_range)
        if body := raw.child_by_field_name("body"):
            self.read(body, contract)
        return contract

    def _function(self, raw: Raw, contract: Contract | None) -> Function:
        reader, parts = self._reader, raw.children
        kind = "receive" if parts[0].type == "receive" else _FUNCTIONS[raw.type]
        name = self._name(raw) or kind
        if contract and contract.kind != "library" and kind == "function" and name == contract.name:
            kind = "constructor"
        function = Function(name, kind, self._unit.file, *raw.byte_range, contract)
        listed, role = function.parameters, "parameter"
        for part in parts:
            match part.type:
                case "parameter":
                    listed.append(reader.variable(part, role))
                case "function_body":
                    function.body = reader.statement(part)
                case "return_type_definition":
                    function.results += self._variables(part, "parameter", "result")
                case "returns":  # a fallback's results are not wrapped: they follow this keyword
                    listed, role = function.results, "result"
                case "modifier_invocation" if reader.text(part) == "constant":
                    function.keywords.add("view")
                case "modifier_invocation":
                    function.modifiers.append(self._invocation(part, part))
                case other if other in _FUNCTION_KEYWORDS:
                    function.keywords.add(reader.text(part))
        return function

    def _using(self, raw: Raw) -> Using:
        aliases = [part for part in raw.children if part.type in ("type_alias", "using_alias")]
        names = [self._reader.text(part if part.type == "type_alias" else part.child(0)) for part in aliases]
        type_ = raw.child_by_field_name("source")
        is_global = any(part.type == "global" for part in raw.children)
        return Using(
            names, self._reader.type(type_ if type_ and type_.type == "type_name" else None), is_global
        )

    def _import(self, raw: Raw) -> Import:
        found = Import(self._reader.text(raw.child_by_field_name("source"))[1:-1])
        original = ""
        for position, part in enumerate(raw.children):
            field, text = raw.field_name_for_child(position), self._reader.text(part)
            if field == "import_name":
                found.symbols[text] = original = text
            elif field == "alias" and original:
                found.symbols[text] = found.symbols.pop(original, original)
            elif field == "alias":
                found.alias = text
        return found
