"""GraphCodeBERT's input and graph-guided mask, in numpy, for both training and scanning."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from casper.encoder.passages import Passage
from casper.encoder.roles import ROLE_BITS
from casper.encoder.settings import MOST_PIECES, PIECES_PER_TOKEN, InputSettings

SPECIAL_TOKENS = ("<s>", "<pad>", "</s>", "<unk>", "<mask>")
START, PAD, END, NODE = range(4)  # RoBERTa's ids; a node's slot holds `<unk>`
NODE_POSITION, PAD_POSITION, FIRST_POSITION = range(3)

WindowKey = tuple[tuple[int, ...], ...]


class Window(NamedTuple):
    """A passage or a part of one. Node `i` covers `ids[starts[i]:ends[i]]`; `ids` has `<s>` and `</s>`."""

    ids: list[int]
    starts: list[int]
    ends: list[int]
    roles: list[int]
    sources: list[int]
    targets: list[int]

    @property
    def slots(self) -> int:
        return len(self.ids) + len(self.roles)

    @property
    def key(self) -> WindowKey:
        return tuple(map(tuple, self))


class Batch(NamedTuple):
    """B windows padded to L slots. `mask[b, q, k]` is true where slot q may read slot k."""

    input_ids: np.ndarray  # (B, L)
    position_ids: np.ndarray  # (B, L)
    roles: np.ndarray  # (B, L, ROLE_BITS)
    mask: np.ndarray  # (B, L, L)


class WindowBuilder:
    """Cuts passages into windows. By default, what does not fit in one starts another."""

    def __init__(self, tokenizer: Tokenizer, settings: InputSettings) -> None:
        self.tokenizer = tokenizer
        self.settings = settings
        tokenizer.encode_special_tokens = True  # `</s>` in the code is only text
        self._pieces = lru_cache(maxsize=100_000)(self._encode)

    def __reduce__(self) -> tuple[type, tuple[Tokenizer, InputSettings]]:
        return WindowBuilder, (self.tokenizer, self.settings)  # workers start with an empty cache

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids[:PIECES_PER_TOKEN]

    def windows(self, passages: Sequence[Passage]) -> list[Window]:
        cut = self._truncate if self.settings.node_slots else self._cut
        return [window for passage in passages for window in cut(passage.with_nodes(self.settings.nodes))]

    def _pieces_of(self, tokens: list[str]) -> list[list[int]]:
        return [self._pieces(f" {token}" if number else token) for number, token in enumerate(tokens)]

    def _truncate(self, passage: Passage) -> list[Window]:
        length = self.settings.window_length
        room = min(MOST_PIECES, length - 3 - min(len(passage.roles), self.settings.node_slots))
        pieces = self._pieces_of(passage.tokens[:room])
        ids = [START, *[piece for part in pieces for piece in part][:room], END]
        offsets = list(accumulate(map(len, pieces), initial=1))
        whole = bisect_right(offsets, len(ids) - 1) - 1  # the tokens that kept all their pieces
        nodes = [node for node, end in enumerate(passage.ends) if passage.starts[node] < end <= whole]
        kept = passage.keeping(nodes[: length - len(ids)])
        starts, ends = ([offsets[place] for place in places] for places in (kept.starts, kept.ends))
        return [Window(ids, starts, ends, *kept[3:])]

    def _cut(self, passage: Passage) -> list[Window]:
        pieces = self._pieces_of(passage.tokens)
        costs = [len(ids) for ids in pieces]
        offsets = [0, *accumulate(costs)]
        for start in passage.starts:
            costs[start] += 1
        spent = [0, *accumulate(costs)]
        cuts = [0]
        while cuts[-1] < len(pieces):
            cuts.append(bisect_right(spent, spent[cuts[-1]] + self.settings.window_length - 2) - 1)
        windows = [
            Window([START, *(piece for ids in pieces[first:last] for piece in ids), END], [], [], [], [], [])
            for first, last in pairwise(cuts)
        ]
        placed = {}
        for node, (start, end, role) in enumerate(
            zip(passage.starts, passage.ends, passage.roles, strict=True)
        ):
            part = bisect_right(cuts, start) - 1
            if start < end <= cuts[part + 1]:  # a node whose tokens were cut apart is dropped
                window, shift = windows[part], offsets[cuts[part]] - 1
                placed[node] = (window, len(window.roles))
                window.starts.append(offsets[start] - shift)
                window.ends.append(offsets[end] - shift)
                window.roles.append(role)
        for source, target in zip(passage.sources, passage.targets, strict=True):
            if source in placed and target in placed and (window := placed[source][0]) is placed[target][0]:
                window.sources.append(placed[source][1])
                window.targets.append(placed[target][1])
        return windows


def collate(windows: Sequence[Window]) -> Batch:
    shape = (len(windows), max(window.slots for window in windows))
    slots = np.arange(shape[1])
    input_ids = np.full(shape, PAD, np.int64)
    position_ids = np.full(shape, PAD_POSITION, np.int64)
    roles = np.zeros(shape, np.int64)
    mask = np.zeros((*shape, shape[1]), bool)
    for row, window in enumerate(windows):
        code, used = len(window.ids), window.slots
        input_ids[row, :code], input_ids[row, code:used] = window.ids, NODE
        position_ids[row, :code], position_ids[row, code:used] = slots[:code] + FIRST_POSITION, NODE_POSITION
        roles[row, code:used] = window.roles
        reads = mask[row]
        reads[:code, :code] = reads[0, :used] = reads[code - 1, :used] = True
        own = (np.array(window.starts)[:, None] <= slots[:code]) & (
            slots[:code] < np.array(window.ends)[:, None]
        )
        reads[code:used, :code] = own
        reads[:code, code:used] |= own.T
        reads[code:, code:][window.targets, window.sources] = True
        reads[slots[used:], slots[used:]] = True  # an empty row would average over every slot
    bits = (roles[..., None] >> np.arange(ROLE_BITS)) & 1
    return Batch(input_ids, position_ids, bits.astype(np.float32), mask)


def group_by_length(lengths: Sequence[int] | np.ndarray, slots: int) -> Iterator[list[int]]:
    """Positions in `lengths`, shortest first, in groups that take at most `slots` once padded."""
    group: list[int] = []
    for position in np.argsort(lengths, kind="stable").tolist():
        if group and (len(group) + 1) * lengths[position] > slots:
            yield group
            group = []
        group.append(position)
    if group:
        yield group
