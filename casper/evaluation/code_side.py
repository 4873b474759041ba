"""The code detector's probabilities for a graph's contracts, from models that never saw them."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.evaluation.verdicts import Verdicts
from casper.sources import Source
from casper.sources.labels import UNLABELLED, read_labels
from casper.training.examples import Examples, describe_sources, task_labels
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)

REVIEWED = "label_reviewed"


class CodeSide:
    """Trains on all the examples, and scores those whose `id` is one of `addresses`."""

    def __init__(self, examples: Examples, addresses: np.ndarray) -> None:
        self._examples, self._addresses = examples, addresses
        self._rows = rows_of(examples.ids.tolist(), addresses)
        self.has_source = self._rows >= 0
        self.labels = np.where(self.has_source, examples.labels[self._rows], UNLABELLED)
        self._fitted: dict[tuple[object, ...], tuple[np.ndarray, float]] = {}

    @classmethod
    def of(cls, sources: Sequence[Source], addresses: np.ndarray) -> "CodeSide":
        rows_of([source.id for source in sources], addresses)  # refused before the analysis
        labels = task_labels(sources, TrainSettings(), 0)
        return cls(describe_sources(sources, labels, GraphEncoder.load(None)), addresses)

    def reviewed(self, sources: Sequence[Source]) -> "CodeSide | None":
        """The same on `label_reviewed`, if a table has that column. A table without it keeps its `label`."""
        if not any(REVIEWED in source.columns for source in sources):
            return None
        cells = [source.columns.get(REVIEWED, source.columns.get("label")) for source in sources]
        rows = [
            Source(source.id, columns={"label": cell}) for source, cell in zip(sources, cells, strict=True)
        ]
        return CodeSide(replace(self._examples, labels=read_labels(rows).values), self._addresses)

    def without(self, hidden: np.ndarray, folds: Collection[str], seed: int) -> tuple[np.ndarray, float]:
        """The hidden addresses' probabilities, NaN for the rest, and the threshold, from one new model.

        It learns from no hidden contract, no relative of one, and no row of the tables' own `folds`.
        """
        key = (hidden.tobytes(), frozenset(folds), seed)
        if key not in self._fitted:
            examples, rows = self._examples, self._rows[hidden & self.has_source]
            copies = np.flatnonzero(np.isin(np.char.lower(examples.ids), self._addresses[hidden]))
            left_out = examples.relatives(copies) | np.isin(examples.given_folds, list(folds))
            training = np.flatnonzero(~left_out & (examples.labels != UNLABELLED))
            logger.info("Training the code detector on %d rows, to score %d.", len(training), len(rows))
            fit, verdicts = Fitter(examples, training, TrainSettings(seed=seed)).fit(), Verdicts(examples)
            verdicts.add_fit(fit, rows)
            scores = np.where(hidden & self.has_source, verdicts.scores[self._rows], np.nan)
            self._fitted[key] = scores, fit.threshold
        return self._fitted[key]


def rows_of(ids: Sequence[str], addresses: np.ndarray) -> np.ndarray:
    """The first row of each address, or -1."""
    first = {id_.lower(): row for row, id_ in reversed(list(enumerate(ids)))}
    rows = np.array([first.get(address, -1) for address in addresses])
    if (rows < 0).all():
        raise InputError(
            "no labelled contract has a source; give tables whose `id` is the contract's address"
        )
    return rows
