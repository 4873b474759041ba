"""CASPER's three augmentations of Solidity. Each is a callable of `(source, rng)`."""

from solidity_aug.levels import LEVELS, AugmentColumn, Compose, Transform, augment
from solidity_aug.rename import RenameVariables
from solidity_aug.split import SplitVariables
from solidity_aug.stub import StubFunctionBodies

__all__ = [
    "LEVELS",
    "AugmentColumn",
    "Compose",
    "RenameVariables",
    "SplitVariables",
    "StubFunctionBodies",
    "Transform",
    "augment",
]
