"""Scores of a detector's verdicts, computed from counts."""

from typing import Any

import numpy as np

from casper.families.folds import family_sizes

_DRAWS = 2000


def measure(
    labels: np.ndarray, scores: np.ndarray, flagged: np.ndarray, families: np.ndarray | None
) -> dict[str, Any]:
    """The figures for some labelled rows. A score of NaN means not assessed.

    A positive that is not assessed is a miss. False alarms are counted among assessed negatives.
    """
    positive, assessed = labels == 1, ~np.isnan(scores)
    outcomes = {
        "true_positives": positive & flagged,
        "false_positives": ~positive & flagged,
        "false_negatives": positive & ~flagged,
        "true_negatives": ~positive & ~flagged & assessed,
    }
    counts = {name: int(rows.sum()) for name, rows in outcomes.items()}
    hits, alarms, misses, passes = counts.values()
    figures = {
        "f1": _f1(hits, alarms, misses),
        "precision": _share(hits, hits + alarms),
        "recall": _share(hits, hits + misses),
        "auprc": _average_precision(labels, scores),
        "false_alarm_rate": _share(alarms, alarms + passes),
        "not_assessed": _share(int((~assessed).sum()), len(labels)),
    }
    if families is not None:
        weights = 1 / family_sizes(families)
        figures["f1_by_family"] = _f1(*(weights[rows].sum() for rows in list(outcomes.values())[:3]))
    groups = np.arange(len(labels)) if families is None else families
    intervals = _intervals(list(outcomes.values())[:3], groups)
    return {**figures, "intervals": intervals, "rows": len(labels), **counts}


def _intervals(outcomes: list[np.ndarray], families: np.ndarray) -> dict[str, list[float]]:
    """95% bootstrap intervals. Whole families are drawn, since copies are right or wrong together."""
    members = np.unique(families, return_inverse=True)[1]
    # Families with the same hits, alarms and misses are alike, so only the number of each kind is drawn.
    kinds, counts = np.unique([np.bincount(members, rows) for rows in outcomes], axis=1, return_counts=True)
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), _DRAWS)
    hits, alarms, misses = kinds @ draws.T
    wholes = {"f1": hits + (alarms + misses) / 2, "precision": hits + alarms, "recall": hits + misses}
    return {
        name: np.quantile(hits / np.maximum(whole, 1), [0.025, 0.975]).tolist()
        for name, whole in wholes.items()
    }


def class_figures(truth: np.ndarray, verdicts: np.ndarray) -> dict[str, Any]:
    """For a task whose classes have names. A row that is not assessed counts as wrong."""
    right = truth == verdicts
    by_class = {
        str(name): _share(
            2 * (right & (truth == name)).sum(), (truth == name).sum() + (verdicts == name).sum()
        )
        for name in np.unique(truth)
    }
    return {
        "accuracy": float(right.mean()),
        "macro_f1": float(np.mean([*by_class.values()])),
        "f1_by_class": by_class,
    }


def precision_recall(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The precision and recall at each distinct score, from the highest down."""
    assessed = ~np.isnan(scores)
    _, hits, flagged = _curve(labels[assessed] == 1, scores[assessed], np.ones(assessed.sum()))
    return hits / flagged, hits / max(1, (labels == 1).sum())


def calibration_error(labels: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> float:
    """The mean gap between probability and share of positives, over bins of equal width."""
    assessed = ~np.isnan(probabilities)
    labels, probabilities = labels[assessed], probabilities[assessed]
    places = np.minimum(probabilities * bins, bins - 1).astype(int)
    return _share(np.abs(np.bincount(places, labels - probabilities)).sum(), len(labels))


def best_threshold(labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> float:
    """The cut with the highest weighted F1, midway between the two scores around it."""
    cuts, hits, flagged = _curve(labels == 1, probabilities, weights)
    best = np.argmax(2 * hits / (flagged + hits[-1]))
    return float((cuts[best] + np.append(cuts, 0)[best + 1]) / 2)


def _curve(
    positive: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score from the highest down, with the positives and all rows at or above it."""
    negated, ranks = np.unique(-scores, return_inverse=True)
    return -negated, np.bincount(ranks, weights * positive).cumsum(), np.bincount(ranks, weights).cumsum()


def _average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    precision, recall = precision_recall(labels, scores)
    return float(np.diff(recall, prepend=0) @ precision)


def _f1(hits: float, alarms: float, misses: float) -> float:
    return _share(2 * hits, 2 * hits + alarms + misses)


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
