"""Draws the data flow and the value flow as Graphviz source."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from dfg.graph import Graph
from dfg.payments import Payment, ValueFlow
from dfg.steps import Step

_ROLE_COLOURS = {"deposit": "#c8e6c9", "record": "#fff3b0", "compute": "#f5f5f5", "payout": "#ffcdd2"}
_KIND_COLOURS = {"state": "#fff3b0", "field": "#fff3b0", "builtin": "#c8e6c9", "call": "#d6e6fb"}
_EDGE_STYLES = {
    "comesFrom": 'color="#9e9e9e"',
    "computedFrom": 'color="#212121"',
    "selects": 'color="#9e9e9e", style=dotted',
    "decides": 'color="#9e9e9e", style=dashed',
    "stores": 'color="#e08a00", dir=back',
    "argument": 'color="#1565c0"',
    "returns": 'color="#1565c0", style=dashed',
}
_KEY = (
    "black: computed from    grey: comes from    dotted: selects    orange: stores    blue: argument, return"
)
_WIDTH, _MOST_LINES = 48, 4


def to_dot(graph: Graph, value_flows: Iterable[ValueFlow] = ()) -> str:
    """One picture: each contract's value flow, the data flow by function, and what was not understood."""
    lines = ["digraph flow {", 'rankdir=LR; nodesep=0.15; ranksep=0.4; fontname="Helvetica"; labeljust=l;']
    lines += ['node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica", fontsize=11];']
    lines += ['edge [fontname="Helvetica", fontsize=10, arrowsize=0.7];']
    if graph.not_understood:
        notes = [f"{item.file}:{item.line}: {item.reason}" for item in graph.not_understood]
        lines.append(f"not_understood [shape=note, style=solid, label={_label('Not understood', *notes)}];")
    if graph.nodes:
        lines += _data_flow(graph)
    for number, flow in enumerate(value_flows):
        if flow.deposits or flow.payments:
            lines += _value_flow(flow, f"value{number}")
    return "\n".join([*lines, "}"])


def _data_flow(graph: Graph) -> Iterator[str]:
    yield f"subgraph cluster_data {{ label={_label('Data flow', _KEY)};"
    connected = {end for edge in graph.edges for end in (edge.source, edge.target)}
    shown = (node for node in graph.nodes if node.id in connected)
    places = groupby(shown, lambda node: ".".join(filter(None, (node.contract, node.function))))
    for number, (place, nodes) in enumerate(places):
        yield f'subgraph cluster_data{number} {{ label={_label(place)}; color="#bdbdbd";'
        for node in nodes:
            style = f'fillcolor="{_KIND_COLOURS.get(node.kind, "white")}", penwidth={1 + node.written}'
            yield f"{node.id} [label={_label(f'{node.name[:_WIDTH]} :{node.line}')}, height=0.25, {style}];"
        yield "}"
    for edge in graph.edges:
        # Stores are laid out as if they ran the other way, which keeps declarations on the left.
        tail, head = (edge.target, edge.source) if edge.kind == "stores" else (edge.source, edge.target)
        yield f"{tail} -> {head} [{_EDGE_STYLES[edge.kind]}];"
    yield "}"


def _value_flow(flow: ValueFlow, prefix: str) -> Iterator[str]:
    yield f"subgraph cluster_{prefix} {{ label={_label(f'Value flow of {flow.contract}')};"
    steps = [step for payment in flow.payments for step in payment.path]
    # A function that reads its deposit many times is shown taking it once.
    taking = {step.function for step in steps if step.role == "deposit"}
    others = {
        item.step.function: item.step for item in reversed(flow.deposits) if item.step.function not in taking
    }
    names = {
        step: f"{prefix}_{number}" for number, step in enumerate(dict.fromkeys([*steps, *others.values()]))
    }
    for step, name in names.items():
        yield f'{name} [label={_step_label(step)}, fillcolor="{_ROLE_COLOURS[step.role]}"];'
    arrows = (f"{names[a]} -> {names[b]};" for payment in flow.payments for a, b in pairwise(payment.path))
    yield from dict.fromkeys(arrows)
    for number, payment in enumerate(flow.payments):
        yield f"{prefix}_to{number} [label={_facts_label(payment)}, style=solid];"
        yield f"{names[payment.path[-1]]} -> {prefix}_to{number} [penwidth=2];"
    yield "}"


def _step_label(step: Step) -> str:
    code = textwrap.wrap(" ".join(step.text.split()), _WIDTH, max_lines=_MOST_LINES)
    return _label(f"{step.role.upper()} in {step.function}, line {step.line}", *code)


def _facts_label(payment: Payment) -> str:
    facts = [
        f"{payment.asset} to: {', '.join(payment.receivers)}",
        f"from: {', '.join(payment.amount) or 'a fixed or outside figure'}",
        f"set off by: {payment.trigger}",
    ]
    return _label(
        *(
            line
            for fact in facts
            for line in textwrap.wrap(fact.replace("others_", "others' ").replace("_", " "), _WIDTH)
        )
    )


def _label(*lines: str) -> str:
    """Left-aligned lines, in which source text stays text."""
    printable = ("".join(char if char.isprintable() else "?" for char in line) for line in lines)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in printable)
    return '"' + "".join(f"{line}\\l" for line in escaped) + '"'
