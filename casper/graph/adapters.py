"""TMFAug, MFAug and HFAug as scikit-learn transformers: addresses in, augmented features out.

The samples are addresses, so a pipeline can be split into folds and tuned like any other. No label is read.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from casper.errors import InputError
from casper.graph.accounts import AccountGraph, Moment
from casper.graph.augmentation import PRESETS, Augmentation, augment, checked_features
from casper.graph.features import FEATURE_NAMES, account_features, signed_log
from casper.graph.walks import squash, walk_sums

NodeFeatures = np.ndarray | Callable[[AccountGraph], np.ndarray] | None


class _Adapter(TransformerMixin, BaseEstimator):
    graph: AccountGraph
    features: NodeFeatures
    as_of: Moment | None

    def fit(self, X: Iterable[str] | None = None, y: Any = None) -> Self:
        self.graph_ = self.graph.as_of(self.as_of)
        source = self._account_features if self.features is None else self.features
        self.features_ = checked_features(self.graph_, source(self.graph_) if callable(source) else source)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        own = FEATURE_NAMES if self.features is None else [f"x{i}" for i in range(self.features_.shape[1])]
        return np.array(self._column_names(own), object)

    def _account_features(self, graph: AccountGraph) -> np.ndarray:
        return signed_log(account_features(graph))

    def _column_names(self, own: Sequence[str]) -> Sequence[str]:
        return own

    def _addresses(self, X: Any) -> list[str]:
        check_is_fitted(self)
        column = np.asarray(X)
        if column.ndim == 0 or column.size != len(column):
            raise InputError(
                f"X has shape {column.shape}, but must list addresses; pass node features as `features`"
            )
        return column.ravel().tolist()


class TMFAug(_Adapter):
    """Time-aware metapath feature augmentation. `Augmentation` describes the other settings.

    Args:
        features: A matrix with a row for each of `graph.addresses`, or a function that makes one from the
            graph as of the cut-off. The default is the 15 account features, under a signed logarithm.
        as_of: Ignore everything after this Unix time, ISO time or date.
        pool: Addresses to filter and normalise across, as the paper does. By default each stands alone.
    """

    def __init__(
        self,
        graph: AccountGraph,
        features: NodeFeatures = None,
        *,
        as_of: Moment | None = None,
        order: str | None = None,
        keep: float = Augmentation.keep,
        refine: bool = Augmentation.refine,
        metapaths: str = Augmentation.metapaths,
        combine: str = Augmentation.combine,
        pool: Sequence[str] | None = None,
    ) -> None:
        self.graph = graph
        self.features = features
        self.as_of = as_of
        self.order = order
        self.keep = keep
        self.refine = refine
        self.metapaths = metapaths
        self.combine = combine
        self.pool = pool

    @classmethod
    def paper(cls, graph: AccountGraph, pool: Sequence[str], **settings: Any) -> Self:
        """The paper's literal method, with `pool` as its extracted targets."""
        return cls(graph, pool=pool, order=PRESETS["paper"].order).set_params(**settings)

    def transform(self, X: Any) -> np.ndarray:
        addresses = self._addresses(X)
        pool = [] if self.pool is None else list(self.pool)
        if self.pool is not None and not np.isin(self.graph_.nodes(addresses), self.graph_.nodes(pool)).all():
            raise InputError(
                "every address to transform must be in `pool`, or its result would depend on its batch"
            )
        return augment(self.graph_, self.features_, addresses + pool, self._settings()).features[
            : len(addresses)
        ]

    def _settings(self) -> Augmentation:
        return Augmentation(
            self._order(), self.keep, self.refine, self.metapaths, self.pool is not None, self.combine
        )

    def _order(self) -> str | None:
        return self.order

    def _column_names(self, own: Sequence[str]) -> Sequence[str]:
        return self._settings().column_names(own)


class MFAug(TMFAug):
    """TMFAug without time: every call pairs with every payout, and `order` has no effect."""

    def _order(self) -> str:
        return "none"


class HFAug(_Adapter):
    """The sum of the features along one seeded walk. Sums of the default features are scaled by arctan.

    Args:
        walk: A key of `walks.WALKS`.
    """

    def __init__(
        self,
        graph: AccountGraph,
        features: NodeFeatures = None,
        *,
        as_of: Moment | None = None,
        walk: str = "called",
        random_state: int = 0,
    ) -> None:
        self.graph = graph
        self.features = features
        self.as_of = as_of
        self.walk = walk
        self.random_state = random_state

    def transform(self, X: Any) -> np.ndarray:
        addresses = self._addresses(X)
        sums = walk_sums(self.graph_, self.features_, addresses, self.walk, self.random_state)
        return squash(sums) if self.features is None else sums

    def _account_features(self, graph: AccountGraph) -> np.ndarray:
        return account_features(graph)
