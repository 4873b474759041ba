"""TMFAug and MFAug on any node features. This needs only numpy; `adapters` wraps it for scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casper.errors import InputError
from casper.graph.accounts import AccountGraph
from casper.graph.aggregation import Aggregate, aggregate
from casper.graph.counting import class_counts
from casper.graph.features import ratio
from casper.graph.merging import check_size
from casper.graph.routes import CLASSES, finest_order, routes

_CHOICES = {"metapaths": ("p1", "p2", "p1+p2"), "combine": ("concatenate", "sum")}


@dataclass(frozen=True)
class Augmentation:
    """The settings of TMFAug. With `order="none"` it is MFAug.

    Attributes:
        order: What "before" means: one of `routes.ORDERS`. None is the finest that the graph has.
        keep: The paper's K: the share of merged paths to keep.
        refine: Cut each of the six classes on its own, and not P1 and P2 as wholes.
        metapaths: `p1`, `p2` or `p1+p2`.
        pooled: The paper's literal form: filter and normalise across all targets, and do not average.
            A target's result then depends on the other targets.
        combine: `concatenate`, or `sum` to add the parts to the target's own features and keep their width.
    """

    order: str | None = None
    keep: float = 0.1
    refine: bool = True
    metapaths: str = "p1+p2"
    pooled: bool = False
    combine: str = "concatenate"

    def __post_init__(self) -> None:
        if not 0 < self.keep <= 1:
            raise InputError(f"keep is a share above 0 and at most 1, such as 0.1 for 10%, not {self.keep}")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")

    @property
    def parts(self) -> list[str]:
        return self.metapaths.split("+")

    @property
    def classes(self) -> list[str]:
        return [name for name in CLASSES if name[:2] in self.parts]

    def order_for(self, graph: AccountGraph) -> str:
        if self.order is None and finest_order(graph) == "none":
            raise InputError("TMFAug needs blocks or timestamps, and this graph has neither; use MFAug")
        return self.order or finest_order(graph)

    def column_names(self, own: Sequence[str]) -> list[str]:
        if self.combine == "sum":
            return list(own)
        return [
            *own,
            *(f"{part}_{name}" for part in self.parts for name in own),
            *(f"log_{part}_weight" for part in self.parts),
            *(f"log_{name}" for name in self.classes),
        ]


PRESETS = {"default": Augmentation(), "paper": Augmentation(order="timestamp", pooled=True)}


@dataclass(frozen=True)
class Augmented:
    """`features` has a row for each target. `kept_share` gives each metapath's share of merged paths kept."""

    features: np.ndarray
    kept_share: dict[str, np.ndarray]


def augment(
    graph: AccountGraph,
    features: np.ndarray,
    addresses: Sequence[str],
    settings: Augmentation = PRESETS["default"],
) -> Augmented:
    """Add to each target's features those of the accounts on its paths.

    Args:
        features: Shape (accounts, width), in the order of `graph.addresses`.
    """
    features, order = checked_features(graph, features), settings.order_for(graph)
    targets, row_of = np.unique(graph.nodes(addresses), return_inverse=True)
    found = {target: list(routes(graph, target, order)) for target in targets.tolist()}
    every_route = [route for own in found.values() for route in own]
    for route in every_route:
        check_size(route, graph.addresses[route.target])

    parts, weights, kept_share = [], [], {}
    no_paths = Aggregate(np.zeros(features.shape[1]))
    for metapath in settings.parts:
        by_target: dict[int, Aggregate] = {}
        for pool in [every_route] if settings.pooled else filter(None, found.values()):
            chosen = [route for route in pool if route.metapath == metapath]
            by_target |= aggregate(chosen, features, settings.keep, settings.refine)
        sums = [by_target.get(target, no_paths) for target in found]
        part = np.array([item.features for item in sums]).reshape(-1, features.shape[1])
        if not settings.pooled:
            part *= ratio(1, np.array([item.normalised_weight for item in sums]))[:, None]
        parts.append(part)
        weights.append(np.array([item.weight for item in sums], float))
        kept, merged = np.array([(item.kept_paths, item.merged_paths) for item in sums]).reshape(-1, 2).T
        kept_share[metapath] = ratio(kept, merged)[row_of]

    if settings.combine == "sum":
        return Augmented((features[targets] + sum(parts))[row_of], kept_share)
    counts = [class_counts(own) for own in found.values()]
    sizes = [*weights, *(np.array([row[name] for row in counts], float) for name in settings.classes)]
    return Augmented(np.column_stack([features[targets], *parts, *np.log1p(sizes)])[row_of], kept_share)


def checked_features(graph: AccountGraph, features: np.ndarray) -> np.ndarray:
    features = np.asarray(features, float)
    if features.ndim != 2 or len(features) != len(graph.addresses) or not features.shape[1]:
        raise InputError(
            f"the features have shape {features.shape}; they need a row for each of the "
            f"{len(graph.addresses)} accounts in `graph.addresses`"
        )
    return features
