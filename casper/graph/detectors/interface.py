"""What every detector is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import log_loss

from casper.errors import InputError
from casper.families.folds import family_folds
from casper.graph.detectors.inputs import Inputs
from casper.sources.labels import UNLABELLED

_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Training:
    """The labels that a detector may learn from. Every other row, and so every test row, is `UNLABELLED`."""

    labels: np.ndarray
    families: np.ndarray
    seed: int = 0

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.labels != UNLABELLED)

    def without(self, rows: np.ndarray) -> "Training":
        labels = self.labels.copy()
        labels[rows] = UNLABELLED
        return Training(labels, self.families, self.seed)

    def validation_folds(self) -> list[np.ndarray]:
        """Parts of the training rows that split no family."""
        rows = self.rows
        folds = family_folds(self.labels[rows], self.families[rows], _INNER_FOLDS, self.seed)
        if folds is None:
            raise InputError("a training set has too few families of each class to validate on; label more")
        return [rows[folds == fold] for fold in np.unique(folds)]


Scorer = Callable[[Training], np.ndarray]
"""Learns afresh, and gives every row's probability of being a Ponzi."""

Detector = Callable[[Inputs], Scorer]
"""Does the work that needs no label, once for all folds."""


def held_out_scores(scorer: Scorer, training: Training, folds: Sequence[np.ndarray]) -> np.ndarray:
    """Each row's probability from a model that lacked its fold's labels, or NaN for a row in no fold."""
    scores = np.full(len(training.labels), np.nan)
    for rows in folds:
        scores[rows] = scorer(training.without(rows))[rows]
    return scores


def mean_of(*detectors: Detector) -> Detector:
    def prepare(inputs: Inputs) -> Scorer:
        scorers = [detector(inputs) for detector in detectors]
        return lambda training: np.mean([scorer(training) for scorer in scorers], axis=0)

    return prepare


def best_of(candidates: Sequence[Scorer]) -> Scorer:
    """Each time it learns, it takes the candidate with the lowest loss on folds inside the training rows."""

    def score(training: Training) -> np.ndarray:
        rows, folds = training.rows, training.validation_folds()
        losses = [
            log_loss(training.labels[rows], held_out_scores(candidate, training, folds)[rows])
            for candidate in candidates
        ]
        return candidates[losses.index(min(losses))](training)

    return score if len(candidates) > 1 else candidates[0]
