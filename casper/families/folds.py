"""Folds that never split a family, and weights that stop a large family from dominating."""

import warnings

import numpy as np


def family_sizes(families: np.ndarray) -> np.ndarray:
    """For each row, how many rows its family has."""
    _, members, sizes = np.unique(families, return_inverse=True, return_counts=True)
    return sizes[members]


def training_weights(families: np.ndarray) -> np.ndarray:
    return family_sizes(families) ** -0.5


def family_folds(labels: np.ndarray, families: np.ndarray, most: int, seed: int) -> np.ndarray | None:
    """A fold for each row, or None if there are too few families to keep both classes in training."""
    from sklearn.model_selection import StratifiedGroupKFold  # scoring a model needs no `train` extra

    count = min(most, *(len(np.unique(families[labels == label])) for label in (0, 1)))
    if count < 2:
        return None
    folds = np.zeros(len(labels), int)
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for fold, (training, held_out) in enumerate(splitter.split(labels, labels, families)):
            if len(np.unique(labels[training])) < 2:
                return None
            folds[held_out] = fold
    return folds
