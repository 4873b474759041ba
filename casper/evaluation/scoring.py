"""Scores a trained model on a labelled table."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from tqdm import tqdm

from casper.detection.detector import Detector
from casper.evaluation.metrics import measure
from casper.sources import Source
from casper.sources.labels import UNLABELLED, cell, read_labels


def score_model(detector: Detector, sources: Iterable[Source], label_column: str = "label") -> dict[str, Any]:
    """Scan every labelled row, and train nothing. Rows that the model was trained on flatter it."""
    rows = list(sources)
    labels = read_labels(rows, label_column)
    labelled = [row for row, label in zip(rows, labels, strict=True) if label != UNLABELLED]
    results = list(detector.scan_all(tqdm(labelled, "Scanning", unit=" rows", disable=None)))
    families = [cell(row, "family") for row in labelled]
    figures = measure(
        labels[labels != UNLABELLED],
        np.array([result.probability for result in results], float),
        np.array([result.flagged for result in results]),
        None if None in families else np.array(families),
    )
    return {
        **figures,
        "unlabelled": len(rows) - len(labelled),
        "model": detector.name,
        "threshold": detector.threshold,
    }
