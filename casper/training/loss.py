"""The contrastive loss over all N³ triples of views (eq. 12), and the two that it is compared with."""

from functools import partial
from itertools import permutations

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from casper.training.settings import PretrainSettings
from casper.training.similarity import SIMILARITIES, Similarity, equiangular

_TRIPLES_PER_SLAB = 2**20


class ContrastiveLoss(nn.Module):
    def __init__(self, temperature: float = 0.05) -> None:
        super().__init__()
        if temperature <= 0:
            raise ValueError(f"temperature must be above 0, not {temperature}")
        self.temperature = temperature

    def forward(self, first: Tensor, second: Tensor, third: Tensor) -> Tensor:
        """The mean loss of three views, each (N, d), in which row i belongs to contract i."""
        if not first.shape == second.shape == third.shape or len(first) < 2:
            shapes = [tuple(view.shape) for view in (first, second, third)]
            raise ValueError(f"the views must have one shape, with at least 2 contracts, not {shapes}")
        # A small temperature magnifies the error of half precision.
        with torch.autocast(first.device.type, enabled=False):
            precision = torch.promote_types(first.dtype, torch.float32)
            return self.of_unit_views(
                *(functional.normalize(view.to(precision), dim=1) for view in (first, second, third))
            )

    def of_unit_views(self, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        raise NotImplementedError


class TripleContrastiveLoss(ContrastiveLoss):
    """Sets each contract's own triple against the N³ - N triples that mix contracts.

    Unlike eq. 12, the denominator includes the positive, so the loss is never negative.
    """

    def __init__(self, temperature: float = 0.05, similarity: Similarity = equiangular) -> None:
        super().__init__(temperature)
        self.similarity = similarity

    def of_unit_views(self, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        ab, bc, ca = a @ b.T, b @ c.T, a @ c.T
        positives = self.similarity(ab.diagonal(), bc.diagonal(), ca.diagonal()) / self.temperature
        slabs = torch.arange(len(a), device=a.device).split(max(1, _TRIPLES_PER_SLAB // len(a) ** 2))
        # A large cube is never held whole: each slab is worked out again for the backward pass.
        negatives = (
            self._negatives if len(slabs) == 1 else partial(checkpoint, self._negatives, use_reentrant=False)
        )
        total = torch.stack([negatives(rows, ab, bc, ca) for rows in slabs]).logsumexp(0)
        return functional.softplus(total - positives).mean()

    def _negatives(self, rows: Tensor, ab: Tensor, bc: Tensor, ca: Tensor) -> Tensor:
        """The log of the summed exponentials of the mixed triples whose first view is one of `rows`."""
        slab = self.similarity(ab[rows, :, None], bc[None], ca[rows, None]) / self.temperature
        return slab.index_put((rows - rows[0], rows, rows), slab.new_tensor(-torch.inf)).logsumexp((0, 1, 2))


class PairContrastiveLoss(ContrastiveLoss):
    """CLIP's loss, or SimCLR's, whose negatives include a view's own kind, averaged over the three pairs."""

    def __init__(self, temperature: float = 0.05, *, within_views: bool) -> None:
        super().__init__(temperature)
        self.within_views = within_views

    def of_unit_views(self, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        return torch.stack([self._one_way(*pair) for pair in permutations((a, b, c), 2)]).mean()

    def _one_way(self, anchors: Tensor, others: Tensor) -> Tensor:
        cosines = anchors @ others.T
        if self.within_views:
            itself = torch.eye(len(anchors), dtype=torch.bool, device=anchors.device)
            cosines = torch.cat([cosines, (anchors @ anchors.T).masked_fill(itself, -torch.inf)], dim=1)
        return functional.cross_entropy(
            cosines / self.temperature, torch.arange(len(anchors), device=anchors.device)
        )


def make_loss(settings: PretrainSettings) -> ContrastiveLoss:
    if settings.loss == "triple":
        return TripleContrastiveLoss(settings.temperature, SIMILARITIES[settings.similarity])
    return PairContrastiveLoss(settings.temperature, within_views=settings.loss == "simclr")


@torch.no_grad()
def retrieval_accuracy(first: Tensor, second: Tensor, third: Tensor) -> Tensor:
    """How often a view's nearest neighbour among the next views belongs to the same contract."""
    views = functional.normalize(torch.stack([first, second, third]).float(), dim=2)
    nearest = (views @ views.roll(1, 0).transpose(1, 2)).argmax(2)
    return (nearest == torch.arange(len(first), device=first.device)).float().mean()
