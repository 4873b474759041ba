"""Top-K filtering of the merged paths (section 5.3), and the sum of features along them (eq. 5-8)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from casper.graph.features import ratio
from casper.graph.merging import Block, blocks
from casper.graph.routes import Route


@dataclass
class Aggregate:
    """One target's sums over one metapath.

    Attributes:
        features: Eq. 8.
        normalised_weight: The sum of eq. 6 over the kept paths.
        weight: The paths that the kept merged paths stand for.
    """

    features: np.ndarray
    normalised_weight: float = 0
    weight: int = 0
    merged_paths: int = 0
    kept_paths: int = 0


def aggregate(pool: Sequence[Route], features: np.ndarray, keep: float, refine: bool) -> dict[int, Aggregate]:
    """Filter and normalise the routes of one metapath together, and sum them by target.

    Args:
        keep: The share of merged paths to keep, heaviest first, with every tie at the cut.
        refine: Whether each refined class is cut on its own.
    """
    sums = defaultdict[int, Aggregate](lambda: Aggregate(np.zeros(features.shape[1])))
    histograms = defaultdict[str, Counter[int]](Counter)
    for route in pool:
        for block in blocks(route):
            for name, weights in zip(
                _groups(route, refine), (block.to_another, block.to_caller), strict=True
            ):
                histogram = _histogram(weights)
                histograms[name].update(histogram)
                sums[route.target].merged_paths += sum(histogram.values())
    cuts = {name: _lightest_kept(histogram, keep) for name, histogram in histograms.items()}

    def kept(route: Route) -> Iterator[Block]:
        for block in blocks(route):
            for name, weights in zip(
                _groups(route, refine), (block.to_another, block.to_caller), strict=True
            ):
                weights *= weights >= cuts[name]
            yield block

    # A lone route has all of a caller's paths in one block, which saves this pass.
    caller_totals = None
    if len(pool) > 1:
        caller_totals = np.zeros(len(features))
        for block in (block for route in pool for block in kept(route)):
            caller_totals[block.callers] += _caller_weights(block)
    for route in pool:
        _add_route(sums[route.target], route, kept(route), caller_totals, features)
    return dict(sums)


def _groups(route: Route, refine: bool) -> tuple[str, str]:
    return route.classes if refine else (route.metapath, route.metapath)


def _histogram(weights: np.ndarray) -> dict[int, int]:
    if weights.max() < weights.size:  # then counting is faster than sorting
        counts = np.bincount(weights.ravel())
        distinct = np.flatnonzero(counts)
        counts = counts[distinct]
    else:
        distinct, counts = np.unique(weights, return_counts=True)
    return dict(zip(distinct[distinct > 0].tolist(), counts[distinct > 0].tolist(), strict=True))


def _lightest_kept(histogram: Counter[int], keep: float) -> int:
    wanted = math.ceil(Fraction(str(keep)) * histogram.total())  # in floats, 7% of 100 would round up to 8
    for weight in sorted(histogram, reverse=True):
        wanted -= histogram[weight]
        if wanted <= 0:
            return weight
    return 1


def _caller_weights(block: Block) -> np.ndarray:
    return block.to_another.sum(axis=0) + block.to_caller


def _add_route(
    total: Aggregate,
    route: Route,
    kept: Iterator[Block],
    caller_totals: np.ndarray | None,
    features: np.ndarray,
) -> None:
    payee_shares, normalised_weight = np.zeros(1), 0.0
    for block in kept:
        weights = _caller_weights(block)
        scale = ratio(1, weights if caller_totals is None else caller_totals[block.callers])
        payee_shares = payee_shares + block.to_another @ scale
        normalised_weight += weights @ scale
        total.features += _weighted_sum((weights + block.to_caller) * scale, block.callers, features)
        total.weight += int(weights.sum())
        total.kept_paths += int(np.count_nonzero(block.to_another) + np.count_nonzero(block.to_caller))
    inner = np.array([route.target] if route.middle is None else [route.target, route.middle])
    total.features += _weighted_sum(payee_shares, block.payees, features)
    total.features += _weighted_sum(np.full(len(inner), normalised_weight), inner, features)
    total.normalised_weight += normalised_weight


def _weighted_sum(shares: np.ndarray, nodes: np.ndarray, features: np.ndarray) -> np.ndarray:
    on_path = shares > 0  # a missing feature of an account on no kept path must not spread
    return shares[on_path] @ features[nodes[on_path]]
