"""Data flow through statements: which definitions reach each point of a function."""

from dataclasses import dataclass, field

from dfg.occurrences import START, Declarations, Flow, Occurrence, Value
from dfg.syntax import EMPTY, Contract, Function, Node, Unit
from dfg.text import SourceText
from dfg.values import Reaching, ValueWalker

Point = Reaching | None
"""What reaches a point of the code, or None where nothing can."""


def function_flow(function: Function, declarations: Declarations) -> Flow:
    walker = _StatementWalker(function.file, declarations, len(function.results))
    parameters = [walker.declare(parameter, []) for parameter in function.parameters]
    results = [walker.declare(result, []) for result in function.results if result.name]
    for modifier in function.modifiers:
        walker.invoke(modifier)
    walker.run(function.body or EMPTY)
    if results and (end := walker.joined(walker.point(), *walker.bare_returns)) is not None:
        for result, returned in zip(function.results, walker.results, strict=True):
            returned += walker.definitions(result, end) if result.name else ()
    return walker.flow(function, parameters)


def initial_flow(scope: Contract | Unit, declarations: Declarations) -> Flow:
    """The flow into the initial values of variables, and through the arguments given to bases."""
    walker = _StatementWalker(scope.unit.file if isinstance(scope, Contract) else scope.file, declarations)
    for variable in scope.variables:
        walker.declare(variable, walker.value(variable.value))
    for base in scope.bases if isinstance(scope, Contract) else ():
        walker.invoke(base)
    return walker.flow(None, [])


@dataclass
class _Jumps:
    breaks: list[Point] = field(default_factory=list)
    continues: list[Point] = field(default_factory=list)


class _StatementWalker(ValueWalker):
    def __init__(self, file: SourceText, declarations: Declarations, result_count: int = 0) -> None:
        super().__init__(file, declarations)
        self.results: list[Value] = [[] for _ in range(result_count)]
        self.bare_returns: list[Point] = []
        self._reachable = True
        self._loops: list[_Jumps] = []
        self._carried: dict[Node, Reaching] = {}  # what each loop's end sends back to its start
        self._carried_grew = False

    def flow(self, function: Function | None, parameters: list[Occurrence]) -> Flow:
        calls = list(self.calls.values())
        used = {edge[0] for edge in self.edges}.union(*self.results)
        kept = [
            item
            for item in self.occurrences.values()
            if item.name and (item.kind != "literal" or item in used)
        ]
        kept.sort(key=START)
        results = [list(dict.fromkeys(value)) for value in self.results]
        return Flow(function, kept, list(self.edges), calls, parameters, results)

    def point(self) -> Point:
        return dict(self.reaching) if self._reachable else None

    def joined(self, *points: Point) -> Point:
        result = None
        for point in points:
            if point is not None:
                result = point if result is None else self.merged(result, point)
        return result

    def _resume(self, *points: Point) -> None:
        point = self.joined(*points)
        self._reachable = point is not None
        self.reaching = dict(point or {})

    def run(self, node: Node) -> None:
        match node.kind:
            case "expression" | "emit":
                self.value(node.children[0])
            case "block" | "assembly":
                for statement in node.children:
                    self.run(statement)
            case "declare":
                self.assign(*node.children)
            case "if":
                self._branch(node.children)
            case "try":
                self._try(node)
            case "for" | "do":
                self._loop(node)
            case "return":
                if node.children[0] is EMPTY:
                    self.bare_returns.append(self.point())
                for result, value in zip(
                    self.results, self.elements(node.children[0], len(self.results)), strict=True
                ):
                    result += value
                self._resume()
            case "revert" | "throw":
                self.value(node)
                self._resume()
            case "break" | "continue" if self._loops:
                jumps = self._loops[-1]
                (jumps.breaks if node.kind == "break" else jumps.continues).append(self.point())
                self._resume()
            case "placeholder":
                self.forget_state()
            case _:
                self.value(node)

    def _branch(self, parts: tuple[Node, ...]) -> None:
        ends = []
        for condition, body in zip(parts[::2], parts[1::2], strict=False):
            self.value(condition)
            otherwise = self.point()
            self.run(body)
            ends.append(self.point())
            self._resume(otherwise)
        if len(parts) % 2:
            self.run(parts[-1])
        self._resume(*ends, self.point())

    def _try(self, node: Node) -> None:
        attempt, *clauses = node.children
        outcome = self.value(attempt)
        before, ends = self.point(), []
        for clause in clauses:
            self._resume(before)
            for variable in clause.children[:-1]:
                self._write(variable, outcome, keeps_old=False)
            self.run(clause.children[-1])
            ends.append(self.point())
        self._resume(*ends)

    def _loop(self, node: Node) -> None:
        if self._loops:
            self._iterate(node)
            return
        # Only the outermost loop repeats, so nesting adds passes and does not multiply them.
        entry = self.point()
        self._carried_grew = True
        while self._carried_grew:
            self._carried_grew = False
            self._resume(entry)
            self._iterate(node)

    def _iterate(self, node: Node) -> None:
        jumps = _Jumps()
        self._loops.append(jumps)
        if node.kind == "for":
            start, condition, step, body = node.children
            self.run(start)
        else:
            (body, condition), step = node.children, EMPTY
        carried = self._carried.get(node)
        self._resume(self.point(), carried)
        if node.kind == "for":
            self.run(condition)
            jumps.breaks.append(None if condition is EMPTY else self.point())
        self.run(body)
        self._resume(self.point(), *jumps.continues)
        self.run(step)
        if node.kind == "do":
            self.run(condition)
            jumps.breaks.append(self.point())
        if (grown := self.joined(carried, self.point())) is not None and grown != carried:
            self._carried[node] = grown
            self._carried_grew = True
        self._loops.pop()
        self._resume(*jumps.breaks)
