"""The transforms by the paper's names, and ways to combine and apply them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from dfg.text import encode
from solidity_aug.rename import RenameVariables
from solidity_aug.split import SplitVariables
from solidity_aug.stub import StubFunctionBodies

Transform = Callable[[str, Random], str]

LEVELS: dict[str, Transform] = {
    "weak": RenameVariables(),
    "medium": StubFunctionBodies(),
    "strong": SplitVariables(),
}


def augment(source: str, level: str | Transform, seed: int = 0) -> str:
    """A view of `source` at the level `weak`, `medium` or `strong`. One seed always gives one view.

    Raises:
        ValueError: The level is unknown, or the source is binary or past a limit.
    """
    return _transform(level)(source, Random(seed))


class Compose:
    """Applies levels or transforms in turn, and is a transform itself."""

    def __init__(self, *levels: str | Transform) -> None:
        self._transforms = [_transform(level) for level in levels]

    def __call__(self, source: str, rng: Random) -> str:
        for transform in self._transforms:
            source = transform(source, rng)
        return source


@dataclass(frozen=True)
class AugmentColumn:
    """A function for `datasets.Dataset.map`, batched or not, that puts a view of `column` in `output`.

    A view depends on the seed and its source, and not on the row's place, batch or process.
    """

    level: str | Transform
    seed: int = 0
    column: str = "source"
    output: str = "view"

    def __post_init__(self) -> None:
        _transform(self.level)

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        cells = rows[self.column]
        return {self.output: list(map(self._view, cells)) if isinstance(cells, list) else self._view(cells)}

    def _view(self, source: str | None) -> str | None:
        return source and _transform(self.level)(source, Random(b"%d:%s" % (self.seed, encode(source))))


def _transform(level: str | Transform) -> Transform:
    if callable(level):
        return level
    if level not in LEVELS:
        raise ValueError(f"unknown level {level!r}; choose from {', '.join(LEVELS)}")
    return LEVELS[level]
