"""Trains a network on most of the training rows, and stops it by the loss on the rest."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from casper.graph.detectors.interface import Training

MOST_EPOCHS = 150
_PATIENCE = 20
_WEIGHT_DECAY = 5e-4

Loss = Callable[[torch.Tensor], torch.Tensor]
"""Of the logits of every row. It reads only its own rows."""


class Network(torch.nn.Module):
    """It holds its graph, and `forward()` gives the logit of every row."""

    def training_loss(self, fit: Loss) -> torch.Tensor:
        return fit(self())

    def validated_logits(self, validate: Loss) -> torch.Tensor:
        """Called after each epoch, with no gradient. A network may adapt to the validation loss here."""
        return self()


def descend(build: Callable[[], Network], training: Training, learning_rate: float) -> np.ndarray:
    """Every row's probability, at the epoch with the lowest validation loss."""
    validation = training.validation_folds()[0]
    fit, validate = (_loss(training, rows) for rows in (training.without(validation).rows, validation))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(training.seed)
        network = build()
        optimiser = torch.optim.Adam(
            network.parameters(), learning_rate, weight_decay=_WEIGHT_DECAY, fused=True
        )
        lowest, best_epoch, best = np.inf, 0, torch.zeros(len(training.labels))
        for epoch in range(MOST_EPOCHS):
            optimiser.zero_grad()
            network.train().training_loss(fit).backward()
            optimiser.step()
            with torch.no_grad():
                logits = network.eval().validated_logits(validate)
            if (loss := validate(logits).item()) < lowest:
                lowest, best_epoch, best = loss, epoch, logits
            if epoch - best_epoch >= _PATIENCE:
                break
    return best.double().sigmoid().numpy()


def _loss(training: Training, rows: np.ndarray) -> Loss:
    """Cross-entropy in which the two classes of the training rows weigh the same."""
    negatives, positives = np.bincount(training.labels[training.rows])
    labels, balance = torch.tensor(training.labels[rows]).float(), torch.tensor(negatives / positives).float()
    places = torch.tensor(rows)
    return lambda logits: binary_cross_entropy_with_logits(logits[places], labels, pos_weight=balance)
