"""A detector's figures, pooled out of fold."""

import numpy as np

from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.figures import Figures, figures_of
from casper.graph.detectors.interface import Training, held_out_scores
from casper.graph.detectors.methods import Method


def cross_validate(data: LabelledGraph, method: Method, split: str = "family", seed: int = 0) -> Figures:
    """The detector sees the whole graph, and no label of the fold that it scores."""
    folds = data.folds(split, seed)
    tests = [folds == name for name in np.unique(folds)]
    training = Training(data.labels, data.families, seed)
    scores = held_out_scores(method.prepare(data, seed), training, tests)
    return figures_of(data, folds, scores)
