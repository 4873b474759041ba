"""Transaction histories, the graph of accounts, and the features that metapaths add to it.

Everything here runs on the plain install, except `casper.graph.adapters`, which needs scikit-learn.
"""

from casper.graph.accounts import AccountGraph
from casper.graph.augmentation import Augmentation, augment
from casper.graph.building import build_graph, read_merged_graph
from casper.graph.counting import count_paths
from casper.graph.features import FEATURE_NAMES, account_features
from casper.graph.history import History, read_history
from casper.graph.merging import weighted_paths

__all__ = [
    "FEATURE_NAMES",
    "AccountGraph",
    "Augmentation",
    "History",
    "account_features",
    "augment",
    "build_graph",
    "count_paths",
    "read_history",
    "read_merged_graph",
    "weighted_paths",
]
