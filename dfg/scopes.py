"""Binds each name to its declaration, by setting `Node.target`.

Types are inferred only as far as members need: to find a struct's field, a contract's function, or
the library function that `using for` attaches.
"""

from collections.abc import Sequence

from dfg.program import Program
from dfg.syntax import EMPTY, Contract, Declaration, Function, Node, Struct, Unit, Variable, type_key

_SCOPES = {"block", "for", "clause", "assembly"}
_ARITHMETIC = {"+", "-", "*", "/", "%", "**"}
_ADDRESS = Node("elementary", 0, 0, "address")
_UINT = Node("elementary", 0, 0, "uint256")
_BUILT_IN_TYPES = {"sender": _ADDRESS, "origin": _ADDRESS}
_BUILT_IN_TYPES |= dict.fromkeys(("value", "balance", "length", "timestamp", "number"), _UINT)


def bind(program: Program) -> None:
    scopes: list[Contract | Unit] = [*program.units, *program.contracts]
    binders = [_Binder(program, scope) for scope in scopes]
    # A body may use any declaration's type, so those come first.
    for binder in binders:
        binder.bind_declared_types()
    for binder in binders:
        binder.bind_code()


def _type_of(declaration: Declaration | None) -> Node:
    if isinstance(declaration, Variable):
        return declaration.type
    if isinstance(declaration, Contract | Struct):
        return Node("user_type", 0, 0, declaration.name, target=declaration)
    return Node("user_type", 0, 0, target=declaration) if isinstance(declaration, Unit) else EMPTY


def _overload(candidates: Sequence[Declaration], types: list[Node]) -> Function | None:
    """The function that takes this many arguments and matches most of their known types."""
    fitting = [
        item for item in candidates if isinstance(item, Function) and len(item.parameters) == len(types)
    ]
    if len(fitting) < 2:
        return fitting[0] if fitting else None
    keys = [type_key(type_) for type_ in types]
    return max(fitting, key=lambda function: sum(map(str.__eq__, function.signature[1:], keys)))


class _Binder:
    def __init__(self, program: Program, scope: Contract | Unit) -> None:
        self._program = program
        self._scope = scope
        self._unit = scope.unit if isinstance(scope, Contract) else scope
        self._lineage = program.lineage(scope) if isinstance(scope, Contract) else []
        self._blocks: list[dict[str, Variable]] = []
        self._locals: list[Variable] = []
        self._outer_names: list[Node] = []

    def bind_declared_types(self) -> None:
        for declaration in self._scope.declarations:
            variables = []
            if isinstance(declaration, Variable):
                variables = [declaration]
            elif isinstance(declaration, Struct):
                variables = declaration.fields
            elif isinstance(declaration, Function):
                variables = declaration.parameters + declaration.results
            for variable in variables:
                self._visit(variable.type)

    def bind_code(self) -> None:
        for variable in self._scope.variables:
            self._visit(variable.value)
        for base in self._scope.bases if isinstance(self._scope, Contract) else ():
            self._visit(base)
        for function in self._scope.functions:
            self._bind_function(function)

    def _bind_function(self, function: Function) -> None:
        self._blocks = [{variable.name: variable for variable in function.parameters + function.results}]
        self._locals = function.locals
        for modifier in function.modifiers:
            self._visit(modifier)
        self._outer_names = []
        self._visit(function.body or EMPTY)
        # Before 0.5 a local is visible in its whole function, even above its declaration.
        hoisted = {variable.name: variable for variable in function.locals if variable.type is not EMPTY}
        function_wide = self._unit.version is not None and self._unit.version < 5
        for node in self._outer_names:
            if node.text in hoisted and (function_wide or node.target is None):
                node.target = hoisted[node.text]

    def _visit(self, node: Node) -> Node:
        """Bind the names in `node`, and return its type, or `EMPTY` where that is unknown."""
        match node.kind:
            case "name":
                return self._name(node)
            case "member":
                return self._member(node, None)
            case "call":
                return self._call(node)
            case "user_type":
                node.target = next(iter(self._program.lookup(self._scope, node.text)), None)
                return node
            case "elementary":
                return node
            case "declare":
                self._declare(node.children[0], self._visit(node.children[1]))
                return EMPTY
            case "variable":
                self._declare(node, EMPTY)
                return EMPTY
        opens_scope = node.kind in _SCOPES
        if opens_scope:
            self._blocks.append({})
        types = [self._visit(child) for child in node.children]
        if opens_scope:
            self._blocks.pop()
        match node.kind:
            case "index" if types[0].kind in ("array_type", "mapping_type"):
                return types[0].children[types[0].kind == "mapping_type"]
            case "group" | "new" | "assign" | "named":
                return types[0]
            case "binary" if node.text in _ARITHMETIC:
                return types[0] if types[0] is not EMPTY else types[1]
            case "ternary":
                return types[1]
        return EMPTY

    def _declare(self, node: Node, value_type: Node) -> None:
        for element in node.children:
            self._declare(element, EMPTY)
        if isinstance(variable := node.target, Variable):
            self._visit(variable.type)
            if variable.type.text == "var" and value_type.kind not in ("empty", "elementary"):
                variable.type = value_type
                variable.keywords |= {"var"}
            self._blocks[-1][variable.name] = variable
            self._locals.append(variable)

    def _name(self, node: Node, argument_types: list[Node] | None = None) -> Node:
        for block in reversed(self._blocks):
            if variable := block.get(node.text):
                node.target = variable
                return variable.type
        if node.text == "this" and self._lineage:
            return _type_of(self._lineage[0])
        self._outer_names.append(node)
        return self._choose(node, self._program.lookup(self._scope, node.text), argument_types)

    def _choose(self, node: Node, found: Sequence[Declaration], argument_types: list[Node] | None) -> Node:
        function = None if argument_types is None else _overload(found, argument_types)
        node.target = function or next(iter(found), None)
        return _type_of(node.target)

    def _member(self, node: Node, argument_types: list[Node] | None) -> Node:
        receiver = node.children[0]
        receiver_type = self._visit(receiver)
        owner = receiver_type.target
        found: Sequence[Declaration]
        if receiver.kind == "name" and receiver.text == "super":
            found = [item for base in self._lineage[1:] for item in base.by_name.get(node.text, ())]
        elif isinstance(owner, Struct):
            found = [field for field in owner.fields if field.name == node.text]
        else:
            found = self._program.members(owner, node.text)
        if argument_types is not None and not _overload(found, argument_types):
            types = [receiver_type, *argument_types]
            if attached := _overload(self._attached(node.text, receiver_type), types):
                node.target = attached
                return EMPTY
        if not found:
            return _BUILT_IN_TYPES.get(node.text, EMPTY)
        return self._choose(node, found, argument_types)

    def _attached(self, name: str, receiver_type: Node) -> list[Declaration]:
        found: list[Declaration] = []
        scopes: list[Contract | Unit] = [*self._lineage, self._unit]
        for scope in scopes:
            for using in scope.usings:
                if receiver_type.kind == "elementary" and using.type is not EMPTY:
                    if type_key(using.type) != type_key(receiver_type):
                        continue
                for source in using.names:
                    for item in self._program.lookup(scope, source)[:1]:
                        is_it = isinstance(item, Function) and item.name == name
                        found += [item] if is_it else self._program.members(item, name)
        return found

    def _call(self, node: Node) -> Node:
        callee, *arguments = node.children
        types = [self._visit(argument) for argument in arguments]
        if callee.kind == "name":
            result = self._name(callee, types)
        else:
            result = self._member(callee, types) if callee.kind == "member" else self._visit(callee)
        if isinstance(callee.target, Function):
            results = callee.target.results
            return results[0].type if len(results) == 1 else EMPTY
        return EMPTY if isinstance(callee.target, Variable) else result
