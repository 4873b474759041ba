"""Self-training with a confidence threshold (eq. 13-18), on sources that may hold several contracts."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from casper.training.bags import Bags
from casper.training.settings import TrainSettings

_MARGIN_SLOPE = 3.0  # a row on an SVM's margin has probability 0.95


@dataclass
class SelfTrainer:
    """A linear classifier. A source scores as its highest-scoring contract, in training as in a scan.

    Attributes:
        pseudo_counts: How many pseudo-labels of each class every round trained on.
    """

    settings: TrainSettings
    pseudo_counts: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        options = {"C": self.settings.strength, "dual": True, "tol": 0.01, "random_state": self.settings.seed}
        is_svm = self.settings.head == "svm"
        self.model = LinearSVC(**options) if is_svm else LogisticRegression(solver="liblinear", **options)
        # These turn a score into log-odds, until a calibration gives better ones.
        self.slope, self.offset = _MARGIN_SLOPE if is_svm else 1.0, 0.0

    def fit(self, labelled: Bags, labels: np.ndarray, weights: np.ndarray) -> "SelfTrainer":
        """Learn from the labels alone (eq. 13)."""
        # With no scores yet, the contract with the most features stands for its source.
        self._solve(labelled.vectors[labelled.highest(np.diff(labelled.vectors.indptr))], labels, weights)
        if labelled.vectors.shape[0] > len(labelled):
            self._solve(labelled.vectors[self._highest(labelled)[0]], labels, weights)
        return self

    def self_train(
        self, labelled: Bags, labels: np.ndarray, weights: np.ndarray, pool: Bags
    ) -> "SelfTrainer":
        """Go on from `fit` until the pseudo-labels stop changing, or for the set rounds.

        Unlike eq. 15-17, pseudo-labels are hard, kept apart from the labels, and drawn anew each round.
        """
        priority = np.random.default_rng(self.settings.seed).permutation(len(pool))
        previous = np.zeros(0, int)
        for _ in range(self.settings.rounds if len(pool) else 0):
            rows, scores = self._highest(pool)
            negatives, positives = confident(
                expit(self.slope * scores + self.offset), self.settings.confidence, priority
            )
            chosen = np.concatenate([negatives, positives])
            if not len(chosen) or np.array_equal(chosen, previous):
                break
            previous = chosen
            self.pseudo_counts.append(len(positives))
            # Eq. 18 on the mean loss of each group, so that a large pool cannot outweigh the labels.
            pseudo_weights = np.full(len(chosen), self.settings.pseudo_weight * weights.sum() / len(chosen))
            self._solve(
                vstack(
                    [labelled.vectors[self._highest(labelled)[0]], pool.vectors[rows[chosen]]], format="csr"
                ),
                np.concatenate([labels, np.repeat([0, 1], len(positives))]),
                np.concatenate([weights, pseudo_weights]),
            )
        return self

    def scores(self, bags: Bags) -> np.ndarray:
        """Each source's score."""
        return self._highest(bags)[1]

    def _highest(self, bags: Bags) -> tuple[np.ndarray, np.ndarray]:
        scores = self.model.decision_function(bags.vectors)
        rows = bags.highest(scores)
        return rows, scores[rows]

    def _solve(self, vectors: csr_array, labels: np.ndarray, weights: np.ndarray) -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model.fit(vectors, labels, sample_weight=weights)


def confident(
    probabilities: np.ndarray, confidence: float, priority: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 14, with as many negatives as positives: nearly all of a real pool is confidently negative."""
    ordered = probabilities[priority]
    negatives, positives = priority[1 - ordered >= confidence], priority[ordered >= confidence]
    count = min(len(negatives), len(positives))
    return negatives[:count], positives[:count]
