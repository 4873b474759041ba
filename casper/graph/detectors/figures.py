"""The figures of both papers, and their mean over seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from casper.graph.detectors.data import LabelledGraph
from casper.metrics import measure
from casper.sources.labels import UNLABELLED

Figures = dict[str, Any]


def figures_of(
    data: LabelledGraph, folds: np.ndarray, scores: np.ndarray, thresholds: np.ndarray | float = 0.5
) -> Figures:
    """Over the labelled rows. A score of NaN means not assessed, which is never right."""
    rows = data.labels != UNLABELLED
    labels, flagged = data.labels[rows], (scores >= thresholds)[rows]
    figures = measure(labels, scores[rows], flagged, data.families[rows])
    accuracy = (figures["true_positives"] + figures["true_negatives"]) / len(labels)
    by_fold = {
        str(name): float(f1_score(labels[folds[rows] == name], flagged[folds[rows] == name], zero_division=0))
        for name in np.unique(folds[rows])
    }
    return figures | {"accuracy": accuracy, "rec_k": recall_at_k(labels, scores[rows]), "f1_by_fold": by_fold}


def recall_at_k(labels: np.ndarray, scores: np.ndarray) -> float:
    """The share of positives among the K highest scores, where K is their number. Ties share the cut."""
    positive, ranked = labels == 1, np.nan_to_num(scores, nan=-np.inf)
    if not (k := positive.sum()):
        return 0.0
    cut = np.sort(ranked)[-k]
    above = ranked > cut
    return float((positive[above].sum() + (k - above.sum()) * positive[ranked == cut].mean()) / k)


def mean_figures(runs: Sequence[Figures]) -> Figures:
    """Every figure's mean, at any depth, with each run's F1 beside it."""
    means: Figures = {}
    for name, first in runs[0].items():
        values = [run[name] for run in runs]
        if isinstance(first, dict):
            means[name] = mean_figures(values)
        else:
            means[name] = first if values == [first] * len(runs) else np.mean(values, axis=0).tolist()
    return means | ({"f1_by_seed": [run["f1"] for run in runs]} if "intervals" in means else {})
