"""The detector's training rows. Their analysis, which takes longest, is kept in a work folder."""

import hashlib
from argparse import ArgumentParser
from functools import cached_property
from pathlib import Path

import numpy as np
from datasets import Dataset, concatenate_datasets, load_from_disk
from prepare_labels import POOL, prepare_labels

from casper.encoder.export import export_encoder
from casper.encoder.folder import INPUTS_VERSION
from casper.encoder.inputs import InputSettings
from casper.encoder.model import GraphEncoder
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
        self._work = work
        paths = prepare_labels(data, work / "labels") + [work / "labels" / POOL] * with_pool
        self._rows = {path: list(read_sources([path])) for path in paths}
        self.sources = [source for rows in self._rows.values() for source in rows]
        self.names = np.array([path.stem for path, rows in self._rows.items() for _ in rows])
        self.labels = read_labels(self.sources, "label")
        self.labelled = np.flatnonzero(self.labels != UNLABELLED)

    def column(self, name: str) -> np.ndarray:
        return np.array([cell(source, name) or "" for source in self.sources])

    def rows_of(self, name: str) -> np.ndarray:
        return np.flatnonzero(self.names == name)

    @cached_property
    def analysed(self) -> Dataset:
        return concatenate_datasets([self._analyse(path) for path in self._rows])

    def describe(self, encoder: GraphEncoder, export: Path) -> Examples:
        """Every row's description. The encoder, which must read the normal form, is exported to `export`."""
        export.mkdir(parents=True, exist_ok=True)
        export_encoder(encoder, export)
        return describe_sources(self.sources, self.labels, encoder.builder, export, self.analysed)

    def _analyse(self, path: Path) -> Dataset:
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        cache = self._work / "analysed" / f"{path.stem}-{INPUTS_VERSION}-{digest}"
        if not cache.exists():
            unfinished = cache.with_suffix(".part")
            analyse_sources(self._rows[path], InputSettings()).save_to_disk(unfinished)
            unfinished.rename(cache)
        return load_from_disk(cache)
