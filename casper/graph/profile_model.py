"""The linear model that scores a history. It needs only numpy, so that a scan can use it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ProfileModel:
    """Each sequence has a value for each of `PROFILE_NAMES`.

    Attributes:
        lowest, highest: The range seen in training. Beyond it, a line would grow surer without evidence.
    """

    lowest: Sequence[float]
    highest: Sequence[float]
    weights: Sequence[float]
    bias: float

    def probabilities(self, profiles: np.ndarray) -> np.ndarray:
        return logistic(profiles.clip(self.lowest, self.highest) @ np.asarray(self.weights) + self.bias)


def logistic(scores: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(scores / 2)) / 2
