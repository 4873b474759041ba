"""CASPER's three augmentations of Solidity. Each is a callable of `(source, rng)`, so they compose."""

from collections.abc import Callable
from random import Random

from solidity_aug.rename import RenameVariables
from solidity_aug.split import SplitVariables
from solidity_aug.stub import StubFunctionBodies

__all__ = ["LEVELS", "RenameVariables", "SplitVariables", "StubFunctionBodies", "Transform", "augment"]

Transform = Callable[[str, Random], str]

LEVELS: dict[str, Transform] = {
    "weak": RenameVariables(),
    "medium": StubFunctionBodies(),
    "strong": SplitVariables(),
}


def augment(source: str, level: str, seed: int = 0) -> str:
    """A view of `source` at the level `weak`, `medium` or `strong`. One seed always gives one view.

    Raises:
        ValueError: The level is unknown, or the source is binary or past a limit.
    """
    if level not in LEVELS:
        raise ValueError(f"unknown level {level!r}; choose from {', '.join(LEVELS)}")
    return LEVELS[level](source, Random(seed))
