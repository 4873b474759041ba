"""The similarity of three vectors (eq. 11), from their three pair cosines."""

from collections.abc import Callable

import torch
from torch import Tensor

Similarity = Callable[[Tensor, Tensor, Tensor], Tensor]

_SMALLEST_SQUARE = 1e-12


def equiangular(ab: Tensor, bc: Tensor, ca: Tensor, ridge: float = 1e-3) -> Tensor:
    """The cosine between three unit vectors and the vector in their span that is equally far from each.

    With Gram matrix G this is `(1' (G + ridge * I)^-1 1)^(-1/2)`, less a constant under the root that
    makes equal vectors score 1. The ridge keeps it defined where views coincide, which is where
    training aims. The arguments broadcast.
    """
    p, q, r = ((1 - cosine).clamp(min=0) + ridge for cosine in (ab, bc, ca))
    # The determinant of G + ridge * I bordered by ones. It cannot fall below this floor except by rounding.
    floor = ridge * (p + q + r)
    determinant = torch.maximum(4 * p * q - (p + q - r) ** 2, floor)
    return (1 + 2 * ridge / 3 - 2 * p * q * r / determinant).clamp(min=_SMALLEST_SQUARE).sqrt()


def centroid(ab: Tensor, bc: Tensor, ca: Tensor) -> Tensor:
    """The mean cosine between three unit vectors and their sum. Unlike `equiangular`, it is monotone."""
    return (3 + 2 * (ab + bc + ca)).clamp(min=_SMALLEST_SQUARE).sqrt() / 3


def weighted(ab: Tensor, bc: Tensor, ca: Tensor) -> Tensor:
    """A weighted mean of the pair cosines. The pair of views that keep the behaviour counts double."""
    return ab / 2 + bc / 4 + ca / 4


SIMILARITIES: dict[str, Similarity] = {"equiangular": equiangular, "centroid": centroid, "weighted": weighted}
