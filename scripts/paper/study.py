"""Tables of labelled sources, and the models that are compared on them. Work is done when needed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset, concatenate_datasets

from casper.encoder.inputs import Window
from casper.encoder.model import GraphEncoder
from casper.encoder.passages import Passage
from casper.encoder.settings import InputSettings
from casper.evaluation.baseline import WordBaseline
from casper.evaluation.protocols import Split, family_splits, with_label_fraction
from casper.evaluation.verdicts import Verdicts
from casper.families.folds import training_weights
from casper.sources import Source
from casper.sources.labels import UNLABELLED, read_labels
from casper.training.examples import Examples, analyse_sources, describe_sources
from casper.training.fine_tuning import FineTuned
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings
from paper.baselines import NGRAM_MODELS, NgramBaselines
from paper.bench import Bench
from paper.encoders import masked_encoder

Figures = dict[str, Any]
Margins = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From training rows, their labels and weights, and test rows, to scores that flag from zero up."""

_FINE_TUNING_STEPS = 60


class Study:
    """Models are tested on the given family folds, unless `splits` is set."""

    def __init__(
        self,
        bench: Bench,
        *tables: list[Source],
        settings: TrainSettings | None = None,
        label_column: str = "label",
    ) -> None:
        self._bench, self._tables, self._settings = bench, tables, settings or TrainSettings()
        self.sources = [source for table in tables for source in table]
        self._labels = read_labels(
            [
                replace(row, columns={**row.columns, "label": row.columns[label_column]})
                for row in self.sources
            ]
        )
        self._described: dict[Path, Examples] = {}
        self._fine_tuned: dict[bytes, FineTuned] = {}

    @cached_property
    def _analysed(self) -> Dataset:
        """Table by table, as they are cached, and a row that an earlier table has is not analysed again."""
        places: dict[str, int] = {}
        parts = []
        for table in self._tables:
            if new := list({source.id: source for source in table if source.id not in places}.values()):
                parts.append(analyse_sources(new, InputSettings(**self._settings.inputs)))
                places |= {source.id: place for place, source in enumerate(new, len(places))}
        return concatenate_datasets(parts).select([places[source.id] for source in self.sources])

    def examples(self, encoder: Path | None = None) -> Examples:
        encoder = encoder or self._bench.encoder
        if encoder not in self._described:
            model = GraphEncoder.load(encoder, **self._settings.inputs)
            self._described[encoder] = describe_sources(self.sources, self._labels, model, self._analysed)
        return self._described[encoder]

    @cached_property
    def splits(self) -> list[Split]:
        return list(family_splits(self.examples(), np.flatnonzero(self._labels.values != UNLABELLED), seed=0))

    def casper(self, fraction: float = 1, encoder: Path | None = None, **changes: Any) -> Figures:
        examples, settings = self.examples(encoder), replace(self._settings, **changes)
        verdicts = Verdicts(examples)
        for split in self.splits:
            visible = with_label_fraction(examples, split.training, fraction, seed=0)
            verdicts.add_fit(Fitter(visible, split.training, settings).fit(), split.test)
        return verdicts.measure(np.concatenate([split.test for split in self.splits]))

    def baseline(self, name: str, fraction: float = 1) -> Figures:
        if name in NGRAM_MODELS:
            return self.supervised(self._ngrams.model(name), fraction)
        return self.supervised(self._source_p if name == "SourceP" else self._words, fraction)

    def supervised(self, margins: Margins, fraction: float = 1) -> Figures:
        examples = self.examples()
        verdicts = Verdicts(examples)
        for split in self.splits:
            labels = with_label_fraction(examples, split.training, fraction, seed=0).labels
            known = split.training[labels[split.training] != UNLABELLED]
            weights = training_weights(examples.families[known])
            verdicts.add_margins(margins(known, labels[known], weights, split.test), split.test)
        return verdicts.measure(np.concatenate([split.test for split in self.splits]))

    @cached_property
    def _ngrams(self) -> NgramBaselines:
        return NgramBaselines(self.sources)

    @cached_property
    def _word_counts(self) -> WordBaseline:
        return WordBaseline(self.sources)

    def _words(self, *arguments: np.ndarray) -> np.ndarray:
        return self._word_counts.scores(*arguments)

    @cached_property
    def _masked(self) -> tuple[GraphEncoder, list[list[Window]]]:
        encoder = GraphEncoder.load(masked_encoder(self._bench), **self._settings.inputs)
        return encoder, longest_windows(self._analysed, encoder)

    def _source_p(
        self, known: np.ndarray, labels: np.ndarray, weights: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        encoder, windows = self._masked
        if (key := known.tobytes()) not in self._fine_tuned:  # two test sets may share their training rows
            steps = self._bench.steps(_FINE_TUNING_STEPS)
            self._fine_tuned[key] = FineTuned(encoder).fit(
                [windows[row] for row in known], labels, weights, steps
            )
        return self._fine_tuned[key].scores([windows[row] for row in test])


def longest_windows(analysed: Dataset, encoder: GraphEncoder) -> list[list[Window]]:
    """The windows of each source's longest contract."""
    longest: Iterator[list[dict[str, Any]]] = (
        max(found, key=lambda parts: sum(len(part["tokens"]) for part in parts), default=[])
        for found in analysed["passages"]
    )
    return [encoder.builder.windows([Passage(**part) for part in parts]) for parts in longest]
