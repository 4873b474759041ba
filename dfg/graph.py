"""The data-flow graph of whole sources."""

from dataclasses import asdict, dataclass
from typing import Any

from dfg.analysis import Analysis, Sources
from dfg.occurrences import Edge, Flow, Occurrence
from dfg.unknowns import Unknown, find_unknowns


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True, order=True)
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
        return asdict(self)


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
    edges.update(edge for flow in flows for edge in flow.edges)

    functions = {
        item: flow.function.name if flow.function else None for flow in flows for item in flow.occurrences
    }
    # A struct's field is declared outside every flow, so it is found through its edges.
    functions |= {end: None for edge in edges for end in edge[:2] if end not in functions}
    by_file: dict[object, list[Occurrence]] = {unit.file: [] for unit in units}
    for item in sorted(functions, key=lambda item: item.start):
        by_file[item.file].append(item)
    nodes: dict[Occurrence, GraphNode] = {}
    for unit in units:
        contracts = unit.contracts[::-1]
        for item in by_file[unit.file]:
            while contracts and contracts[-1].end <= item.start:
                contracts.pop()
            name = contracts[-1].name if contracts and contracts[-1].start <= item.start else None
            place = (unit.file.path, item.line, item.start, item.end, name, functions[item])
            nodes[item] = GraphNode(len(nodes), item.name, item.kind, item.written, *place)
    return Graph(
        list(nodes.values()),
        sorted(GraphEdge(nodes[source].id, nodes[target].id, kind) for source, target, kind in edges),
        find_unknowns(analysis.program, flows),
    )
