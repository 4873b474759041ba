"""Describes the rows that the classifier learns from, exactly as a scan would."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from datasets import List, Value

from casper.detection.description import Description, describe
from casper.encoder.inputs import WindowBuilder
from casper.encoder.runtime import ExportedEncoder
from casper.evaluation.families import find_families, signature
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.sources.labels import UNLABELLED, cell
from casper.training.corpus import add_columns, to_dataset, to_source
from dfg import SourceError

logger = logging.getLogger(__name__)

_COLUMNS = {
    "features": List(Value("large_binary")),
    "embeddings": List(Value("binary")),
    "has_gaps": List(Value("bool")),
    "signature": Value("binary"),
}


@dataclass(frozen=True)
class Examples:
    """A value for each row.

    Attributes:
        contracts: The row's contracts. It has none if it could not be read.
        given_families: Its `family` cell, or "".
        found_families: Its group of near-copies among these rows.
    """

    contracts: list[list[Description]]
    has_gaps: list[list[bool]]
    labels: np.ndarray
    given_families: np.ndarray
    found_families: np.ndarray

    @cached_property
    def families(self) -> np.ndarray:
        """The given families if every labelled row has one, and otherwise those found."""
        return self.given_families if self._labelled_have_families else self.found_families

    @cached_property
    def _labelled_have_families(self) -> bool:
        return bool((self.given_families[self.labels != UNLABELLED] != "").all())

    def relatives(self, rows: np.ndarray) -> np.ndarray:
        """Which rows share a family with any of `rows`. Near-copies count, unless both have given ones."""
        has_family = self.given_families != ""
        given = has_family & np.isin(self.given_families, self.given_families[rows])
        found = np.isin(self.found_families, self.found_families[rows])
        return given | (found & ~(has_family & has_family[rows].all()))


def describe_sources(
    sources: Sequence[Source], labels: np.ndarray, builder: WindowBuilder, export: Path
) -> Examples:
    """Analyse and embed every source with the encoder exported in `export`."""
    dataset = add_columns(to_dataset(sources), _Describer(builder, export), _COLUMNS, "Describing")
    contracts = [
        [
            Description(np.frombuffer(a, np.uint64), np.frombuffer(b, np.float32))
            for a, b in zip(*row, strict=True)
        ]
        for row in zip(dataset["features"], dataset["embeddings"], strict=True)
    ]
    if unread := sum(not found for found in contracts):
        logger.info(
            "%d of %d rows have no contract that can be read, and are not trained on.", unread, len(sources)
        )
    signatures = np.stack([np.frombuffer(item, np.uint64) for item in dataset["signature"]])
    given = np.array([cell(source, "family") or "" for source in sources])
    return Examples(contracts, list(dataset["has_gaps"]), labels, given, find_families(signatures))


class _Describer:
    def __init__(self, builder: WindowBuilder, export: Path) -> None:
        self._builder = builder
        self._export = export

    @cached_property
    def _encoder(self) -> ExportedEncoder:  # opened in the worker, since a session cannot be sent to one
        return ExportedEncoder(self._export)

    def __call__(self, row: Mapping[str, Any]) -> dict[str, Any]:
        source = to_source(row)
        try:
            candidates = find_candidates(source)
        except SourceError:
            candidates = []
        found = [describe(item.money, self._builder, self._encoder) for item in candidates]
        return {
            "features": [item.features.tobytes() for item in found],
            "embeddings": [item.embedding.tobytes() for item in found],
            "has_gaps": [bool(item.gaps) for item in candidates],
            "signature": signature(source.files.values()).tobytes(),
        }
