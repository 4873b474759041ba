"""Follows values forwards and backwards through a contract's data flow.

What enters a function as an argument never leaves it towards another caller, or `SafeMath.add` would mix
every value with every other. A call takes its value straight from the arguments that its callee passes on.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import copy
from itertools import chain

from dfg.analysis import LinkedFlow
from dfg.occurrences import Call, Edge, Flow, Occurrence, Value

CHOOSING = frozenset({"selects", "decides"})
"""The kinds of edge whose source picks a value and is no part of it."""

Conversions = Mapping[Occurrence, Callable[[int], int]]
"""What happens to the marks that arrive at some occurrences."""
Test = Callable[[Occurrence], object]

_DEEPEST_CALL = 50

Trail = tuple[Occurrence, str, "Trail | None", bool]
"""A way through the graph: its start, the kind of edge that leaves it, the rest, and if it is in a callee."""


class Paths:
    """The edges of linked functions.

    Attributes:
        stored: The declarations of the state and fields that are written somewhere.
    """

    def __init__(self, linked: LinkedFlow) -> None:
        following: dict[Occurrence, list[Edge]] = defaultdict(list)
        preceding: dict[Occurrence, list[Edge]] = defaultdict(list)
        self.following, self.preceding = following, preceding
        self.stored: set[Occurrence] = set()
        passed_on = _Summaries(linked).passed_on
        for edges, summaries in [*((flow.edges, passed_on) for flow in linked.flows), (linked.links, {})]:
            for edge in edges:
                source, target, kind = edge
                if target in summaries and source not in summaries[target] and kind not in CHOOSING:
                    edge = (source, target, "selects")
                elif kind == "stores":
                    self.stored.add(target)
                following[source].append(edge)
                preceding[target].append(edge)

    def with_edges(self, edges: list[Edge]) -> "Paths":
        """A copy with more edges, none of which stores."""
        wider = copy(self)
        for side, name in enumerate(("following", "preceding")) if edges else ():
            added = defaultdict(list)
            for edge in edges:
                added[edge[side]].append(edge)
            known = getattr(self, name)
            setattr(wider, name, known | {end: known.get(end, []) + added[end] for end in added})
        return wider

    def spread(
        self, seeds: Mapping[Occurrence, int], conversions: Conversions, skipped: Collection[str] = CHOOSING
    ) -> dict[Occurrence, int]:
        """The marks, as bits, that reach each occurrence from `seeds`."""
        marks, following = dict(seeds), self.following
        returnable = {item: bits for item, bits in seeds.items() if item.kind != "parameter"}
        pending = list(seeds)
        while pending:
            if (source := pending.pop()) not in following:
                continue
            held, held_free = marks[source], returnable.get(source, 0)
            for _, target, kind in following[source]:
                if kind in skipped:
                    continue
                bits = held_free if kind == "returns" else held
                free = held if kind == "stores" else 0 if kind == "argument" else held_free
                if target in conversions:
                    bits, free = conversions[target](bits), conversions[target](free)
                had, had_free = marks.get(target, 0), returnable.get(target, 0)
                if bits & ~had or free & ~had_free:
                    marks[target], returnable[target] = had | bits, had_free | free
                    pending.append(target)
        return marks

    def trails(
        self, value: Value, skipped: Collection[str] = CHOOSING, within: Test | None = None
    ) -> Iterator[Trail]:
        """A trail to each occurrence that a value derives from, nearest first, by way of those `within`."""
        trails: list[Trail] = [(item, "", None, False) for item in value]
        seen: tuple[set[Occurrence], ...] = (set(value), set())  # outside a callee, and inside one
        for trail in trails:
            yield trail
            start, _, _, was_inside = trail
            for source, _, kind in self.preceding.get(start, ()) if not within or within(start) else ():
                if kind in skipped or (was_inside and kind == "argument"):
                    continue
                is_inside = kind == "returns" or (was_inside and kind != "stores")
                if source not in seen[is_inside]:
                    seen[is_inside].add(source)
                    trails.append((source, kind, trail, is_inside))

    def upstream(
        self, value: Value, skipped: Collection[str] = CHOOSING, within: Test | None = None
    ) -> Value:
        """Where those trails start."""
        return [trail[0] for trail in self.trails(value, skipped, within)]

    def up_to_storage(self, value: Value) -> Iterator[Trail]:
        """The trails that go no further than a stored variable. What lies behind that, many values share."""
        return self.trails(value, within=lambda item: item not in self.stored)


def marks_of(marks: Mapping[Occurrence, int], value: Value) -> int:
    bits = 0
    for item in value:
        bits |= marks.get(item, 0)
    return bits


def is_transient(item: Occurrence) -> bool:
    """For `within`: the search then stops where a value is read from storage."""
    return item.kind not in ("state", "field")


class _Summaries:
    """For the result of each internal call, the arguments that it is made of. The others only select it."""

    def __init__(self, linked: LinkedFlow) -> None:
        self._callees = linked.callees
        self._calls: dict[Occurrence, tuple[Call, int | None]] = {}
        for call in linked.callees:
            self._calls[call.result] = (call, None)
            for position, part in enumerate(call.parts):
                self._calls[part] = (call, position)
        self._parameters: dict[tuple[Flow, int | None], Collection[int]] = {}
        self.passed_on = {output: set(self._arguments(*self._calls[output], 0)) for output in self._calls}

    def _arguments(self, call: Call, result: int | None, depth: int) -> Value:
        callee = self._callees[call]
        if not (callee.function and callee.results and callee.parameters):
            return []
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
