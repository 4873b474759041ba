"""Trains the whole encoder on labels, under a linear head. This is the SourceP baseline."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from accelerate import Accelerator
from scipy.special import expit, logit
from torch import nn
from torch.nn import functional

from casper.encoder.inputs import Window
from casper.encoder.model import GraphEncoder
from casper.metrics import best_threshold
from casper.training.run import rate_factor

_BATCH_SIZE = 16
_SCORED_TOGETHER = 256
_HEAD_RATE = 1e-2
_CUT_ROWS = 256

Contracts = Sequence[Sequence[Window]]


class FineTuned(nn.Module):
    def __init__(self, encoder: GraphEncoder) -> None:
        super().__init__()
        self._accelerator = Accelerator()
        self.encoder = deepcopy(encoder)
        self.encoder.prefer_fast_backward(self._accelerator.device)
        self.head = nn.Linear(encoder.embedding_size, 1)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.to(self._accelerator.device)

    def forward(self, contracts: Contracts) -> torch.Tensor:
        with self._accelerator.autocast():
            embeddings = self.encoder.embed(contracts)
        return self.head(embeddings).squeeze(1).cpu()

    def fit(
        self, contracts: Contracts, labels: np.ndarray, weights: np.ndarray, steps: int, rate: float = 5e-4
    ) -> "FineTuned":
        """Each batch has as many of one class as of the other, since positives are rare."""
        rng, rates = np.random.default_rng(0), (rate, _HEAD_RATE)
        optimizer = torch.optim.AdamW([{"params": part.parameters()} for part in (self.encoder, self.head)])
        chances = [weights * (labels == label) / weights[labels == label].sum() for label in (0, 1)]
        targets = torch.arange(2.0).repeat_interleave(_BATCH_SIZE // 2)
        for step in range(steps):
            rows = np.concatenate([rng.choice(len(labels), _BATCH_SIZE // 2, p=chance) for chance in chances])
            for group, peak in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = peak * rate_factor(step, steps, 0.1)
            functional.binary_cross_entropy_with_logits(
                self([contracts[row] for row in rows]), targets
            ).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        # Even batches overstate the positives, so zero is moved to the best cut of a sample of training rows.
        rows = np.concatenate([rng.choice(len(labels), _CUT_ROWS, p=chance) for chance in chances])
        shares = np.bincount(labels, weights)[labels[rows]]
        cut = best_threshold(labels[rows], expit(self.scores([contracts[row] for row in rows])), shares)
        with torch.no_grad():
            self.head.bias -= logit(cut)
        return self

    @torch.no_grad()
    def scores(self, contracts: Contracts) -> np.ndarray:
        """Scores that flag from zero up."""
        starts = range(0, len(contracts), _SCORED_TOGETHER)
        return (
            torch.cat([self(contracts[start : start + _SCORED_TOGETHER]) for start in starts]).float().numpy()
        )
