"""Fits a calibrated classifier. Its settings and threshold are chosen on folds inside the training rows."""

import logging
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from casper.detection.classifier import Classifier, FeatureSpace
from casper.evaluation.metrics import best_threshold
from casper.evaluation.splits import family_folds, training_weights
from casper.sources.labels import UNLABELLED, require_both_classes
from casper.training.examples import Examples
from casper.training.self_training import Bags, SelfTrainer
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)

_INNER_FOLDS = 3
_STRENGTHS = (30.0, 300.0)
_EMBEDDING_WEIGHTS = (0.25, 0.5, 1.0)
# With fewer families in a class, inner folds say more about chance than about the model.
_FEWEST_FAMILIES = 9


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    threshold: float
    choices: dict[str, Any]


@dataclass(frozen=True)
class _Trial:
    """One choice of settings, with its supervised model for each inner fold."""

    strength: float
    embedding_weight: float
    trainers: list[SelfTrainer]
    loss: float


class Fitter:
    """Searches the settings once on the labels alone. `fit` then trains with or without self-training."""

    def __init__(self, examples: Examples, rows: np.ndarray, settings: TrainSettings) -> None:
        readable = np.array([row for row in rows if examples.contracts[row]], int)
        is_labelled = examples.labels[readable] != UNLABELLED
        self._examples, self._settings = examples, settings
        self._rows, self._pool_rows = readable[is_labelled], readable[~is_labelled]
        self._labels = examples.labels[self._rows]
        require_both_classes(self._labels, "the training rows that can be read")
        families = examples.families[self._rows]
        self._weights = training_weights(families)
        enough = all(len(np.unique(families[self._labels == label])) >= _FEWEST_FAMILIES for label in (0, 1))
        folds = family_folds(self._labels, families, _INNER_FOLDS, settings.seed) if enough else None
        self._held_out = [] if folds is None else [folds == fold for fold in np.unique(folds)]

        space = FeatureSpace.fit([item for row in self._rows for item in examples.contracts[row]])
        trials = [trial for weight in _EMBEDDING_WEIGHTS for trial in self._trials(space, weight)]
        self._best = min(trials, key=lambda trial: trial.loss)
        self._space = replace(space, scale=space.scale * self._best.embedding_weight)
        self._labelled = self._bags(self._space, self._rows)
        self._supervised = self._supervise(
            self._best.strength, self._labelled, np.ones(len(self._rows), bool)
        )

    @property
    def has_pool(self) -> bool:
        return len(self._pool_rows) > 0

    def fit(self, rounds: int) -> Fit:
        pool = self._bags(self._space, self._pool_rows if rounds else self._pool_rows[:0])
        slope, offset, threshold = 1.0, 0.0, 0.5
        if self._held_out:
            trainers = []
            for trainer, held_out in zip(self._best.trainers, self._held_out, strict=True):
                unrelated = ~self._examples.relatives(self._rows[held_out])[self._pool_rows[: len(pool)]]
                trainers.append(
                    self._self_train(trainer, ~held_out, pool.take(np.flatnonzero(unrelated)), rounds)
                )
            slope, offset, probabilities = self._calibrate(trainers, self._labelled)
            threshold = round(best_threshold(self._labels, probabilities, self._weights), 4)
        final = self._self_train(self._supervised, np.ones(len(self._rows), bool), pool, rounds)
        for number, count in enumerate(final.pseudo_counts, 1):
            logger.info("Round %d: %d positive and %d negative pseudo-labels.", number, count, count)
        weights = (slope * final.model.coef_[0]).astype(np.float32)
        classifier = Classifier(self._space, weights, float(slope * final.model.intercept_[0] + offset))
        choices = {
            "strength": self._best.strength,
            "embedding_weight": self._best.embedding_weight,
            "calibrated": bool(self._held_out),
            "labelled": len(self._rows),
            "pool": len(pool),
            "pseudo_labels_per_class": final.pseudo_counts,
        }
        return Fit(classifier, threshold, choices)

    def _trials(self, space: FeatureSpace, embedding_weight: float) -> list[_Trial]:
        bags = self._bags(replace(space, scale=space.scale * embedding_weight), self._rows)
        trials = []
        for strength in _STRENGTHS:
            trainers = [self._supervise(strength, bags, ~held_out) for held_out in self._held_out]
            probabilities = self._calibrate(trainers, bags)[2] if trainers else self._labels
            loss = log_loss(self._labels, probabilities, sample_weight=self._weights)
            trials.append(_Trial(strength, embedding_weight, trainers, loss))
        return trials

    def _part(self, bags: Bags, chosen: np.ndarray) -> tuple[Bags, np.ndarray, np.ndarray]:
        return bags.take(np.flatnonzero(chosen)), self._labels[chosen], self._weights[chosen]

    def _supervise(self, strength: float, bags: Bags, chosen: np.ndarray) -> SelfTrainer:
        return SelfTrainer(strength, self._settings).fit(*self._part(bags, chosen))

    def _self_train(self, trainer: SelfTrainer, chosen: np.ndarray, pool: Bags, rounds: int) -> SelfTrainer:
        return deepcopy(trainer).self_train(*self._part(self._labelled, chosen), pool, rounds)

    def _calibrate(self, trainers: list[SelfTrainer], bags: Bags) -> tuple[float, float, np.ndarray]:
        """Platt's slope and offset for the held-out scores, and the probabilities that they give."""
        scores = np.zeros(len(bags))
        for trainer, held_out in zip(trainers, self._held_out, strict=True):
            scores[held_out] = trainer.scores(bags.take(np.flatnonzero(held_out)))
        platt = LogisticRegression().fit(scores[:, None], self._labels, sample_weight=self._weights)
        # A slope below zero would turn the model against its own labels.
        slope, offset = (
            (platt.coef_.item(), platt.intercept_.item()) if platt.coef_.item() > 0 else (1.0, 0.0)
        )
        return slope, offset, expit(slope * scores + offset)

    def _bags(self, space: FeatureSpace, rows: np.ndarray) -> Bags:
        contracts = [self._examples.contracts[row] for row in rows]
        columns, values = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for places, numbers in (space.vector(item) for found in contracts for item in found):
            columns.append(places.astype(np.int32))
            values.append(numbers.astype(np.float32))
        ends = np.cumsum([len(part) for part in columns], dtype=np.int32)
        vectors = csr_array(
            (np.concatenate(values), np.concatenate(columns), ends), (len(ends) - 1, space.size)
        )
        return Bags(vectors, np.cumsum([0, *map(len, contracts)]))
