"""Out-of-fold figures. Everything that is fitted or chosen for a fold comes from the other folds."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from casper.detection.result import deciding_contract
from casper.encoder.export import export_encoder
from casper.encoder.folder import PRETRAINED_ENCODER
from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.evaluation.baseline import WordBaseline
from casper.evaluation.metrics import measure
from casper.evaluation.splits import family_folds, training_weights
from casper.sources import Source
from casper.sources.labels import UNLABELLED, read_labels, require_both_classes
from casper.training.examples import Examples, describe_sources
from casper.training.fitting import Fit, Fitter
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)

_FOLDS = 5


class Split(NamedTuple):
    name: str
    training: np.ndarray
    test: np.ndarray


class Verdicts:
    """One model's pooled verdicts, with a place for every row. A score of NaN means not assessed."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self.scores = np.full(len(examples.labels), np.nan)
        self.flagged = np.zeros(len(examples.labels), bool)

    def add_fit(self, fit: Fit, rows: np.ndarray) -> None:
        """Note what a scan would report for each row."""
        for row in rows:
            if scores := [fit.classifier.probability(item) for item in self._examples.contracts[row]]:
                chosen, assessed = deciding_contract(scores, self._examples.has_gaps[row], fit.threshold)
                self.scores[row] = scores[chosen] if assessed else np.nan
        self.flagged[rows] = self.scores[rows] >= fit.threshold

    def add_baseline(
        self, baseline: WordBaseline, split: Split, also_score: Iterable[int] = ()
    ) -> np.ndarray:
        """Fit and note the baseline, and return its margins for any further rows that it has counted."""
        labels, families = self._examples.labels, self._examples.families
        known = split.training[labels[split.training] != UNLABELLED]
        rows = np.array([*split.test, *also_score])
        margins = baseline.scores(known, labels[known], training_weights(families[known]), rows)
        self.scores[split.test] = margins[: len(split.test)]
        self.flagged[split.test] = self.scores[split.test] >= 0
        return margins[len(split.test) :]

    def measure(self, rows: np.ndarray) -> dict[str, Any]:
        examples = self._examples
        return measure(examples.labels[rows], self.scores[rows], self.flagged[rows], examples.families[rows])


def cross_validate(
    sources: Iterable[Source],
    settings: TrainSettings,
    *,
    also_train: Iterable[Source] = (),
    unlabelled: Iterable[Source] = (),
    encoder_folder: Path | None = None,
    label_column: str = "label",
) -> dict[str, Any]:
    """Pool the verdicts on the labelled rows of `sources`, each from a model that has not seen its family.

    Args:
        also_train: More labelled rows, which are trained on and never scored.
    """
    tested, extra, pool = list(sources), list(also_train), list(unlabelled)
    parts = [read_labels(part, label_column) for part in (tested, extra) if part]
    labels = np.concatenate([*parts, np.full(len(pool), UNLABELLED)])
    require_both_classes(labels, "the rows")
    encoder = GraphEncoder.load(encoder_folder or PRETRAINED_ENCODER)
    with TemporaryDirectory() as folder:
        export_encoder(encoder, Path(folder))
        examples = describe_sources(tested + extra + pool, labels, encoder.builder, Path(folder))

    scored = np.flatnonzero(labels[: len(tested)] != UNLABELLED)
    baseline = WordBaseline(tested + extra)
    verdicts = {name: Verdicts(examples) for name in ("casper", "supervised_only", "tfidf_baseline")}
    choices = {}
    for split in family_splits(examples, scored, settings.seed):
        fitter = Fitter(examples, split.training, settings)
        fit = fitter.fit()
        choices[split.name] = {**fit.choices, "threshold": fit.threshold}
        verdicts["casper"].add_fit(fit, split.test)
        verdicts["supervised_only"].add_fit(fitter.supervised, split.test)
        verdicts["tfidf_baseline"].add_baseline(baseline, split)
    figures = {name: found.measure(scored) for name, found in verdicts.items()}
    return {**figures.pop("casper"), **figures, "folds": choices}


def family_splits(examples: Examples, scored: np.ndarray, seed: int) -> Iterator[Split]:
    """Test each fold of the `scored` rows in turn, and train on no row of that fold or of its families."""
    folds = _folds(examples, scored, seed)
    for fold in np.unique(folds):
        test = scored[folds == fold]
        training = np.flatnonzero(~(examples.relatives(test) | (examples.given_folds == fold)))
        logger.info("Fold %s: testing on %d rows, training on %d.", fold, len(test), len(training))
        yield Split(str(fold), training, test)


def _folds(examples: Examples, scored: np.ndarray, seed: int) -> np.ndarray:
    given = examples.given_folds[scored]
    if (given != "").all():
        if len(np.unique(given)) < 2:
            raise InputError("cross-validation needs at least 2 folds, and every row has the same `fold`")
        return given
    if (given != "").any():
        raise InputError("only some labelled rows have a `fold`; fill the column or remove it")
    folds = family_folds(examples.labels[scored], examples.families[scored], _FOLDS, seed)
    if folds is None:
        raise InputError("cross-validation needs at least 2 families of each class")
    return folds
