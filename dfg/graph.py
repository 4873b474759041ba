"""The data-flow graph of whole sources, and its JSON and DOT forms."""

import json
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from dfg.analysis import Analysis, Sources
from dfg.occurrences import Edge, Flow, Occurrence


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


@dataclass(frozen=True, slots=True)
class ParseError:
    """Lines that did not parse. The graph lacks their flow."""

    file: str
    line: int
    end_line: int


@dataclass(frozen=True)
class Graph:
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    errors: list[ParseError]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_dot(self) -> str:
        """Graphviz source, with a box for each function."""
        lines = ["digraph data_flow {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
        places = groupby(self.nodes, lambda node: ".".join(filter(None, (node.contract, node.function))))
        for number, (place, nodes) in enumerate(places):
            lines.append(f"  subgraph cluster_{number} {{ label={_quoted(place)};")
            lines += [f"    {node.id} [label={_quoted(f'{node.name} :{node.line}')}];" for node in nodes]
            lines.append("  }")
        lines += [f"  {edge.source} -> {edge.target} [label={edge.kind}];" for edge in self.edges]
        return "\n".join([*lines, "}"])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def extract(source: Sources) -> Graph:
    """The data-flow graph of one file's text, or of a `{path: text}` mapping.

    Raises:
        SourceError: A file is binary, or past the limit of size or nesting.
    """
    analysis = Analysis(source)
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

    # A struct's field is declared outside every flow, so it is found through its edges.
    functions: dict[Occurrence, str | None] = {end: None for edge in edges for end in edge[:2]}
    functions |= {
        item: flow.function.name if flow.function else None for flow in flows for item in flow.occurrences
    }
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
        [
            ParseError(unit.file.path, unit.file.line(start), unit.file.line(max(start, end - 1)))
            for unit in units
            for start, end in unit.errors
        ],
    )
