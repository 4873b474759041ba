"""Fits a calibrated classifier. Its settings and threshold are chosen on folds inside the training rows."""

import logging
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from casper.detection.classifier import Classifier, FeatureSpace
from casper.detection.description import Description
from casper.detection.features import BLOCK_SHIFT, SHAPE
from casper.detection.result import deciding_contract
from casper.detection.schemes import Schemes
from casper.families.folds import family_folds, training_weights
from casper.metrics import best_threshold
from casper.sources.labels import UNLABELLED, require_both_classes
from casper.training.bags import Bags
from casper.training.examples import Examples
from casper.training.scheme_fitting import fit_schemes
from casper.training.self_training import SelfTrainer
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)

_INNER_FOLDS = 4
_EMBEDDING_WEIGHTS = {"both": (0.2, 0.5), "embedding": (1.0, 3.0), "sparse": (0.0,)}
_WORD_WEIGHTS = (1.0, 4.0)
# With fewer families in a class, inner folds say more about chance than about the model.
FEWEST_FAMILIES = 9


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    schemes: Schemes
    threshold: float
    choices: dict[str, Any]

    def judge(self, examples: Examples, row: int) -> tuple[float, Description | None]:
        """The probability that a scan would give, NaN if not assessed, and the contract that decides."""
        if not (contracts := examples.contracts[row]):
            return np.nan, None
        scores = [self.classifier.probability(item) for item in contracts]
        chosen, assessed = deciding_contract(scores, examples.has_gaps[row], self.threshold)
        return scores[chosen] if assessed else np.nan, contracts[chosen]


class _Mix(NamedTuple):
    """The weights of the embedding and of the first block of n-grams, against 1 for each other block."""

    embedding_weight: float
    word_weight: float

    def factors(self, space: FeatureSpace) -> np.ndarray:
        sparse = np.where(space.features >> BLOCK_SHIFT == SHAPE, self.word_weight, 1)
        return np.append(np.full(len(space.mean), self.embedding_weight), sparse).astype(np.float32)


@dataclass(frozen=True)
class _Trial:
    """One choice of settings, with its model for each inner fold and Platt's fit to their held-out scores."""

    mix: _Mix
    trainers: list[SelfTrainer]
    slope: float
    offset: float = 0.0
    threshold: float = 0.5
    loss: float = 0.0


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
        enough = all(len(np.unique(families[self._labels == label])) >= FEWEST_FAMILIES for label in (0, 1))
        folds = family_folds(self._labels, families, _INNER_FOLDS, settings.seed) if enough else None
        self._held_out = [] if folds is None else [folds == fold for fold in np.unique(folds)]

        sources = [examples.contracts[row] for row in self._rows]
        # Counted once for each family, or the features of a scheme that is often copied would seem common.
        firsts = np.unique(families * 2 + self._labels, return_index=True)[1]
        distinct = [item for first in firsts for item in sources[first]]
        is_dense = settings.features == "embedding"
        self._space = FeatureSpace.fit(distinct, 0) if is_dense else FeatureSpace.fit(distinct)
        bags = Bags.of(self._space, sources)
        word_weights = _WORD_WEIGHTS if settings.inputs.get("names") == "read" and not is_dense else (1.0,)
        mixes = map(_Mix._make, product(_EMBEDDING_WEIGHTS[settings.features], word_weights))
        trials = (self._try(mix, bags.scaled(mix.factors(self._space))) for mix in mixes)
        self._best = min(trials, key=lambda trial: trial.loss)
        self._factors = self._best.mix.factors(self._space)
        self._labelled = bags.scaled(self._factors)
        self._supervised = SelfTrainer(settings).fit(self._labelled, self._labels, self._weights)

    @property
    def has_pool(self) -> bool:
        return len(self._pool_rows) > 0

    def fit(self) -> Fit:
        """With self-training, unless the inner folds show that it makes the held-out loss worse."""
        if self.has_pool and self._settings.rounds:
            if self._settings.self_training == "always" or self._self_trained_trial.loss <= self._best.loss:
                return self.self_trained
            logger.info("Self-training did worse on the inner folds, so the labels alone are used.")
        return self.supervised

    @cached_property
    def supervised(self) -> Fit:
        return self._finish(self._best, self._supervised)

    @cached_property
    def self_trained(self) -> Fit:
        final = self._self_train(self._supervised, np.ones(len(self._rows), bool), self._pool)
        for number, count in enumerate(final.pseudo_counts, 1):
            logger.info("Round %d: %d positive and %d negative pseudo-labels.", number, count, count)
        return self._finish(self._self_trained_trial, final)

    @cached_property
    def _pool(self) -> Bags:
        return Bags.of(self._space, [self._examples.contracts[row] for row in self._pool_rows]).scaled(
            self._factors
        )

    @cached_property
    def _self_trained_trial(self) -> _Trial:
        trainers = []
        for trainer, held_out in zip(self._best.trainers, self._held_out, strict=True):
            unrelated = ~self._examples.relatives(self._rows[held_out])[self._pool_rows]
            trainers.append(self._self_train(trainer, ~held_out, self._pool.take(np.flatnonzero(unrelated))))
        return self._calibrate(self._best.mix, trainers, self._labelled)

    def _finish(self, trial: _Trial, final: SelfTrainer) -> Fit:
        weights = (trial.slope * final.model.coef_[0] * self._factors).astype(np.float32)
        classifier = Classifier(
            self._space, weights, float(trial.slope * final.model.intercept_[0] + trial.offset)
        )
        contracts = (item for row in self._rows for item in self._examples.contracts[row])
        reach = max(classifier.embedding_score(item.embedding) for item in contracts)
        classifier = replace(classifier, reach=max(reach, 0.0))
        choices = {
            **trial.mix._asdict(),
            "calibrated": bool(self._held_out),
            "held_out_loss": round(trial.loss, 5),
            "labelled": len(self._rows),
            "pool": len(self._pool_rows),
            "pseudo_labels_per_class": final.pseudo_counts,
        }
        schemes = fit_schemes(self._examples, self._rows[self._labels == 1], classifier)
        return Fit(classifier, schemes, trial.threshold, choices)

    def _try(self, mix: _Mix, bags: Bags) -> _Trial:
        trainers = [
            SelfTrainer(self._settings).fit(*self._part(bags, ~held_out)) for held_out in self._held_out
        ]
        return self._calibrate(mix, trainers, bags)

    def _part(self, bags: Bags, chosen: np.ndarray) -> tuple[Bags, np.ndarray, np.ndarray]:
        return bags.take(np.flatnonzero(chosen)), self._labels[chosen], self._weights[chosen]

    def _self_train(self, trainer: SelfTrainer, chosen: np.ndarray, pool: Bags) -> SelfTrainer:
        trainer = deepcopy(trainer)
        # Uncalibrated, only rows beyond an SVM's margin would count as confident, and they teach it nothing.
        trainer.slope, trainer.offset = self._best.slope, self._best.offset
        return trainer.self_train(*self._part(self._labelled, chosen), pool)

    def _calibrate(self, mix: _Mix, trainers: list[SelfTrainer], bags: Bags) -> _Trial:
        trial = _Trial(mix, trainers, SelfTrainer(self._settings).slope)
        if not trial.trainers:
            return trial
        scores = np.zeros(len(bags))
        for trainer, held_out in zip(trial.trainers, self._held_out, strict=True):
            scores[held_out] = trainer.scores(bags)[held_out]
        platt = LogisticRegression(C=100).fit(scores[:, None], self._labels, sample_weight=self._weights)
        if platt.coef_.item() > 0:  # a slope below zero would turn the model against its own labels
            trial = replace(trial, slope=platt.coef_.item(), offset=platt.intercept_.item())
        probabilities = expit(trial.slope * scores + trial.offset)
        return replace(
            trial,
            threshold=round(best_threshold(self._labels, probabilities, self._weights), 4),
            loss=log_loss(self._labels, probabilities, sample_weight=self._weights),
        )
