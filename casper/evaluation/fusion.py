"""Code alone, transactions alone and both together, out of fold and on the same contracts."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from casper.detection.fusion import (
    HISTORY_ALONE_THRESHOLD,
    MOST_SHIFT,
    Stack,
    has_enough_depositors,
    log_odds,
)
from casper.errors import InputError
from casper.evaluation.code_side import CodeSide
from casper.families.folds import training_weights
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.figures import Figures, figures_of
from casper.graph.detectors.interface import Scorer, Training, held_out_scores
from casper.graph.profile import profiles
from casper.metrics import calibration_error
from casper.sources.labels import UNLABELLED, require_both_classes

_INVERSE_PENALTY = 1.0


def fit_stack(code: np.ndarray, history: np.ndarray, training: Training) -> Stack:
    """From probabilities that were each given without the row's own label. A row needs both."""
    sides = np.column_stack([code, history])
    rows = training.rows[~np.isnan(sides[training.rows]).any(axis=1)]
    require_both_classes(training.labels[rows], "the training contracts whose code can be read")
    model = LogisticRegression(C=_INVERSE_PENALTY)
    model.fit(log_odds(sides[rows]), training.labels[rows], training_weights(training.families[rows]))
    code_weight, history_weight = model.coef_[0].tolist()
    return Stack(code_weight, history_weight, model.intercept_.item())


def for_scanning(stack: Stack, training: Training) -> Stack:
    """The stack without the graph's share of Ponzis, which is far above that among what users scan.

    The code keeps its own calibration. The history adds how far it moves the odds from that share.
    """
    rows, weight = training.rows, max(stack.history_weight, 0.0)
    share = np.average(training.labels[rows], weights=training_weights(training.families[rows]))
    return Stack(1.0, weight, -weight * log_odds(share).item(), MOST_SHIFT)


def fusion_figures(
    data: LabelledGraph, scorer: Scorer, code: CodeSide, folds: np.ndarray, seed: int
) -> dict[str, Figures]:
    """Each stack learns from the other folds, each scored by models that saw neither it nor the test fold."""
    names = np.unique(folds).tolist()
    if len(names) < 3:
        raise InputError("fusion needs at least 3 folds, to fit on scores from unseen ones; change `fold`")

    def code_without(*hidden: str) -> tuple[np.ndarray, float]:
        return code.without(np.isin(folds, hidden), hidden if folds is data.given_folds else (), seed)

    scores = defaultdict[str, np.ndarray](lambda: np.full(len(folds), np.nan))
    thresholds = np.zeros(len(folds))
    is_telling = has_enough_depositors(profiles(data.graph, data.addresses.tolist()))
    for name in names:
        test, others = folds == name, [other for other in names if other != name]
        training = Training(data.labels, data.families, seed).without(test)
        inner_code = np.full(len(folds), np.nan)
        for other in others:
            inner_code[folds == other] = code_without(name, other)[0][folds == other]
        inner_history = held_out_scores(scorer, training, [folds == other for other in others])
        stack = fit_stack(inner_code, inner_history, training)
        (by_code, thresholds[test]), by_history = code_without(name), scorer(training)
        # Some of a stack's gain is only a new threshold for the graph's share of Ponzis. This shows how much.
        silent = np.full(len(folds), 0.5)
        recalibrated = fit_stack(inner_code, silent, training).probabilities(by_code, silent)
        is_weighed = is_telling & (~np.isnan(by_code) | (by_history >= HISTORY_ALONE_THRESHOLD))
        for key, found in {
            "fused_unbounded": stack.probabilities(by_code, by_history),
            "code_only": by_code,
            "transactions_only": by_history,
            "code_recalibrated": np.where(np.isnan(by_code), np.nan, recalibrated),
            "fused": for_scanning(stack, training).probabilities(
                by_code, np.where(is_weighed, by_history, np.nan)
            ),
        }.items():
            scores[key][test] = found[test]

    scored = replace(data, labels=np.where(code.has_source, data.labels, UNLABELLED))
    rows = scored.labels != UNLABELLED
    return {
        key: figures_of(scored, folds, found, thresholds if key in ("code_only", "fused") else 0.5)
        | {"calibration_error": calibration_error(scored.labels[rows], found[rows])}
        for key, found in scores.items()
    }
