"""Out-of-fold figures. Everything that is fitted or chosen for a fold comes from the other folds."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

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
from casper.sources.labels import UNLABELLED, cell, read_labels, require_both_classes
from casper.training.examples import Examples, describe_sources
from casper.training.fitting import Fit, Fitter
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)

_FOLDS = 5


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
    rows = tested + extra + pool
    parts = [read_labels(part, label_column) for part in (tested, extra) if part]
    labels = np.concatenate([*parts, np.full(len(pool), UNLABELLED)])
    require_both_classes(labels, "the rows")
    encoder = GraphEncoder.load(encoder_folder or PRETRAINED_ENCODER)
    with TemporaryDirectory() as folder:
        export_encoder(encoder, Path(folder))
        examples = describe_sources(rows, labels, encoder.builder, Path(folder))

    scored = np.flatnonzero(labels[: len(tested)] != UNLABELLED)
    given_folds = np.array([cell(row, "fold") or "" for row in rows])
    folds = _folds(examples, scored, given_folds[scored], settings.seed)
    baseline = WordBaseline("\n".join(row.files.values()) for row in tested + extra)
    scores = {name: np.full(len(scored), np.nan) for name in ("casper", "supervised_only", "tfidf_baseline")}
    flags = {name: np.zeros(len(scored), bool) for name in scores}
    choices = {}
    for fold in np.unique(folds):
        in_fold = folds == fold
        test = scored[in_fold]
        held_out = examples.relatives(test) | (given_folds == fold)
        training = np.flatnonzero(~held_out)
        logger.info("Fold %s: testing on %d rows, training on %d.", fold, len(test), len(training))
        fitter = Fitter(examples, training, settings)
        fits = {"supervised_only": fitter.fit(rounds=0)}
        fits["casper"] = fitter.fit(settings.rounds) if fitter.has_pool else fits["supervised_only"]
        choices[str(fold)] = {**fits["casper"].choices, "threshold": fits["casper"].threshold}
        for name, fit in fits.items():
            scores[name][in_fold] = probabilities = _probabilities(fit, examples, test)
            flags[name][in_fold] = probabilities >= fit.threshold
        known = training[labels[training] != UNLABELLED]
        margins = baseline.scores(known, labels[known], training_weights(examples.families[known]), test)
        scores["tfidf_baseline"][in_fold], flags["tfidf_baseline"][in_fold] = margins, margins >= 0

    figures = {
        name: measure(labels[scored], scores[name], flags[name], examples.families[scored]) for name in scores
    }
    return {**figures.pop("casper"), **figures, "folds": choices}


def _folds(examples: Examples, scored: np.ndarray, given: np.ndarray, seed: int) -> np.ndarray:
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


def _probabilities(fit: Fit, examples: Examples, rows: np.ndarray) -> np.ndarray:
    """What a scan would report for each row, with NaN for not assessed."""
    found = np.full(len(rows), np.nan)
    for position, row in enumerate(rows):
        if scores := [fit.classifier.probability(item) for item in examples.contracts[row]]:
            chosen, assessed = deciding_contract(scores, examples.has_gaps[row], fit.threshold)
            found[position] = scores[chosen] if assessed else np.nan
    return found
