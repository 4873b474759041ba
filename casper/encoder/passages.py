"""A function as the models see it: its tokens, and its graph nodes placed on them."""

from bisect import bisect_left
from typing import NamedTuple

from casper.encoder.normal_form import normal_form
from casper.encoder.roles import roles_in
from dfg import MoneyFlow, Tracing
from dfg.occurrences import Flow, Occurrence
from dfg.text import Token

# Which unit is used tells the chain, and the chain leaks the label.
_CURRENCY_UNITS = {"wei", "gwei", "szabo", "finney", "ether", "trx", "sun"}

_Spans = dict[Occurrence, tuple[int, int]]


class Passage(NamedTuple):
    """One function. Node i covers `tokens[starts[i]:ends[i]]`; edge j runs `sources[j]` -> `targets[j]`."""

    tokens: list[str]
    starts: list[int]
    ends: list[int]
    roles: list[int]
    sources: list[int]
    targets: list[int]


def chosen_functions(money: MoneyFlow, functions: str) -> list[Flow]:
    """`all` of a contract's functions, or those that touch `money` or its records."""
    return money.functions if functions == "all" else money.money_functions


def passages(tracing: Tracing, functions: str, text: str = "normal") -> list[Passage]:
    """The chosen functions, in their `normal` form or as their `source` has them."""
    write = _in_normal_form if text == "normal" else _as_written
    return [
        _passage(tracing, flow, *write(tracing, flow)) for flow in chosen_functions(tracing.money, functions)
    ]


def _passage(tracing: Tracing, flow: Flow, tokens: list[str], spans: _Spans) -> Passage:
    """The nodes are the occurrences with an edge or an origin."""
    connected = {end for edge in flow.edges for end in edge[:2]}
    nodes = [item for item in spans if item in connected or item in tracing.money.origins]
    numbers = {item: number for number, item in enumerate(nodes)}
    edges = sorted(
        {
            (numbers[source], numbers[target])
            for source, target, _ in flow.edges
            if source in numbers and target in numbers
        }
    )
    roles = roles_in(tracing, flow)
    return Passage(
        tokens,
        [spans[item][0] for item in nodes],
        [spans[item][1] for item in nodes],
        [roles[item] for item in nodes],
        [source for source, _ in edges],
        [target for _, target in edges],
    )


def _in_normal_form(tracing: Tracing, flow: Flow) -> tuple[list[str], _Spans]:
    tokens, places = normal_form(tracing, flow)
    return tokens, {item: (place, place + 1) for item, place in places.items()}


def _as_written(tracing: Tracing, flow: Flow) -> tuple[list[str], _Spans]:
    assert flow.function is not None
    tokens = flow.function.file.tokens(flow.function.start, flow.function.end)
    offsets = [token.start for token in tokens]
    return (
        [_spelling(token, previous) for previous, token in zip(tokens[:1] + tokens, tokens, strict=False)],
        {
            item: (bisect_left(offsets, item.start), bisect_left(offsets, item.end))
            for item in flow.occurrences
        },
    )


def _spelling(token: Token, previous: Token) -> str:
    """Messages and addresses say nothing of what the code does, and would fill the window."""
    if token.kind == "string":
        return '""'
    if token.kind == "number" and len(token.text) > 18 and token.text[1] in "xX":
        return "0x"
    return "ether" if previous.kind == "number" and token.text in _CURRENCY_UNITS else token.text
