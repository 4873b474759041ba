"""A function as the models see it: its tokens, and its graph nodes placed on them."""

from bisect import bisect_left
from typing import NamedTuple

from dfg import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin
from dfg.text import Token

# A node's role is its `Origin` bits and these.
SHARED, WRITTEN, PAYING = (max(Origin).value << shift for shift in (1, 2, 3))
ROLE_BITS = PAYING.bit_length()

# Which unit is used tells the chain, and the chain leaks the label.
_CURRENCY_UNITS = {"wei", "gwei", "szabo", "finney", "ether", "trx", "sun"}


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


def passages(money: MoneyFlow, functions: str) -> list[Passage]:
    return [_passage(money, flow) for flow in chosen_functions(money, functions)]


def graph_nodes(money: MoneyFlow, flow: Flow) -> list[Occurrence]:
    """The occurrences that become a passage's nodes: those with an edge or an origin."""
    connected = {end for edge in flow.edges for end in edge[:2]}
    return [item for item in flow.occurrences if item in connected or item in money.origins]


def _passage(money: MoneyFlow, flow: Flow) -> Passage:
    assert flow.function is not None
    tokens = flow.function.file.tokens(flow.function.start, flow.function.end)
    offsets = [token.start for token in tokens]
    nodes = graph_nodes(money, flow)
    numbers = {item: number for number, item in enumerate(nodes)}
    edges = [
        (numbers[source], numbers[target])
        for source, target, _ in flow.edges
        if source in numbers and target in numbers
    ]
    return Passage(
        [_spelling(token, previous) for previous, token in zip(tokens[:1] + tokens, tokens, strict=False)],
        [bisect_left(offsets, item.start) for item in nodes],
        [bisect_left(offsets, item.end) for item in nodes],
        [_role(money, item) for item in nodes],
        [source for source, _ in edges],
        [target for _, target in edges],
    )


def _role(money: MoneyFlow, item: Occurrence) -> int:
    shared = item.variable is not None and item.variable.shared
    return (
        money.origins.get(item, 0)
        | SHARED * shared
        | WRITTEN * item.written
        | PAYING * (item in money.paying)
    )


def _spelling(token: Token, previous: Token) -> str:
    """Messages and addresses say nothing of what the code does, and would fill the window."""
    if token.kind == "string":
        return '""'
    if token.kind == "number" and len(token.text) > 18 and token.text[1] in "xX":
        return "0x"
    return "ether" if previous.kind == "number" and token.text in _CURRENCY_UNITS else token.text
