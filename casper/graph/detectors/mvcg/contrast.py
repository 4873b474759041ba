"""The contrastive losses within and across views (section 4.4)."""

import torch
from torch.nn.functional import normalize

WITHIN_WEIGHT, ACROSS_WEIGHT = 0.7, 0.3
TEMPERATURE = 0.5


def contrastive_loss(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """InfoNCE between two noisy embeddings of every view, each of shape (views, contracts, width).

    A contract's embedding in one view must pick out that contract among the second embeddings: those of the
    same view, and those of each other view.
    """
    cosines = torch.einsum("aid,bjd->abij", normalize(first, dim=2), normalize(second, dim=2))
    by_pair = -(cosines / TEMPERATURE).log_softmax(3).diagonal(dim1=2, dim2=3).mean(2)
    is_within = torch.eye(len(first), dtype=torch.bool)
    across = by_pair[~is_within].mean() if len(first) > 1 else 0
    return WITHIN_WEIGHT * by_pair[is_within].mean() + ACROSS_WEIGHT * across
