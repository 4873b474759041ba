"""CASPER as a scikit-learn estimator."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.sources import Source
from casper.sources.labels import UNLABELLED, Labels
from casper.sources.texts import source_of_text
from casper.training.examples import describe_sources
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings

_DEFAULTS = TrainSettings()
# Turns the margins among flagged classes into shares. They are ordered, not calibrated.
_SHARPNESS = 3.0


class CasperClassifier(ClassifierMixin, BaseEstimator):
    """A self-training classifier of Solidity source strings, on a frozen encoder. The label -1 is unlabelled.

    The parameters are `casper train`'s settings, and `encoder` is a folder or a name.

    Attributes:
        negative_: The class that is not flagged: `negative` if given, else 0, else the commonest.
        threshold_: The probability of the other classes together from which `predict` gives one of them.
    """

    def __init__(
        self,
        encoder: str | Path | None = None,
        *,
        task: str = _DEFAULTS.task,
        negative: Any = None,
        functions: str | None = None,
        names: str | None = None,
        features: str = _DEFAULTS.features,
        head: str = _DEFAULTS.head,
        strength: float = _DEFAULTS.strength,
        self_training: str = _DEFAULTS.self_training,
        confidence: float = _DEFAULTS.confidence,
        rounds: int = _DEFAULTS.rounds,
        pseudo_weight: float = _DEFAULTS.pseudo_weight,
        seed: int = _DEFAULTS.seed,
    ) -> None:
        self.encoder = encoder
        self.task = task
        self.negative = negative
        self.functions = functions
        self.names = names
        self.features = features
        self.head = head
        self.strength = strength
        self.self_training = self_training
        self.confidence = confidence
        self.rounds = rounds
        self.pseudo_weight = pseudo_weight
        self.seed = seed

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> "CasperClassifier":
        """
        Args:
            groups: Each source's family. Without them, near-copies are grouped.
        """
        # A grid of numpy values is as good as one of Python's.
        given = {name: np.asarray(value).item() for name, value in self.get_params().items()}
        settings = TrainSettings(**{name: given[name] for name in given.keys() - {"encoder", "negative"}})
        sources, y = _as_sources(X), column_or_1d(y)
        check_consistent_length(sources, y, groups)
        if pd.isna(y).any() or (y.dtype.kind == "f" and type_of_target(y) == "continuous"):
            raise InputError("y has a missing or fractional label; give each source a class, or -1 for none")
        is_labelled = y.astype(str) != str(UNLABELLED) if y.dtype.kind in "OU" else y != UNLABELLED
        self.classes_, numbers, counts = np.unique(y[is_labelled], return_inverse=True, return_counts=True)
        if len(classes := self.classes_.tolist()) < 2:
            raise InputError(
                f"training needs two classes or more, and y has {classes or 'no label'}; label more"
            )
        commonest = 0 if 0 in classes else classes[counts.argmax()]
        self.negative_ = commonest if self.negative is None else self.negative
        if self.negative_ not in classes:
            raise InputError(f"negative must be one of {classes}, not {self.negative_!r}")
        values, kinds = np.full(len(y), UNLABELLED), np.full(len(y), "", object)
        values[is_labelled] = numbers != classes.index(self.negative_)
        kinds[is_labelled] = numbers.astype(str)
        self._encoder = GraphEncoder.load(self.encoder, **settings.inputs)
        examples = describe_sources(sources, Labels(values, kinds.astype(str)), self._encoder)
        if groups is not None:
            examples = replace(examples, given_families=column_or_1d(groups).astype(str))
        self._fit = Fitter(examples, np.arange(len(y)), settings).fit()
        self.threshold_ = self._fit.threshold
        return self

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """A source that is not assessed is never called clean: it gets `threshold_`, and a warning."""
        check_is_fitted(self)
        sources, schemes = _as_sources(X), self._fit.schemes
        unknown = Labels(np.full(len(sources), UNLABELLED), np.full(len(sources), ""))
        examples = describe_sources(sources, unknown, self._encoder)
        probabilities = np.zeros((len(sources), len(self.classes_)))
        kinds, unassessed = [int(kind) for kind in schemes.kinds], []
        fit = replace(self._fit, threshold=self.threshold_)
        for row in range(len(sources)):
            flagged, contract = fit.judge(examples, row)
            if np.isnan(flagged):
                flagged = self.threshold_
                unassessed.append(row)
            margins = schemes.margins(contract) if contract else schemes.biases
            probabilities[row, kinds] = flagged * softmax(_SHARPNESS * margins.astype(float))
            probabilities[row, self.classes_ == self.negative_] = 1 - flagged
        if unassessed:
            warnings.warn(
                f"the sources at {unassessed[:10]} could not be assessed, and are flagged; "
                "`Detector.load().scan` gives the reason",
                stacklevel=2,
            )
        return probabilities

    def predict(self, X: Iterable[str]) -> np.ndarray:
        probabilities = self.predict_proba(X)
        is_negative = self.classes_ == self.negative_
        is_clear = probabilities[:, is_negative].ravel() > 1 - self.threshold_
        likeliest = np.where(is_negative, -1, probabilities).argmax(1)
        return self.classes_[np.where(is_clear, is_negative.argmax(), likeliest)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _as_sources(texts: Iterable[str]) -> list[Source]:
    if isinstance(texts, str):
        raise InputError("X must be a list of source strings, not one string")
    cells = column_or_1d(np.array(texts if hasattr(texts, "shape") else list(texts), object))
    if not len(cells) or not all(isinstance(text, str) for text in cells):
        raise InputError("X must hold at least one Solidity source, and only strings")
    return [source_of_text("", text) for text in cells]
