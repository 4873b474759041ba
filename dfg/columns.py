"""Data-flow graphs as a column of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dfg.graph import extract
from dfg.text import SourceError

_NODE_FIELDS = ("name", "kind", "written", "line", "start", "end")
_EDGE_FIELDS = ("source", "target", "kind")


@dataclass(frozen=True)
class ExtractColumn:
    """A function for `datasets.Dataset.map`, batched or not, that puts the graph of `column` in `output`.

    A graph is a list for each field of its nodes and of its edges, such as `node_name` and `edge_source`.
    A source that cannot be read, or has no edge, gets None.
    """

    column: str = "source"
    output: str = "graph"

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        cells = rows[self.column]
        return {self.output: list(map(_graph, cells)) if isinstance(cells, list) else _graph(cells)}


def _graph(source: str | None) -> dict[str, list[Any]] | None:
    try:
        graph = extract(source or "")
    except SourceError:
        return None
    if not graph.edges:  # empty lists have no type, which a table needs
        return None
    columns = {f"node_{name}": [getattr(node, name) for node in graph.nodes] for name in _NODE_FIELDS}
    return columns | {f"edge_{name}": [getattr(edge, name) for edge in graph.edges] for name in _EDGE_FIELDS}
