"""Held-out figures. Everything that is fitted or chosen for a test row comes from other rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.evaluation.baseline import WordBaseline
from casper.evaluation.dates import read_moments
from casper.evaluation.outcome import Outcome
from casper.evaluation.protocols import Split, date_split, family_splits, random_split, with_label_fraction
from casper.evaluation.verdicts import Verdicts
from casper.families.signatures import has_near_copy
from casper.sources import Source
from casper.sources.labels import UNLABELLED
from casper.training.examples import Examples, describe_sources, task_labels
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings


@dataclass(frozen=True)
class Protocol:
    """
    Attributes:
        split: By `family` folds, at `random`, or by the `date` in `date_column`.
        label_fractions: The shares of the training labels to keep. The first gives the top-level figures.
    """

    split: str = "family"
    date_column: str = "date"
    label_fractions: Sequence[float] = (1.0,)

    def __post_init__(self) -> None:
        if self.split not in ("family", "random", "date"):
            raise InputError(f"split must be family, random or date, not {self.split!r}")
        if not self.label_fractions or not all(0 < fraction <= 1 for fraction in self.label_fractions):
            raise InputError("a label fraction must be above 0 and at most 1, such as 0.25")


def cross_validate(
    sources: Iterable[Source],
    settings: TrainSettings,
    protocol: Protocol | None = None,
    *,
    also_train: Iterable[Source] = (),
    unlabelled: Iterable[Source] = (),
    encoder: str | Path | None = None,
) -> Outcome:
    """Pool the verdicts on the labelled rows of `sources`, each from a model that was not trained on it.

    Args:
        also_train: More labelled rows, which are trained on and never scored.
    """
    protocol = protocol or Protocol()
    tested, extra, pool = list(sources), list(also_train), list(unlabelled)
    labels = task_labels(tested + extra, settings, len(pool))
    scored = np.flatnonzero(labels.values[: len(tested)] != UNLABELLED)
    if not len(scored):
        raise InputError("no row of the data to score has a `label`; name that column with --label-column")
    moments = read_moments(tested + extra + pool, protocol.date_column) if protocol.split == "date" else None
    model = GraphEncoder.load(encoder, **settings.inputs)
    examples = describe_sources(tested + extra + pool, labels, model)

    if moments is not None:
        splits = [date_split(examples, scored, moments)]
    elif protocol.split == "random":
        splits = [random_split(examples, scored, settings.seed)]
    else:
        splits = list(family_splits(examples, scored, settings.seed))
    baseline = WordBaseline(tested + extra)
    outcomes = {
        fraction: _evaluate(examples, splits, settings, fraction, baseline, labels.classes)
        for fraction in protocol.label_fractions
    }
    first = outcomes[protocol.label_fractions[0]]
    figures = {**first.figures, "split": protocol.split}
    if list(outcomes) != [1]:
        figures["label_fractions"] = {f"{fraction:g}": found.figures for fraction, found in outcomes.items()}
    return first._replace(figures=figures)


def _evaluate(
    examples: Examples,
    splits: list[Split],
    settings: TrainSettings,
    fraction: float,
    baseline: WordBaseline,
    classes: tuple[str, ...],
) -> Outcome:
    models = {name: Verdicts(examples) for name in ("casper", "supervised_only", "tfidf_baseline")}
    choices: dict[str, Any] = {}
    copies = 0
    for split in splits:
        visible = with_label_fraction(examples, split.training, fraction, settings.seed)
        fitter = Fitter(visible, split.training, settings)
        fit = fitter.fit()
        choices[split.name] = {**fit.choices, "threshold": fit.threshold}
        models["casper"].add_fit(fit, split.test)
        models["supervised_only"].add_fit(fitter.supervised, split.test)
        known = split.training[visible.labels[split.training] != UNLABELLED]
        models["tfidf_baseline"].add_baseline(baseline, split._replace(training=known))
        copies += int(
            has_near_copy(examples.signatures[split.test], examples.signatures[split.training]).sum()
        )
    rows = np.concatenate([split.test for split in splits])
    figures = {name: found.measure(rows) for name, found in models.items()}
    own = figures.pop("casper") | (models["casper"].measure_classes(rows, classes[0]) if classes else {})
    return Outcome(
        {**own, "near_copies_in_training": copies, **figures, "folds": choices},
        examples.labels[rows],
        {name: found.scores[rows] for name, found in models.items()},
    )
