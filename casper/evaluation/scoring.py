"""Scores a trained model on a labelled table."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from tqdm import tqdm

from casper.detection.detector import Detector
from casper.encoder.folder import reading
from casper.evaluation.outcome import Outcome
from casper.families.grouping import find_families
from casper.families.signatures import has_near_copy, load_signatures, signature
from casper.metrics import class_figures, measure
from casper.sources import Source
from casper.sources.labels import UNLABELLED, cell, read_classes, read_labels


def score_model(folder: Path, sources: Iterable[Source]) -> Outcome:
    """Scan every labelled row, and train nothing. Rows that the model was trained on flatter it."""
    detector, rows = Detector.load(folder), list(sources)
    with reading(folder):
        trained_on = load_signatures(folder)
    labels = read_classes(rows, known=detector.classes) if detector.classes else read_labels(rows)
    scored = np.flatnonzero(labels.values != UNLABELLED)
    labelled, values = [rows[row] for row in scored], labels.values[scored]
    results = list(detector.scan_all(tqdm(labelled, "Scanning", unit=" rows", disable=None)))
    families = [cell(row, "family") for row in labelled]
    scores = np.array([result.probability for result in results], float)
    flagged = np.array([result.flagged for result in results])
    signatures = np.stack([signature(row.texts) for row in labelled])
    figures = measure(
        values, scores, flagged, find_families(signatures) if None in families else np.array(families)
    )
    if detector.classes:
        truth = np.where(values == 1, labels.kinds[scored], detector.classes[0])
        figures |= class_figures(truth, np.array([result.verdict for result in results]))
    figures |= {
        "near_copies_in_training": int(has_near_copy(signatures, trained_on).sum()),
        "unlabelled": len(rows) - len(labelled),
        "model": detector.name,
        "threshold": detector.threshold,
    }
    return Outcome(figures, values, {"casper": scores})
