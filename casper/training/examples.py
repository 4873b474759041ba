"""Describes the rows that the classifier learns from, exactly as a scan would."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from datasets import Dataset, List, Value

from casper.detection.description import Description, read_contract
from casper.detection.mechanism import Mechanism
from casper.encoder.model import GraphEncoder
from casper.encoder.settings import InputSettings
from casper.families.grouping import find_families
from casper.families.signatures import signature
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.sources.labels import UNLABELLED, Labels, cell, read_classes, read_labels, require_both_classes
from casper.training.columns import add_columns
from casper.training.embeddings import embed_rows
from casper.training.rows import PASSAGES, to_dataset, to_source
from casper.training.settings import PONZI, TrainSettings
from dfg import SourceError

logger = logging.getLogger(__name__)

_ANALYSED = {
    "features": List(Value("large_binary")),
    "passages": List(PASSAGES),
    "has_gaps": List(Value("bool")),
    "signature": Value("binary"),
}


@dataclass(frozen=True)
class Examples:
    """A value for each row. A cell that is not given is "".

    Attributes:
        contracts: The row's contracts. It has none if it could not be read.
        kinds: The class or scheme to name for it.
        found_families: Its group of near-copies among these rows.
    """

    contracts: list[list[Description]]
    has_gaps: list[list[bool]]
    labels: np.ndarray
    ids: np.ndarray
    kinds: np.ndarray
    given_folds: np.ndarray
    given_families: np.ndarray
    found_families: np.ndarray
    signatures: np.ndarray

    @cached_property
    def families(self) -> np.ndarray:
        """A number for the given families if every labelled row has one, and otherwise for those found."""
        are_given = (self.given_families[self.labels != UNLABELLED] != "").all()
        return np.unique(self.given_families, return_inverse=True)[1] if are_given else self.found_families

    def relatives(self, rows: np.ndarray) -> np.ndarray:
        """Which rows share a family with any of `rows`. Near-copies count, unless both have given ones."""
        has_family = self.given_families != ""
        given = has_family & np.isin(self.given_families, self.given_families[rows])
        found = np.isin(self.found_families, self.found_families[rows])
        return given | (found & ~(has_family & has_family[rows].all()))


def task_labels(sources: Sequence[Source], settings: TrainSettings, pool_size: int) -> Labels:
    """The labels of `sources` and then of a pool, checked before any work is spent on them."""
    labels = read_labels(sources) if settings.task == PONZI else read_classes(sources, settings.negative)
    require_both_classes(labels.values, "the rows")
    return labels.with_pool(pool_size)


def analyse_sources(sources: Sequence[Source], inputs: InputSettings) -> Dataset:
    """The part of each source's description that needs no model, so that it serves several encoders."""

    def analyse(row: Mapping[str, Any]) -> dict[str, Any]:
        source = to_source(row)
        try:
            candidates = find_candidates(source)
            found = [read_contract(Mechanism(item.tracing), inputs) for item in candidates]
        except SourceError:
            candidates, found = [], []
        return {
            "features": [features.tobytes() for features, _ in found],
            "passages": [[part._asdict() for part in parts] for _, parts in found],
            "has_gaps": [bool(item.gaps) for item in candidates],
            "signature": signature(source.texts).tobytes(),
        }

    key = ("examples", inputs.functions, inputs.text, inputs.names)
    return add_columns(to_dataset(sources), analyse, _ANALYSED, "Analysing", cache_key=key)


def describe_sources(
    sources: Sequence[Source], labels: Labels, encoder: GraphEncoder, analysed: Dataset | None = None
) -> Examples:
    """Embed every source, which is analysed unless that is done."""
    analysed = analysed or analyse_sources(sources, encoder.builder.settings)
    contracts = [
        [
            Description(np.frombuffer(a, np.uint64), np.frombuffer(b, np.float32))
            for a, b in zip(*row, strict=True)
        ]
        for row in zip(analysed["features"], embed_rows(analysed, encoder), strict=True)
    ]
    if unread := sum(not found for found in contracts):
        logger.info(
            "%d of %d rows cannot be read and are not trained on; `casper scan` says why.",
            unread,
            len(sources),
        )
    signatures = np.stack([np.frombuffer(item, np.uint64) for item in analysed["signature"]])
    # Only an `id` cell: the id of a row without one holds the table's path, which a model must not keep.
    ids = np.array([source.id if cell(source, "id") else "" for source in sources])
    folds, families = (
        np.array([cell(source, name) or "" for source in sources]) for name in ("fold", "family")
    )
    gaps, found = list(analysed["has_gaps"]), find_families(signatures)
    return Examples(contracts, gaps, labels.values, ids, labels.kinds, folds, families, found, signatures)
