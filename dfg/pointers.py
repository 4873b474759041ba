"""Finds the state that a write through a storage pointer changes.

A pointer to a struct needs no search, because each field is one variable across all instances.
"""

from collections import defaultdict
from collections.abc import Iterator

from dfg.occurrences import Declarations, Edge, Flow, Occurrence
from dfg.syntax import Variable

_COPIES = ("comesFrom", "computedFrom", "argument", "returns")


def stores_through_pointers(flows: list[Flow], links: list[Edge], declarations: Declarations) -> list[Edge]:
    """A `stores` edge from each write to a part of a pointed-at array or mapping, to what it may point at."""
    # Only a write to a part reads the pointer's earlier value; any other points it somewhere else.
    writes = {
        target: None
        for flow in flows
        if flow.function
        and any(map(_is_pointer, flow.function.parameters + flow.function.results + flow.function.locals))
        for _, target, kind in flow.edges
        if kind == "comesFrom" and target.written and _is_pointer(target.variable)
    }
    if not writes:
        return []
    sources = defaultdict(list)
    for edges in (links, *(flow.edges for flow in flows)):
        for source, target, kind in edges:
            # What is written through a pointer is not what it points at.
            if kind in _COPIES and (kind == "comesFrom" or target not in writes):
                sources[target].append(source)
    return [
        (write, declarations[variable], "stores")
        for write in writes
        for variable in dict.fromkeys(_pointed_at(write, sources))
    ]


def _pointed_at(pointer: Occurrence, sources: dict[Occurrence, list[Occurrence]]) -> Iterator[Variable]:
    pending, seen = [pointer], {pointer}
    for item in pending:
        for source in sources.get(item, ()):
            variable = source.variable
            if variable and variable.shared and _is_container(variable):
                yield variable
            elif source not in seen and (source.kind == "call" or _is_pointer(variable)):
                seen.add(source)
                pending.append(source)


def _is_container(variable: Variable) -> bool:
    return variable.type.kind in ("array_type", "mapping_type") or variable.type.text in ("bytes", "string")


def _is_pointer(variable: Variable | None) -> bool:
    if variable is None or variable.shared or not _is_container(variable):
        return False
    # Before 0.5 a local with no location is a pointer, and so is any mapping.
    by_default = variable.kind == "local" or variable.type.kind == "mapping_type"
    return "storage" in variable.keywords or (by_default and not variable.keywords & {"memory", "calldata"})
