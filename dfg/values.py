"""Data flow through expressions: what each one reads, writes and calls."""

from dataclasses import replace
from itertools import chain

from dfg.occurrences import Call, Declarations, Edge, Occurrence, Value, in_parameter_order
from dfg.syntax import Contract, Function, Node, Struct, Symbol, Variable
from dfg.text import SourceError, SourceText

Reaching = dict[Variable, tuple[Occurrence, ...]]
"""The definitions that reach a point. A variable that is absent has only its declaration."""

# Conditional writes to one variable give edges in the square of their number.
MAX_EDGES = 200_000

_TOO_MANY_EDGES = f"one function has more than {MAX_EDGES:,} data-flow edges"
_ENVIRONMENT = {"msg", "block", "tx"}
_WITHOUT_RESULT = {"require", "assert", "revert", "type"}


class ValueWalker:
    def __init__(self, file: SourceText, declarations: Declarations) -> None:
        self._file = file
        self._declarations = declarations
        self.reaching: Reaching = {}
        # Keyed, because a loop's body is walked more than once.
        self.occurrences: dict[int | tuple[int, int], Occurrence] = {}
        self.edges: dict[Edge, None] = {}
        self.calls: dict[Node, Call] = {}

    def value(self, node: Node) -> Value:
        match node.kind:
            case "name" if isinstance(variable := node.target, Variable):
                return [self._use(node, variable)]
            case "name" | "member":
                return self._read(node)
            case "binary" if node.text not in ("&&", "||"):
                return self.value(node.children[0]) + self.value(node.children[1])
            case "literal":
                return [self._occurrence(node, "literal")]
            case "index":
                base = self.value(node.children[0])
                self._connect(self._values(node.children[1:]), base, "selects")
                return base
            case "call":
                return self._call(node)
            case "assign":
                return self.assign(*node.children, keeps_old=node.text != "=")
            case "prefix" | "postfix" if node.text in ("++", "--", "delete"):
                return self._write(node.children[0], [], keeps_old=node.text != "delete")
            case "ternary" | "binary":
                return self._conditional(node)
        return self._values(node.children)

    def assign(self, target: Node, source: Node, *, keeps_old: bool = False) -> Value:
        if target.kind != "tuple":
            return self._write(target, self.value(source), keeps_old)
        # Every element is read before any is written, as a swap needs.
        pairs = zip(target.children, self.elements(source, len(target.children)), strict=True)
        return [item for element, value in pairs for item in self._write(element, value, keeps_old)]

    def elements(self, node: Node, count: int) -> list[Value]:
        """The value of each position in a tuple of `count`. Where they cannot be told apart, each is all."""
        if node.kind == "tuple" and len(node.children) == count:
            return [self.value(element) for element in node.children]
        value = self.value(node)
        call = self.calls.get(node)
        if (
            call
            and isinstance(function := call.callee.target, Function)
            and 1 < count == len(function.results)
        ):
            whole = call.result
            call.parts = [self.occurrences.setdefault((whole.start, i), replace(whole)) for i in range(count)]
            self._connect(
                [item for part in [call.receiver, *call.arguments] for item in part],
                call.parts,
                "computedFrom",
            )
            return [[part] for part in call.parts]
        return [value] * count

    def declare(self, variable: Variable, value: Value) -> Occurrence:
        occurrence = self.occurrences[variable.start] = self._declarations[variable]
        occurrence.written = True
        if value:
            self._connect(value, [occurrence], "computedFrom")
        self.reaching.pop(variable, None)
        return occurrence

    def definitions(self, variable: Variable, reaching: Reaching) -> tuple[Occurrence, ...]:
        return reaching.get(variable) or (self._declarations[variable],)

    def merged(self, first: Reaching, second: Reaching) -> Reaching:
        if first == second:
            return first
        merged = {}
        for variable in first | second:
            ours, theirs = self.definitions(variable, first), self.definitions(variable, second)
            merged[variable] = ours if ours is theirs else tuple(dict.fromkeys(ours + theirs))
        return merged

    def forget_state(self) -> None:
        """Other code has run, and may have written any shared variable."""
        for variable, definitions in self.reaching.items():
            if variable.shared and self._declarations[variable] not in definitions:
                self.reaching[variable] = (*definitions, self._declarations[variable])

    def _values(self, nodes: tuple[Node, ...]) -> Value:
        found = []
        for node in nodes:
            found += self.value(node)
        return found

    def _conditional(self, node: Node) -> Value:
        """`?:`, `&&` and `||`, whose later operands may not run."""
        condition, value = self.value(node.children[0]), []
        before, outcomes = self.reaching, []
        for operand in node.children[1:]:
            self.reaching = dict(before)
            value += self.value(operand)
            outcomes.append(self.reaching)
        self.reaching = self.merged(outcomes[0], outcomes[1] if len(outcomes) > 1 else before)
        if node.kind == "binary":
            return condition + value
        self._connect(condition, value, "decides")
        return value

    def _occurrence(self, node: Node, kind: str, name: str = "") -> Occurrence:
        start = node.end - len(node.text) if node.kind == "member" and not name else node.start
        if (found := self.occurrences.get(start)) is None:
            variable = node.target if isinstance(node.target, Variable) else None
            found = Occurrence(name or node.text, kind, self._file, start, node.end, variable)
            self.occurrences[start] = found
        return found

    def _connect(self, sources: Value, targets: Value, kind: str) -> None:
        edges = self.edges
        for target in targets:
            for source in sources:
                if source is not target:
                    edges[source, target, kind] = None
            if len(edges) > MAX_EDGES:
                raise SourceError(_TOO_MANY_EDGES)

    def _use(self, node: Node, variable: Variable) -> Occurrence:
        use, edges = self._occurrence(node, variable.kind), self.edges
        for definition in self.reaching.get(variable) or (self._declarations[variable],):
            if definition is not use:
                edges[definition, use, "comesFrom"] = None
        if len(edges) > MAX_EDGES:
            raise SourceError(_TOO_MANY_EDGES)
        return use

    def _read(self, node: Node) -> Value:
        owner: Value = []
        if node.kind == "member":
            base = node.children[0]
            if base.kind == "name" and base.target is None and base.text in _ENVIRONMENT:
                return [self._occurrence(node, "builtin", f"{base.text}.{node.text}")]
            owner = self.value(base)
        if isinstance(variable := node.target, Variable):
            occurrence = self._use(node, variable)
        elif node.target is not None or node.text in ("super", "abi"):
            return owner
        elif node.kind == "member":
            occurrence = self._occurrence(node, "member")
        else:
            occurrence = self._occurrence(node, "builtin" if node.text in ("now", "this") else "unknown")
        self._connect(owner, [occurrence], "selects")
        return [occurrence]

    def _write(self, target: Node, value: Value, keeps_old: bool) -> Value:
        """Make `target` a definition. Writing a part, such as `a[i]`, keeps the rest of the old value."""
        variable = target.target
        match target.kind:
            case "variable" if isinstance(variable, Variable):
                return [self.declare(variable, value)] if variable.name else []
            case "tuple" | "group":
                return [item for part in target.children for item in self._write(part, value, keeps_old)]
            case "index":
                subscripts = self._values(target.children[1:])
                written = self._write(target.children[0], value, keeps_old=True)
                self._connect(subscripts, written, "selects")
                return written
            case "member" if variable is None:  # `list.length`, or a field of an unknown struct
                return self._write(target.children[0], value, keeps_old=True)
            case "name" if isinstance(variable, Variable) and not keeps_old:
                written = [self._occurrence(target, variable.kind)]
            case _:
                written = self.value(target)
        self._connect(value, written, "computedFrom")
        for occurrence in written:
            occurrence.written = True
            if occurrence.variable:
                self.reaching[occurrence.variable] = (occurrence,)
                if occurrence.variable.shared:
                    self._connect([occurrence], [self._declarations[occurrence.variable]], "stores")
        return written

    def invoke(self, node: Node) -> None:
        """Call a modifier, or a base's constructor, which looks like a conversion."""
        if node.children[1:] or not isinstance(node.children[0].target, Contract):
            self._call(node, is_invocation=True)

    def _call(self, node: Node, *, is_invocation: bool = False) -> Value:
        callee, sent = self._without_options(node.children[0])
        nodes = node.children[1:]
        arguments = list(map(self.value, nodes))
        inputs = list(chain.from_iterable(arguments))
        target = callee.target
        if isinstance(target, Struct):
            fields = [field for field in target.fields if field.type.kind != "mapping_type"]
            for field, value in zip(fields, in_parameter_order(nodes, arguments, fields), strict=False):
                self._connect(value, [self._declarations[field]], "stores")
            return inputs
        is_check = callee.kind == "name" and callee.text in _WITHOUT_RESULT and target is None
        converts = isinstance(target, Contract | Symbol) and not is_invocation
        if is_check or converts or callee.kind == "elementary":
            return inputs  # a conversion passes its operand through
        if callee.kind == "member" and target is None and callee.text in ("push", "pop"):
            return self._write(callee.children[0], inputs, keeps_old=True)
        if callee.kind not in ("name", "member", "opcode", "routine", "new"):
            return self.value(callee) + inputs + (sent or [])
        if callee.kind == "name" and isinstance(target, Variable):  # a variable that holds a function
            result, receiver = self._read(callee)[0], []
        else:
            receiver = self.value(callee.children[0]) if callee.kind == "member" else []
            result = self._occurrence(callee, "call", "new" if callee.kind == "new" else "")
        self._connect(receiver + inputs + (sent or []), [result], "computedFrom")
        self.calls[node] = Call(node, callee, result, receiver, arguments, sent)
        if isinstance(target, Function) and target.keywords.isdisjoint(("view", "pure")):
            self.forget_state()
        return [result]

    def _without_options(self, callee: Node) -> tuple[Node, Value | None]:
        """Strip `{value: v}`, `.value(v)` and their `gas` twins from a callee, and return `v`."""
        sent = None
        while callee.kind in ("options", "call", "group"):
            inner, *arguments = callee.children
            if callee.kind == "call":
                if inner.kind != "member" or inner.text not in ("value", "gas"):
                    break
                options = [(inner.text, argument) for argument in arguments]
                inner = inner.children[0]
            else:
                options = [(argument.text, argument) for argument in arguments]
            for name, argument in options:
                value = self.value(argument)
                sent = value if name == "value" else sent
            callee = inner
        return callee, sent
