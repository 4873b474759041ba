"""What each pre-training stage minimises."""

import torch
from torch import Tensor, distributed, nn
from torch.nn import functional

from casper.encoder.inputs import Window
from casper.encoder.model import GraphEncoder
from casper.training.batches import MaskedBatch
from casper.training.loss import ContrastiveLoss, retrieval_accuracy


class Objectives(nn.Module):
    def __init__(self, encoder: GraphEncoder, contrast: ContrastiveLoss) -> None:
        super().__init__()
        self.encoder = encoder
        self.contrast = contrast

    def forward(self, stage: str, batch: MaskedBatch | list[list[Window]]) -> dict[str, Tensor]:
        """The `loss` of a batch, and the stage's accuracy."""
        return getattr(self, stage)(batch)

    def masked(self, batch: MaskedBatch) -> dict[str, Tensor]:
        states = self.encoder.hidden_states(batch.inputs)
        logits = self.encoder.token_logits(states[torch.from_numpy(batch.hidden).to(states.device)]).float()
        answers = torch.from_numpy(batch.answers).to(states.device)
        accuracy = (logits.argmax(1) == answers).float().mean()
        return {"loss": functional.cross_entropy(logits, answers), "token_accuracy": accuracy}

    def contrastive(self, batch: list[list[Window]]) -> dict[str, Tensor]:
        views = self.encoder.project(self.encoder.embed(batch)).float().unflatten(0, (3, -1))
        if distributed.is_available() and distributed.is_initialized():
            views = _with_other_processes(views)
        return {"loss": self.contrast(*views), "retrieval_accuracy": retrieval_accuracy(*views)}


def _with_other_processes(views: Tensor) -> Tensor:
    """Join every process's views, (3, N, d), so that their contracts are negatives too."""
    count = distributed.get_world_size()
    parts = [torch.empty_like(views) for _ in range(count)]
    distributed.all_gather(parts, views.detach())
    # Each process finds only its own share of the gradient, and the shares are then averaged, not summed.
    parts[distributed.get_rank()] = views.detach() + count * (views - views.detach())
    return torch.cat(parts, dim=1)
