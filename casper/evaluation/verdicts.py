"""Pools what models say of the rows that they were not trained on."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from casper.detection.result import NOT_ASSESSED
from casper.evaluation.baseline import WordBaseline
from casper.evaluation.protocols import Split
from casper.families.folds import training_weights
from casper.metrics import class_figures, measure
from casper.sources.labels import UNLABELLED
from casper.training.examples import Examples
from casper.training.fitting import Fit


class Verdicts:
    """One model's verdicts, with a place for every row. A score of NaN means not assessed."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self.scores = np.full(len(examples.labels), np.nan)
        self.flagged = np.zeros(len(examples.labels), bool)
        self.kinds = np.full(len(examples.labels), "", object)

    def add_fit(self, fit: Fit, rows: np.ndarray) -> None:
        """Note what a scan would report for each row."""
        for row in rows:
            self.scores[row], contract = fit.judge(self._examples, row)
            self.flagged[row] = self.scores[row] >= fit.threshold
            self.kinds[row] = fit.schemes.kind(contract) if contract and self.flagged[row] else ""

    def add_margins(self, margins: np.ndarray, rows: np.ndarray) -> None:
        """Note a model whose scores flag from zero up."""
        self.scores[rows], self.flagged[rows] = margins, margins >= 0

    def add_baseline(
        self, baseline: WordBaseline, split: Split, also_score: Iterable[int] = ()
    ) -> np.ndarray:
        """Fit and note the baseline, and return its margins for any further rows that it has counted."""
        labels, families = self._examples.labels, self._examples.families
        known = split.training[labels[split.training] != UNLABELLED]
        rows = np.array([*split.test, *also_score])
        margins = baseline.scores(known, labels[known], training_weights(families[known]), rows)
        self.add_margins(margins[: len(split.test)], split.test)
        return margins[len(split.test) :]

    def measure(self, rows: np.ndarray) -> dict[str, Any]:
        examples = self._examples
        return measure(examples.labels[rows], self.scores[rows], self.flagged[rows], examples.families[rows])

    def measure_classes(self, rows: np.ndarray, negative: str) -> dict[str, Any]:
        truth = np.where(self._examples.labels[rows] == 1, self._examples.kinds[rows], negative)
        verdicts = np.where(self.flagged[rows], self.kinds[rows], negative)
        return class_figures(truth, np.where(np.isnan(self.scores[rows]), NOT_ASSESSED, verdicts))
