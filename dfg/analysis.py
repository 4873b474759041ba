"""Joins the flow of single functions into the flow of a contract."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from dfg.flow import function_flow, initial_flow
from dfg.occurrences import Call, Declarations, Edge, Flow
from dfg.parser import parse
from dfg.pointers import stores_through_pointers
from dfg.program import Links, Program
from dfg.scopes import bind
from dfg.syntax import Contract, Function, Unit

Sources = str | Mapping[str, str]
"""One file's text, or a mapping from paths to texts."""


@dataclass(eq=False)
class LinkedFlow:
    """The code that can run from some starting functions.

    Attributes:
        links: The edges through arguments, returns and storage pointers.
        callees: The function that each internal call runs.
    """

    flows: list[Flow]
    links: list[Edge]
    callees: dict[Call, Flow]

    def called_from(self, roots: Iterable[Flow]) -> list[Flow]:
        """`roots`, and every function that they may run."""
        return _reachable(roots, lambda flow: filter(None, map(self.callees.get, flow.calls)))

    @cached_property
    def callers(self) -> dict[Flow, list[tuple[Flow, Call]]]:
        found: dict[Flow, list[tuple[Flow, Call]]] = {flow: [] for flow in self.flows}
        for flow in self.flows:
            for call in flow.calls:
                if call in self.callees:
                    found[self.callees[call]].append((flow, call))
        return found

    def callers_of(self, flows: Iterable[Flow]) -> list[Flow]:
        """`flows`, and every function that may run one of them."""
        return _reachable(flows, lambda flow: (caller for caller, _ in self.callers[flow]))


def _reachable(starts: Iterable[Flow], neighbours: Callable[[Flow], Iterable[Flow]]) -> list[Flow]:
    found = list(starts)
    seen = set(found)
    for flow in found:
        for neighbour in neighbours(flow):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


class Analysis:
    """Parsed and bound sources. Each function's flow is worked out once, when first needed."""

    def __init__(self, sources: Sources, links: Links | None = None) -> None:
        files = {"": sources} if isinstance(sources, str) else sources
        self.program = Program((parse(text, path) for path, text in files.items()), links)
        bind(self.program)
        self._declarations = Declarations()
        self._flows: dict[Function | Contract | Unit, Flow] = {}

    @classmethod
    def of(cls, source: "Sources | Analysis") -> "Analysis":
        return source if isinstance(source, Analysis) else cls(source)

    def flow(self, code: Function | Contract | Unit) -> Flow:
        if code not in self._flows:
            if isinstance(code, Function):
                self._flows[code] = function_flow(code, self._declarations)
            else:
                self._flows[code] = initial_flow(code, self._declarations)
        return self._flows[code]

    def link(self, contract: Contract | None, roots: list[Function]) -> LinkedFlow:
        """Follow internal calls from `roots`, choosing the overrides that run in `contract`."""
        lineage = self.program.lineage(contract) if contract else []
        starts: list[Function | Contract] = [*roots, *lineage]
        linked = LinkedFlow([self.flow(start) for start in starts], [], {})
        seen = set(linked.flows)
        for flow in linked.flows:  # grows as callees are found
            for call in flow.calls:
                function = self._callee(call, flow, lineage)
                if function is None or function.body is None:
                    continue
                callee = linked.callees[call] = self.flow(function)
                linked.links += _call_edges(call, function, callee)
                if callee not in seen:
                    seen.add(callee)
                    linked.flows.append(callee)
        linked.links += stores_through_pointers(linked.flows, linked.links, self._declarations)
        return linked

    def _callee(self, call: Call, caller: Flow, lineage: list[Contract]) -> Function | None:
        function = call.callee.target
        if isinstance(function, Contract):
            return next((item for item in function.functions if item.kind == "constructor"), None)
        if not isinstance(function, Function):
            return None
        if function.contract not in lineage:
            return function if function.contract is None or function.contract.kind == "library" else None
        receiver = call.callee.children[0] if call.callee.kind == "member" else None
        if receiver is None or receiver.text == "this":
            return self.program.implementation(lineage[0], function)
        if receiver.text == "super" and caller.function:
            return self.program.implementation(lineage[0], function, after=caller.function.contract)
        # `Base.f()` names one implementation; `other.f()` runs in another contract.
        return function if isinstance(receiver.target, Contract) or lineage[0].kind == "library" else None


def _call_edges(call: Call, function: Function, callee: Flow) -> list[Edge]:
    pairs = zip(call.passed_to(function), callee.parameters, strict=False)
    edges = [(item, parameter, "argument") for value, parameter in pairs if parameter.name for item in value]
    if not callee.results:
        return edges
    outputs = call.parts or [call.result] * len(callee.results)
    return edges + [
        (item, output, "returns")
        for value, output in zip(callee.results, outputs, strict=False)
        for item in value
    ]
