"""Verdicts as columns of a table."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from casper.detection.detector import Detector
from casper.errors import InputError
from casper.reports.records import to_record
from casper.sources.tables import row_source

_TEXTS = ("id", "contract", "verdict", "scheme", "reason", "fingerprint")


class ScanBatch:
    """A callable for Ray Data's `map_batches`, or a batched `datasets.Dataset.map`, on a table of contracts.

    It gives the main fields as columns, and the whole result as JSON in `result`. Every batch has the same
    types: a missing text is "", and a missing probability is NaN.
    """

    def __init__(self, model: str | Path | None = None, threshold: float | None = None) -> None:
        self._detector = Detector.load(model, threshold)

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        if "source" not in (name.strip().lower() for name in batch):
            raise InputError(f"the table has no `source` column; rename one of: {', '.join(batch)}")
        rows = (dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True))
        records = [to_record(self._detector.judge(row_source("", row))[0]) for row in rows]
        return {name: [record[name] or "" for record in records] for name in _TEXTS} | {
            "probability": np.array([record["probability"] for record in records], float),
            "result": list(map(json.dumps, records)),
        }
