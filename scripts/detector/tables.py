"""The detector's training rows."""

from argparse import ArgumentParser
from functools import cached_property
from pathlib import Path

import numpy as np
from datasets import Dataset, concatenate_datasets
from prepare_labels import POOL, prepare_labels

from casper.encoder.model import GraphEncoder
from casper.encoder.settings import InputSettings
from casper.sources import read_sources
from casper.sources.labels import UNLABELLED, cell, read_labels
from casper.training.examples import Examples, analyse_sources, describe_sources


def add_folders(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of unlabelled.parquet and the labelled tables")
    parser.add_argument(
        "--work", type=Path, default=Path("runs"), help="the folder for caches and checkpoints"
    )


class Tables:
    """The labelled rows and then the pool, with the name of the table that each is from."""

    def __init__(self, data: Path, work: Path, *, with_pool: bool = True) -> None:
        paths = prepare_labels(data, work / "labels") + [work / "labels" / POOL] * with_pool
        self._rows = {path: list(read_sources([path])) for path in paths}
        self.sources = [source for rows in self._rows.values() for source in rows]
        self.names = np.array([path.stem for path, rows in self._rows.items() for _ in rows])
        self._labels = read_labels(self.sources)
        self.labels = self._labels.values
        self.labelled = np.flatnonzero(self.labels != UNLABELLED)

    def column(self, name: str) -> np.ndarray:
        return np.array([cell(source, name) or "" for source in self.sources])

    def rows_of(self, name: str) -> np.ndarray:
        return np.flatnonzero(self.names == name)

    @cached_property
    def analysed(self) -> Dataset:
        """Table by table, so that a change to one leaves the others in the cache."""
        return concatenate_datasets([analyse_sources(rows, InputSettings()) for rows in self._rows.values()])

    def describe(self, encoder: GraphEncoder) -> Examples:
        """Every row's description. The encoder must read the money functions in normal form."""
        return describe_sources(self.sources, self._labels, encoder, self.analysed)
