"""The data-flow graph of whole sources."""

from dataclasses import asdict, dataclass
from itertools import starmap
from typing import Any

from dfg.analysis import Analysis, Sources
from dfg.collection import collection_paused
from dfg.occurrences import START, Edge, Flow, Occurrence
from dfg.unknowns import Unknown, find_unknowns


@dataclass(slots=True, unsafe_hash=True)  # not frozen, which would take four times as long to build
class GraphNode:
    """One occurrence of a name. `start` and `end` count bytes, and lines count from 1."""

    id: int
    name: str
    kind: str
    written: bool
    file: str
    line: int
    start: int
    end: int
    contract: str | None
    function: str | None


@dataclass(slots=True, order=True, unsafe_hash=True)
class GraphEdge:
    source: int
    target: int
    kind: str


@dataclass(frozen=True)
class Graph:
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    not_understood: list[Unknown]

    def to_dict(self) -> dict[str, Any]:
        nodes, edges = (list(map(_fields, items)) for items in (self.nodes, self.edges))
        return {"nodes": nodes, "edges": edges, "not_understood": list(map(asdict, self.not_understood))}


def _fields(item: Any) -> dict[str, Any]:
    """As `asdict`, without its slow deep copy."""
    return {name: getattr(item, name) for name in item.__slots__}


@collection_paused()
def extract(source: Sources | Analysis) -> Graph:
    """The data-flow graph of one file's text, or of a `{path: text}` mapping.

    Raises:
        SourceError: A file is binary, or past the limit of size or nesting.
    """
    analysis = Analysis.of(source)
    units = analysis.program.units
    flows: dict[Flow, None] = {}
    edges: set[Edge] = set()
    for unit in units:
        flows[analysis.flow(unit)] = None
        for contract in (None, *unit.contracts):
            owners = analysis.program.lineage(contract) if contract else [unit]
            linked = analysis.link(contract, [function for owner in owners for function in owner.functions])
            flows |= dict.fromkeys(linked.flows)
            edges.update(linked.links)
    edges.update(*(flow.edges for flow in flows))

    functions = {
        item: flow.function.name if flow.function else None for flow in flows for item in flow.occurrences
    }
    # A struct's field is declared outside every flow, so it is found through its edges.
    functions |= dict.fromkeys(
        ({edge[0] for edge in edges} | {edge[1] for edge in edges}).difference(functions)
    )
    by_file: dict[object, list[Occurrence]] = {unit.file: [] for unit in units}
    for item in sorted(functions, key=START):
        by_file[item.file].append(item)
    nodes: list[GraphNode] = []
    numbers: dict[Occurrence, int] = {}
    for unit in units:
        contracts, path, line = unit.contracts[::-1], unit.file.path, unit.file.line
        for item in by_file[unit.file]:
            start = item.start
            while contracts and contracts[-1].end <= start:
                contracts.pop()
            name = contracts[-1].name if contracts and contracts[-1].start <= start else None
            number = numbers[item] = len(nodes)
            nodes.append(
                GraphNode(
                    number,
                    item.name,
                    item.kind,
                    item.written,
                    path,
                    line(start),
                    start,
                    item.end,
                    name,
                    functions[item],
                )
            )
    numbered = sorted([(numbers[source], numbers[target], kind) for source, target, kind in edges])
    return Graph(nodes, list(starmap(GraphEdge, numbered)), find_unknowns(analysis.program, flows))
