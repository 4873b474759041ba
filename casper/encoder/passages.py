"""A function as the models see it: its tokens, and its graph nodes placed on them."""

from bisect import bisect_left
from itertools import accumulate, chain, count
from typing import NamedTuple

from casper.encoder.normal_form import normal_form
from casper.encoder.roles import roles_of
from dfg import MoneyFlow, Tracing
from dfg.occurrences import Flow, Occurrence
from dfg.text import SourceText, Token

# Which unit is used tells the chain, and the chain leaks the label.
_CURRENCY_UNITS = {"wei", "gwei", "szabo", "finney", "ether", "trx", "sun"}

_Places = dict[Occurrence, int]


class Passage(NamedTuple):
    """One function. Node i covers `tokens[starts[i]:ends[i]]`; edge j runs `sources[j]` -> `targets[j]`."""

    tokens: list[str]
    starts: list[int]
    ends: list[int]
    roles: list[int]
    sources: list[int]
    targets: list[int]

    def keeping(self, nodes: list[int]) -> "Passage":
        """With only some nodes, and the edges between them."""
        numbers = {node: number for number, node in enumerate(nodes)}
        edges = [edge for edge in zip(self.sources, self.targets, strict=True) if numbers.keys() >= set(edge)]
        return Passage(
            self.tokens,
            *([values[node] for node in nodes] for values in (self.starts, self.ends, self.roles)),
            *([numbers[edge[side]] for edge in edges] for side in (0, 1)),
        )

    def with_nodes(self, nodes: str) -> "Passage":
        """As `InputSettings.nodes` asks."""
        match nodes:
            case "plain":
                return self._replace(roles=[0] * len(self.roles))
            case "none":
                return self.keeping([])
            case "alone":
                spans = [self.tokens[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
                offsets = list(accumulate(map(len, spans), initial=0))
                return self._replace(tokens=list(chain(*spans)), starts=offsets[:-1], ends=offsets[1:])
        return self


def chosen_functions(money: MoneyFlow, functions: str) -> list[Flow]:
    """The functions that touch `money` or its records, or else all of a contract's."""
    return money.money_functions if functions == "money" else money.functions


def passages(tracing: Tracing, functions: str, text: str = "normal") -> list[Passage]:
    """The chosen functions, in their `normal` form or as their `source` has them, or the whole `file`."""
    flows = chosen_functions(tracing.money, functions)
    if functions == "file":
        file = tracing.money.contract.unit.file
        inside = [flow for flow in flows if flow.function and flow.function.file is file]
        return [_passage(tracing, inside, *_as_written(_without_directives(file), inside))]
    if text == "normal":
        return [_passage(tracing, [flow], *_in_normal_form(tracing, flow)) for flow in flows]
    return [
        _passage(tracing, [flow], *_as_written(code.file.tokens(code.start, code.end), [flow]))
        for flow in flows
        if (code := flow.function)
    ]


def _passage(
    tracing: Tracing, flows: list[Flow], tokens: list[str], starts: _Places, ends: _Places
) -> Passage:
    """The nodes are the occurrences with an edge or an origin."""
    edges = [edge for flow in flows for edge in flow.edges]
    connected, origins = set(chain.from_iterable(edges)), tracing.money.origins
    nodes = [item for item in starts if item in connected or item in origins]
    numbers = dict(zip(nodes, count()))
    pairs = sorted(
        {(numbers[one], numbers[other]) for one, other, _ in edges if one in numbers and other in numbers}
    )
    return Passage(
        tokens,
        [starts[item] for item in nodes],
        [ends[item] for item in nodes],
        roles_of(tracing, nodes),
        [source for source, _ in pairs],
        [target for _, target in pairs],
    )


def _in_normal_form(tracing: Tracing, flow: Flow) -> tuple[list[str], _Places, _Places]:
    tokens, places = normal_form(tracing, flow)
    return tokens, places, {item: place + 1 for item, place in places.items()}


def _as_written(tokens: list[Token], flows: list[Flow]) -> tuple[list[str], _Places, _Places]:
    offsets = [token.start for token in tokens]
    words = [_spelling(token, previous) for previous, token in zip(tokens[:1] + tokens, tokens, strict=False)]
    items = [item for flow in flows for item in flow.occurrences]
    starts = {item: bisect_left(offsets, item.start) for item in items}
    return words, starts, {item: bisect_left(offsets, item.end) for item in items}


def _without_directives(file: SourceText) -> list[Token]:
    """A file's tokens, less its pragmas and imports, which leak the label."""
    kept, skipping = [], False
    for token in file.tokens(0, len(file.code)):
        if not (skipping := skipping or token.text in ("pragma", "import")):
            kept.append(token)
        skipping &= token.text != ";"
    return kept


def _spelling(token: Token, previous: Token) -> str:
    """Messages and addresses say nothing of what the code does, and would fill the window."""
    if token.kind == "string":
        return '""'
    if token.kind == "number" and len(token.text) > 18 and token.text[1] in "xX":
        return "0x"
    return "ether" if previous.kind == "number" and token.text in _CURRENCY_UNITS else token.text
