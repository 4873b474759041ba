"""An experiment's command line, data and saved results."""

import argparse
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from detector.tables import add_folders
from tabulation import print_table

from casper.encoder.folder import PRETRAINED_ENCODER
from casper.errors import InputError
from casper.sources import Source, read_sources
from casper.sources.labels import cell

_QUICK_ROWS = 30
_COLUMNS = ("precision", "recall", "f1", "f1_by_family", "auprc")


class Bench:
    """Each row of a table is saved when it is measured, so a script that is run again goes on from there."""

    def __init__(self, name: str, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        add_folders(parser)
        parser.add_argument(
            "--encoder", type=Path, default=PRETRAINED_ENCODER, help="(default: the shipped one)"
        )
        parser.add_argument(
            "--masked-encoder", type=Path, help="the same before its contrastive stage (default: WORK/masked)"
        )
        parser.add_argument("--quick", action="store_true", help="few rows and steps, to check that it runs")
        arguments = parser.parse_args()
        logging.basicConfig(format="%(message)s")
        self.data: Path = arguments.data
        self.quick: bool = arguments.quick
        self.encoder: Path = arguments.encoder
        self.work: Path = arguments.work / "quick" if self.quick else arguments.work
        self.masked_encoder: Path = arguments.masked_encoder or self.work / "masked"
        self._path = self.work / "results" / f"{name}.json"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        setup = {"data": str(self.data.resolve()), "encoder": str(self.encoder.resolve())}
        self._saved: dict[str, Any] = (
            json.loads(self._path.read_text()) if self._path.exists() else {**setup, "rows": {}}
        )
        if any(self._saved[key] != value for key, value in setup.items()):
            raise InputError(f"{self._path} is from other data or another encoder; choose another --work")
        self._rows: dict[tuple[str, ...], dict[str, Any]] = {}

    def rows(self, table: str) -> list[Source]:
        """A table of the data folder. A quick run takes a few rows of each label."""
        sources = list(read_sources([self.data / f"{table}.parquet"]))
        if not self.quick:
            return sources
        order = np.random.default_rng(0).permutation(len(sources))
        labels = np.array([cell(sources[row], "label") or "" for row in order])
        return [sources[row] for label in np.unique(labels) for row in order[labels == label][:_QUICK_ROWS]]

    def steps(self, full: int) -> int:
        return 2 if self.quick else full

    def measure(self, names: tuple[str, ...], compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        key = " / ".join(names)
        if key not in self._saved["rows"]:
            self._saved["rows"][key] = compute()
            partial = self._path.with_suffix(".partial")
            partial.write_text(json.dumps(self._saved, indent=1))
            partial.replace(self._path)
        self._rows[names] = self._saved["rows"][key]
        return self._rows[names]

    def report(self, *headings: str) -> None:
        rows = [
            [*names, *(figures[column] for column in _COLUMNS), figures["intervals"]["f1"]]
            for names, figures in self._rows.items()
        ]
        print_table(
            [*headings, "Precision", "Recall", "F1", "F1 by family", "AUPRC", "95% interval of F1"], rows
        )
