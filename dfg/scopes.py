"""Binds each name to its declaration, by setting `Node.target`."""

from collections.abc import Sequence

from dfg.program import Program
from dfg.syntax import (
    EMPTY,
    Contract,
    Declaration,
    Function,
    Node,
    Struct,
    Unit,
    Variable,
    declared_variables,
)
from dfg.types import (
    ADDRESS,
    BOOL,
    BUILT_IN_TYPES,
    choose_overload,
    element_type,
    fit,
    literal_type,
    result_type,
    type_of,
)

_SCOPES = {"block", "for", "clause", "assembly"}
_TESTS = {"!", "==", "!=", "<", ">", "<=", ">=", "&&", "||"}


def bind(program: Program) -> None:
    scopes: list[Contract | Unit] = [*program.units, *program.contracts]
    binders = [_Binder(program, scope) for scope in scopes]
    # A body may use any declaration's type, so those come first.
    for binder in binders:
        binder.bind_declared_types()
    for binder in binders:
        binder.bind_code()


class _Binder:
    def __init__(self, program: Program, scope: Contract | Unit) -> None:
        self._program = program
        self._scope = scope
        self._unit = scope.unit if isinstance(scope, Contract) else scope
        self._lineage = program.lineage(scope) if isinstance(scope, Contract) else []
        self._visible: dict[str, Variable | None] = {}
        self._shadowed: list[tuple[str, Variable | None]] = []  # what to restore at the end of a block
        self._locals: list[Variable] = []
        self._hoisted: dict[str, Variable] = {}
        self._in_assembly = False

    def bind_declared_types(self) -> None:
        for declaration in self._scope.declarations:
            for variable in declared_variables(declaration):
                if variable.type.kind != "elementary":
                    self._visit(variable.type)
        for using in self._scope.usings:
            self._visit(using.type)

    def bind_code(self) -> None:
        for variable in self._scope.variables:
            self._visit(variable.value)
        for base in self._scope.bases if isinstance(self._scope, Contract) else ():
            self._visit(base)
        for function in self._scope.functions:
            if function.body or function.modifiers:
                self._bind_function(function)

    def _bind_function(self, function: Function) -> None:
        body = function.body or EMPTY
        self._visible = {variable.name: variable for variable in declared_variables(function)}
        self._locals = function.locals
        self._hoisted = {}
        for modifier in function.modifiers:
            self._visit(modifier)
        # Before 0.5 a local is visible in its whole function, even above its declaration.
        self._hoisted = _solidity_locals(body)
        if self._unit.version is not None and self._unit.version < 5:
            self._visible |= self._hoisted
        for variable in self._hoisted.values():
            if variable.type.kind == "user_type":
                self._visit(variable.type)
        self._visit(body)

    def _visit(self, node: Node, argument_types: list[Node] | None = None) -> Node:
        """Bind the names in `node`, and return its type. `argument_types` are given for a callee."""
        match node.kind:
            case "name":
                return self._name(node, argument_types)
            case "member":
                return self._member(node, argument_types)
            case "call":
                return self._call(node)
            case "literal":
                return literal_type(node.text)
            case "user_type":
                node.target = next(iter(self._program.lookup(self._scope, node.text)), None)
                return node
            case "elementary":
                return ADDRESS if node.text == "payable" else node
            case "expression" | "return" | "emit" | "if":
                for child in node.children:
                    self._visit(child)
                return EMPTY
            case "declare":
                self._declare(node.children[0], self._visit(node.children[1]))
                return EMPTY
            case "variable":
                self._declare(node, EMPTY)
                return EMPTY
            case "options":
                for option in node.children[1:]:
                    self._visit(option)
                return self._visit(node.children[0], argument_types)
            case kind if kind in _SCOPES:
                self._visit_scope(node)
                return EMPTY
        types = [self._visit(child) for child in node.children]
        match node.kind:
            case "index":
                return element_type(types[0])
            case "binary" | "prefix" if node.text in _TESTS:
                return BOOL
            case "binary" | "ternary":
                left, right = types[-2:]
                return right if left is EMPTY or left.kind == "literal" else left
            case "group" | "new" | "assign" | "named" | "prefix" | "postfix":
                return types[0]
            case "tuple":
                return Node("tuple", 0, 0, children=tuple(types))
            case "array_type":
                return node
        return EMPTY

    def _visit_scope(self, node: Node) -> None:
        was_in_assembly, declared = self._in_assembly, len(self._shadowed)
        self._in_assembly |= node.kind == "assembly"
        for child in node.children:
            self._visit(child)
        while len(self._shadowed) > declared:
            name, outer = self._shadowed.pop()
            self._visible[name] = outer
        self._in_assembly = was_in_assembly

    def _declare(self, node: Node, value_type: Node) -> None:
        types = value_type.children if value_type.kind == "tuple" else ()
        for position, element in enumerate(node.children):
            self._declare(element, types[position] if len(types) == len(node.children) else EMPTY)
        if isinstance(variable := node.target, Variable):
            self._visit(variable.type)
            if variable.type.text == "var" and value_type.kind not in ("empty", "literal", "tuple"):
                variable.type = value_type
                variable.keywords |= {"var"}
            self._shadowed.append((variable.name, self._visible.get(variable.name)))
            self._visible[variable.name] = variable
            self._locals.append(variable)

    def _find(self, name: str) -> Sequence[Declaration]:
        if variable := self._visible.get(name):
            return [variable]
        found = self._program.lookup(self._scope, name)
        # Without a pragma that says so, old scoping shows in a name that nothing else explains.
        return [self._hoisted[name]] if not found and name in self._hoisted else found

    def _name(self, node: Node, argument_types: list[Node] | None) -> Node:
        if argument_types is None and (variable := self._visible.get(node.text)):  # the commonest case
            node.target = variable
            return variable.type
        found = self._find(node.text)
        if not found and node.text == "this" and self._lineage:
            return type_of(self._lineage[0])
        if not found and self._in_assembly and node.text.endswith(("_slot", "_offset")):
            node.text = node.text.rpartition("_")[0]  # the old spelling of `x.slot`
            node.end = node.start + len(node.text)
            found = self._find(node.text)
        return self._choose(node, found, argument_types)

    def _choose(self, node: Node, found: Sequence[Declaration], argument_types: list[Node] | None) -> Node:
        if not found:
            return BUILT_IN_TYPES.get(node.text, EMPTY)
        target = found[0]
        if argument_types is not None and len(found) > 1 and not isinstance(target, Variable):
            target = choose_overload(self._program, found, argument_types) or target
        node.target = target
        if argument_types is not None and isinstance(target, (Function, Variable)):
            return result_type(target)
        return type_of(target)

    def _member(self, node: Node, argument_types: list[Node] | None) -> Node:
        receiver = node.children[0]
        receiver_type = self._visit(receiver)
        owner = receiver_type.target
        if owner is None and argument_types is None and receiver.text != "super":  # such as `msg.sender`
            return BUILT_IN_TYPES.get(node.text, EMPTY)
        found: Sequence[Declaration]
        if receiver.kind == "name" and receiver.text == "super":
            found = [item for base in self._lineage[1:] for item in base.by_name.get(node.text, ())]
            found = [item for item in found if isinstance(item, Function) and item.body] or found
        elif isinstance(owner, Struct):
            found = [field for field in owner.fields if field.name == node.text]
        else:
            found = self._program.members(owner, node.text)
            if isinstance(owner, Contract) and receiver.target is not owner:
                found = list(filter(_is_visible_outside, found))
        if argument_types is not None and not choose_overload(self._program, found, argument_types):
            types = [receiver_type, *argument_types]
            attached = choose_overload(self._program, self._attached(node.text, receiver_type), types)
            if isinstance(attached, Function):
                node.target = attached
                return result_type(attached)
        return self._choose(node, found, argument_types)

    def _attached(self, name: str, receiver_type: Node) -> list[Declaration]:
        """The functions of that name which `using for` gives to a type."""
        nearby: list[Contract | Unit] = [*self._lineage, self._unit]
        usings = [(scope, using) for scope in nearby for using in scope.usings] + self._program.global_usings
        found: list[Declaration] = []
        for scope, using in usings:
            if fit(self._program, receiver_type, using.type) >= 0:
                for source in using.names:
                    for item in self._program.lookup(scope, source)[:1]:
                        is_it = isinstance(item, Function) and item.name == name
                        found += [item] if is_it else self._program.members(item, name)
        return found

    def _call(self, node: Node) -> Node:
        callee, *arguments = node.children
        # Named arguments come in any order, so only their number chooses an overload.
        types = [self._visit(argument) for argument in arguments]
        if arguments and arguments[0].kind == "named":
            types = [EMPTY] * len(types)
        return self._visit(callee, types)


def _is_visible_outside(declaration: Declaration) -> bool:
    if isinstance(declaration, Variable):
        return "public" in declaration.keywords
    return not isinstance(declaration, Function) or declaration.callable_from_outside


def _solidity_locals(body: Node) -> dict[str, Variable]:
    found: dict[str, Variable] = {}
    pending = [body]
    while pending:
        node = pending.pop()
        if node.kind == "variable" and isinstance(node.target, Variable):
            found[node.text] = node.target
        elif node.kind in ("block", "if", "for", "do", "tuple"):
            pending += node.children
        elif node.kind == "declare":
            pending.append(node.children[0])
    return found
