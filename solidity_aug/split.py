"""The strong augmentation."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from dfg.collection import collection_paused
from dfg.syntax import EMPTY, Function, Node, Variable
from solidity_aug.edits import Edit, apply
from solidity_aug.outline import Outline, rename_use
from solidity_aug.stack import free_slots, is_plain_value

# solc refuses a documentation comment above a local variable.
_DOC_COMMENT = re.compile(rb"///|/\*\*")


class _Life(NamedTuple):
    """A variable, and the statements that follow its declaration in its block."""

    variable: Variable
    statements: tuple[Node, ...]


@dataclass(frozen=True)
class SplitVariables:
    """Replaces one variable in each function by k suffixed ones, without changing behaviour (eq. 3-4).

    Each part takes the value over from the one before, at a random statement of the variable's life.
    A function with no suitable local has a parameter split, or else an intermediate value.

    Attributes:
        parts: The least and greatest k. A function with few free stack slots gets fewer.
    """

    parts: tuple[int, int] = (2, 5)

    def __post_init__(self) -> None:
        if not 2 <= self.parts[0] <= self.parts[1]:
            raise ValueError(f"parts must be a range that starts at 2 or more, not {self.parts}")

    @collection_paused()
    def __call__(self, source: str, rng: Random) -> str:
        outline = Outline(source)
        edits = []
        for function in outline.functions:
            count = min(rng.randint(*self.parts), free_slots(function))
            if count < 2 or function.body is None or function.kind == "modifier":
                continue
            parameters = [_Life(parameter, function.body.children) for parameter in function.parameters]
            lives = _splittable(list(_locals(function.body)), outline) or _splittable(parameters, outline)
            if lives:
                edits += _split_life(rng.choice(lives), count, function, outline, rng)
            elif values := list(_intermediates(function, function.body, outline)):
                edits += _split_value(*rng.choice(values), count, outline)
        return apply(outline.file, edits)


def _blocks(body: Node) -> Iterator[Node]:
    pending = [body]
    while pending:
        node = pending.pop()
        if node.kind == "block":
            yield node
        if node.kind in ("block", "if", "for", "do", "try", "clause"):
            pending += node.children


def _locals(body: Node) -> Iterator[_Life]:
    for block in _blocks(body):
        for position, statement in enumerate(block.children):
            # Without an initial value, a 0.4 local in a loop keeps its value from the last round.
            if statement.kind == "declare" and statement.children[1] is not EMPTY:
                if isinstance(variable := statement.children[0].target, Variable):
                    yield _Life(variable, block.children[position + 1 :])


def _splittable(lives: list[_Life], outline: Outline) -> list[_Life]:
    def is_splittable(variable: Variable, statements: tuple[Node, ...]) -> bool:
        uses = outline.uses[variable]
        if not (uses and statements and is_plain_value(variable)) or variable.name in outline.pinned:
            return False
        return all(statements[0].start <= use.start < statements[-1].end for use in uses)

    return [life for life in lives if is_splittable(*life)]


def _suffixed(stem: str, count: int, outline: Outline) -> list[str]:
    while not outline.taken.isdisjoint(names := [f"{stem}_{number}" for number in range(1, count + 1)]):
        stem += "_"
    return names


def _handovers(names: list[str], type_: Node, outline: Outline) -> list[str]:
    written = outline.file.quote(type_.start, type_.end)
    return [f" {written} {name} = {previous};" for previous, name in itertools.pairwise(names)]


def _split_life(life: _Life, count: int, function: Function, outline: Outline, rng: Random) -> list[Edit]:
    variable, statements = life
    uses = outline.uses[variable]
    names = _suffixed(variable.name, count, outline)
    last_use = max(use.start for use in uses)
    starts = rng.choices([part.start for part in statements if part.start <= last_use], k=count - 1)
    cuts = sorted(map(outline.before_comments, starts))
    edits = outline.rename_declaration(variable, names[0], function)
    edits += [
        Edit(cut, cut, text)
        for cut, text in zip(cuts, _handovers(names, variable.type, outline), strict=True)
    ]
    return edits + [rename_use(use, names[bisect_right(cuts, use.start)]) for use in uses]


def _intermediates(function: Function, body: Node, outline: Outline) -> Iterator[tuple[Node, Node, Variable]]:
    """Each statement that returns or assigns one value: the statement, the value, and where it goes."""
    for statement in (statement for block in _blocks(body) for statement in block.children):
        holder, value = None, EMPTY
        if statement.kind == "return" and len(function.results) == 1:
            holder, value = function.results[0], statement.children[0]
        elif statement.kind == "expression" and statement.children[0].kind == "assign":
            target, value = statement.children[0].children
            if statement.children[0].text in ("=", "+=", "-=") and isinstance(target.target, Variable):
                holder = target.target
        if holder and value is not EMPTY and is_plain_value(holder):
            if not _DOC_COMMENT.search(
                outline.file.data, outline.before_comments(statement.start), statement.start
            ):
                yield statement, value, holder


def _split_value(statement: Node, value: Node, holder: Variable, count: int, outline: Outline) -> list[Edit]:
    names = _suffixed(holder.name or "result", count, outline)
    quote = outline.file.quote
    first = f"{quote(holder.type.start, holder.type.end)} {names[0]} = "
    rest = "".join(_handovers(names, holder.type, outline))
    lead = outline.file.code[statement.start : value.start].decode(errors="replace").strip()
    return [
        Edit(statement.start, value.start, first),
        Edit(value.end, value.end, f";{rest} {lead} {names[-1]}"),
    ]
