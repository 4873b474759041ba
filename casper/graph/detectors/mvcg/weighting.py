"""Tunes the views' weights by Q-learning (section 4.3)."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

_RATE, _DISCOUNT = 0.05, 0.9
_EXPLORATION = 0.2
_MOST_UNITS = 8


class ViewWeights:
    """A state gives each view some units of weight. An action adds one to a view, takes one, or waits."""

    def __init__(self, views: int, seed: int) -> None:
        self._units = np.full(views, _MOST_UNITS // 2)
        self._actions = np.vstack([np.zeros(views, int), np.eye(views, dtype=int), -np.eye(views, dtype=int)])
        self._values = defaultdict[bytes, np.ndarray](lambda: np.zeros(len(self._actions)))
        self._random = np.random.default_rng(seed)

    @property
    def weights(self) -> np.ndarray:
        return self._units / self._units.sum()

    def step(self, score: Callable[[np.ndarray], float]) -> None:
        """Try one action, and learn from the change in `score`. A change for the worse is then taken back."""
        values = self._values[self._units.tobytes()]
        is_exploring = self._random.random() < _EXPLORATION
        action = self._random.choice(np.flatnonzero(is_exploring | (values == values.max())))
        units = (self._units + self._actions[action]).clip(1, _MOST_UNITS)
        reward = score(units / units.sum()) - score(self.weights)
        values[action] += _RATE * (reward + _DISCOUNT * self._values[units.tobytes()].max() - values[action])
        if reward >= 0:
            self._units = units
