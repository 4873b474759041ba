"""The ways to divide rows into training and test."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from casper.errors import InputError
from casper.families.folds import family_folds
from casper.sources.labels import UNLABELLED
from casper.training.examples import Examples

logger = logging.getLogger(__name__)

_FOLDS = 5
_TEST_SHARE = 0.2


class Split(NamedTuple):
    name: str
    training: np.ndarray
    test: np.ndarray


def family_splits(examples: Examples, scored: np.ndarray, seed: int) -> Iterator[Split]:
    """Test each fold of the `scored` rows in turn, and train on no row of that fold or of its families."""
    folds = _folds(examples, scored, seed)
    for fold in np.unique(folds):
        test = scored[folds == fold]
        training = np.flatnonzero(~(examples.relatives(test) | (examples.given_folds == fold)))
        logger.info("Fold %s: testing on %d rows, training on %d.", fold, len(test), len(training))
        yield Split(str(fold), training, test)


def random_split(examples: Examples, scored: np.ndarray, seed: int) -> Split:
    """The paper's 60/20/20 of each class, which lets copies cross. The validation fifth is left unused."""
    rng, test, unused = np.random.default_rng(seed), [], []
    for label in (0, 1):
        rows = rng.permutation(scored[examples.labels[scored] == label])
        count = max(1, round(_TEST_SHARE * len(rows)))
        test += rows[:count].tolist()
        unused += rows[: 2 * count].tolist()
    return Split("random", np.setdiff1d(np.arange(len(examples.labels)), unused), np.sort(test))


def date_split(examples: Examples, scored: np.ndarray, moments: np.ndarray) -> Split:
    """Test from the date of the last fifth of the positives on, and train on rows dated earlier."""
    dated = scored[~np.isnan(moments[scored])]
    positives = np.sort(moments[dated[examples.labels[dated] == 1]])
    if len(np.unique(positives)) < 2:
        raise InputError(
            "a split by date needs positive rows of at least two dates; add some, or use --split family"
        )
    start = positives[-math.ceil(_TEST_SHARE * len(positives))]
    logger.info("%d labelled rows have no date, and are left out.", len(scored) - len(dated))
    return Split("date", np.flatnonzero(moments < start), dated[moments[dated] >= start])


def with_label_fraction(examples: Examples, training: np.ndarray, fraction: float, seed: int) -> Examples:
    """Keep the labels of a random share of each class's training rows. The others join the pool."""
    labels = examples.labels.copy()
    for label in (0, 1):
        rows = np.random.default_rng(seed).permutation(training[examples.labels[training] == label])
        labels[rows[math.ceil(fraction * len(rows)) :]] = UNLABELLED
    return replace(examples, labels=labels)


def _folds(examples: Examples, scored: np.ndarray, seed: int) -> np.ndarray:
    given = examples.given_folds[scored]
    if (given != "").all():
        if len(np.unique(given)) < 2:
            raise InputError("every row has the same `fold`; give at least 2 folds, or remove the column")
        return given
    if (given != "").any():
        raise InputError("only some labelled rows have a `fold`; fill the column or remove it")
    folds = family_folds(examples.labels[scored], examples.families[scored], _FOLDS, seed)
    if folds is None:
        raise InputError(
            "cross-validation needs at least 2 families of each class; add contracts that are not "
            "near-copies, or score a trained model with --model"
        )
    return folds
