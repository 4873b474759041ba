"""Follows values forwards and backwards through a contract's data flow.

What enters a function as an argument never leaves it towards another caller, or `SafeMath.add` would mix
every value with every other. A call takes its value straight from the arguments that its callee passes on.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import reduce
from itertools import chain
from operator import or_

from dfg.analysis import LinkedFlow
from dfg.occurrences import Call, Edge, Flow, Occurrence, Value

CHOOSING = frozenset({"selects", "decides"})
"""The kinds of edge whose source picks a value and is no part of it."""

Conversions = Mapping[Occurrence, Callable[[int], int]]
"""What happens to the marks that arrive at some occurrences."""

_DEEPEST_CALL = 50


class Paths:
    """The edges of linked functions.

    Attributes:
        stored: The declarations of the state and fields that are written somewhere.
    """

    def __init__(self, linked: LinkedFlow) -> None:
        self.following: dict[Occurrence, list[Edge]] = defaultdict(list)
        self.preceding: dict[Occurrence, list[Edge]] = defaultdict(list)
        self.stored: set[Occurrence] = set()
        passed_on = _Summaries(linked).passed_on
        self.add(
            edge
            if edge.target not in passed_on or edge.source in passed_on[edge.target] or edge.kind in CHOOSING
            else edge._replace(kind="selects")
            for flow in linked.flows
            for edge in flow.edges
        )
        self.add(linked.links)

    def add(self, edges: Iterable[Edge]) -> None:
        for edge in edges:
            self.following[edge.source].append(edge)
            self.preceding[edge.target].append(edge)
            if edge.kind == "stores":
                self.stored.add(edge.target)

    def spread(
        self, seeds: Mapping[Occurrence, int], conversions: Conversions, skipped: Collection[str] = CHOOSING
    ) -> dict[Occurrence, int]:
        """The marks, as bits, that reach each occurrence from `seeds`."""
        marks = defaultdict(int, seeds)
        returnable = defaultdict(
            int, {item: bits for item, bits in seeds.items() if item.kind != "parameter"}
        )
        pending = list(seeds)
        while pending:
            source = pending.pop()
            for _, target, kind in self.following.get(source, ()):
                if kind in skipped:
                    continue
                bits, free = marks[source], returnable[source]
                if kind == "stores":
                    free = bits
                elif kind == "argument":
                    free = 0
                elif kind == "returns":
                    bits = free
                if convert := conversions.get(target):
                    bits, free = convert(bits), convert(free)
                if bits & ~marks[target] or free & ~returnable[target]:
                    marks[target] |= bits
                    returnable[target] |= free
                    pending.append(target)
        return {item: bits for item, bits in marks.items() if bits}

    def upstream(
        self, value: Value, skipped: Collection[str] = CHOOSING, within: Callable[[Occurrence], object] = bool
    ) -> Iterator["Trail"]:
        """A trail to each occurrence that a value derives from, nearest first, by way of those `within`."""
        trails = [Trail(item, "", None, False) for item in value]
        seen = {(item, False) for item in value}
        for trail in trails:
            yield trail
            for source, _, kind in self.preceding.get(trail.start, ()) if within(trail.start) else ():
                if kind in skipped or (kind == "argument" and trail.inside_callee):
                    continue
                inside_callee = kind == "returns" or (trail.inside_callee and kind != "stores")
                if (source, inside_callee) not in seen:
                    seen.add((source, inside_callee))
                    trails.append(Trail(source, kind, trail, inside_callee))


def marks_of(marks: Mapping[Occurrence, int], value: Value) -> int:
    return reduce(or_, (marks.get(item, 0) for item in value), 0)


class Trail:
    """A way through the graph: `start`, the kind of edge that leaves it, and the rest."""

    __slots__ = ("inside_callee", "kind", "rest", "start")

    def __init__(self, start: Occurrence, kind: str, rest: "Trail | None", inside_callee: bool) -> None:
        self.start, self.kind, self.rest, self.inside_callee = start, kind, rest, inside_callee

    def __iter__(self) -> Iterator["Trail"]:
        trail: Trail | None = self
        while trail:
            yield trail
            trail = trail.rest


class _Summaries:
    """For the result of each internal call, the arguments that it is made of. The others only select it."""

    def __init__(self, linked: LinkedFlow) -> None:
        self._callees = linked.callees
        self._calls = {output: (call, i) for call in linked.callees for i, output in _outputs(call)}
        self._parameters: dict[tuple[Flow, int | None], Collection[int]] = {}
        self.passed_on = {output: set(self._arguments(*self._calls[output], 0)) for output in self._calls}

    def _arguments(self, call: Call, result: int | None, depth: int) -> Value:
        callee = self._callees[call]
        assert callee.function is not None
        if (callee, result) not in self._parameters:
            self._parameters[callee, result] = range(len(callee.parameters))  # ends recursion
            if depth < _DEEPEST_CALL:
                self._parameters[callee, result] = self._returned_parameters(callee, result, depth + 1)
        passed = self._parameters[callee, result]
        return [
            item for i, value in enumerate(call.passed_to(callee.function)) if i in passed for item in value
        ]

    def _returned_parameters(self, flow: Flow, result: int | None, depth: int) -> set[int]:
        pending = list(chain(*(flow.results if result is None else flow.results[result : result + 1])))
        seen = set(pending)
        for item in pending:
            call = self._calls.get(item)
            sources = self._arguments(*call, depth) if call else flow.inputs.get(item, [])
            pending += [source for source in sources if source not in seen]
            seen.update(sources)
        return {i for i, parameter in enumerate(flow.parameters) if parameter in seen}


def _outputs(call: Call) -> list[tuple[int | None, Occurrence]]:
    return [(None, call.result), *enumerate(call.parts)]
