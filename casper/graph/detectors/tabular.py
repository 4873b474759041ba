"""Classifiers on one vector for each contract: its account features, or its embedding."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from xgboost import XGBClassifier

from casper.graph.detectors.embeddings import Embedding, embedded_rows
from casper.graph.detectors.inputs import Inputs, manual_features
from casper.graph.detectors.interface import Detector, Scorer, Training, best_of
from casper.graph.profile_model import logistic

# On a few hundred rows, threads cost more than they save.
CLASSIFIERS: dict[str, Callable[[int], Any]] = {
    "svm": lambda seed: SVC(),
    "rf": lambda seed: RandomForestClassifier(random_state=seed),
    "lightgbm": lambda seed: LGBMClassifier(min_child_samples=5, random_state=seed, n_jobs=1, verbose=-1),
    "xgboost": lambda seed: XGBClassifier(random_state=seed, n_jobs=1),
}


def on_features(classifier: str) -> Detector:
    return lambda inputs: classify(classifier, manual_features(inputs)[inputs.targets])


def on_embedding(classifier: str, choices: Sequence[Embedding]) -> Detector:
    def prepare(inputs: Inputs) -> Scorer:
        return best_of([classify(classifier, embedded_rows(inputs, choice)) for choice in choices])

    return prepare


def classify(classifier: str, features: np.ndarray) -> Scorer:
    features = scale(features)

    def score(training: Training) -> np.ndarray:
        model, labels = CLASSIFIERS[classifier](training.seed), training.labels[training.rows]
        model.fit(features[training.rows], labels, sample_weight=compute_sample_weight("balanced", labels))
        if isinstance(model, SVC):
            return logistic(2 * model.decision_function(features))
        return model.predict_proba(features)[:, 1]

    return score
