"""All that a detector may know before it sees a label: the graph, and raw or augmented features."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from casper.errors import InputError
from casper.graph.accounts import AccountGraph
from casper.graph.adapters import HFAug, MFAug, TMFAug
from casper.graph.augmentation import Augmentation
from casper.graph.features import account_features, signed_log

FEATURES = ("raw", "hfaug", "mfaug", "tmfaug")


@dataclass(frozen=True)
class Inputs:
    """
    Attributes:
        addresses: The contracts to score, one for each row.
        features: One of `FEATURES`.
        augmentation: The settings of MFAug and TMFAug.
        whole_graph: Sample no neighbours, and start walks from every account.
    """

    graph: AccountGraph
    addresses: tuple[str, ...]
    features: str = "raw"
    augmentation: Augmentation = Augmentation()  # noqa: RUF009 (it is frozen)
    seed: int = 0
    whole_graph: bool = False

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise InputError(f"the features must be one of {', '.join(FEATURES)}, not {self.features!r}")
        if self.features == "tmfaug":
            self.augmentation.order_for(self.graph)

    @cached_property
    def targets(self) -> np.ndarray:
        return self.graph.nodes(self.addresses)

    def augmented(self, own: np.ndarray) -> np.ndarray:
        """The rows' features, from those of every node."""
        if self.features == "raw":
            return own[self.targets]
        if self.features == "hfaug":
            return HFAug(self.graph, own, random_state=self.seed).fit_transform(self.addresses)
        adapter = (MFAug if self.features == "mfaug" else TMFAug)(self.graph, own)
        settings = {
            name: getattr(self.augmentation, name) for name in ("order", "keep", "refine", "metapaths")
        }
        return adapter.set_params(**settings).fit_transform(self.addresses)

    def adjacency(self, weights: np.ndarray) -> sparse.csr_array:
        """Senders by receivers, with the sum of the edges' `weights`. A weight of 0 is no edge."""
        edges, size, kept = self.graph.edges, len(self.graph.addresses), weights > 0
        ends = edges.sender[kept], edges.receiver[kept]
        return sparse.csr_array((weights[kept].astype(float), ends), (size, size))

    def links(self) -> sparse.csr_array:
        """1 for two accounts with any message between them, in both directions."""
        directed = self.adjacency(self.graph.edges.sender != self.graph.edges.receiver)
        return (directed + directed.T).sign()


@lru_cache(maxsize=9)  # three kinds of features for three seeds
def manual_features(inputs: Inputs) -> np.ndarray:
    """Every node's account features. The rows' are augmented, and the others have 0 in the added columns.

    They all come from the edges. A data set's own features may exist only for labelled nodes, and so leak.
    """
    own = signed_log(account_features(inputs.graph))
    own = own[:, ~np.isnan(own).any(axis=0)]
    rows = inputs.augmented(own)
    features = np.pad(own, ((0, 0), (0, rows.shape[1] - own.shape[1])))
    features[inputs.targets] = rows
    return features


def row_means(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scaled so that each row that has an entry sums to 1."""
    sums = matrix.sum(axis=1)
    return (sparse.diags_array(1 / np.where(sums > 0, sums, 1)) @ matrix).tocsr()
