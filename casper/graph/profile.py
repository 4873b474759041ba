"""Describes a contract by its own transfers alone, so that one export and a whole crawl give the same row.

In a crawl, a payee's features include its dealings with other contracts, and the types of accounts are known.
One contract's export has neither. Explorers and crawls also count calls without value differently.
"""

from collections.abc import Sequence

import numpy as np

from casper.graph.accounts import AccountGraph, Edges
from casper.graph.augmentation import Augmentation, augment
from casper.graph.features import FEATURE_NAMES, account_features, ratio, signed_log

_TIMELESS = [name for name in FEATURE_NAMES if name != "lifetime_days"]
_SETTINGS = Augmentation(order="none", metapaths="p1")
_OUTCOMES = (
    "log_depositors",
    "log_payees",
    "depositors_paid",
    "depositors_gained",
    "depositors_even",
    "payees_deposited",
    "payouts_to_depositors",
    "largest_payee",
    "largest_depositor",
    "payouts_per_deposit",
    "median_return",
)
PROFILE_NAMES = (*_SETTINGS.column_names(_TIMELESS), *_OUTCOMES)
_ROUNDING = 1e-6


def profiles(graph: AccountGraph, addresses: Sequence[str]) -> np.ndarray:
    """Shape (addresses, `PROFILE_NAMES`): MFAug's output, and how the contract's counterparties fared."""
    rows = [_profile(own_graph(graph, node), graph.addresses[node]) for node in graph.nodes(addresses)]
    return np.reshape(rows, (-1, len(PROFILE_NAMES)))


def own_graph(graph: AccountGraph, node: int) -> AccountGraph:
    """The node's transfers with other accounts, merged and timeless. Only the node is a contract."""
    received, sent = graph.transfers_of(node)
    others = np.concatenate([received.sender, sent.receiver])
    accounts = np.union1d(others, [node])
    centre, kept = np.searchsorted(accounts, node), others != node
    is_payout = np.arange(len(others)) >= len(received.sender)
    keys, edge = np.unique((np.searchsorted(accounts, others) * 2 + is_payout)[kept], return_inverse=True)
    count = np.bincount(edge, np.concatenate([received.transfers, sent.transfers])[kept]).astype(np.int64)
    ether = np.bincount(edge, np.concatenate([received.ether, sent.ether])[kept]).astype(float)
    other, is_payout = np.divmod(keys, 2)
    ends = np.where(is_payout, centre, other), np.where(is_payout, other, centre)
    edges = Edges(*ends, count, count, ether, None, *[np.full(len(keys), np.nan)] * 3)
    return AccountGraph(graph.addresses[accounts], np.where(accounts == node, -np.inf, np.inf), edges)


def _profile(own: AccountGraph, address: str) -> np.ndarray:
    features = account_features(own)[:, : len(_TIMELESS)]
    column, centre = dict(zip(_TIMELESS, features.T, strict=True)), own.is_contract
    # To pay out more than came in shows missing rows, which the papers' crawl has only for negatives.
    column["out_in_ratio"][centre] = column["out_in_ratio"][centre].round(6).clip(max=1)
    column["balance"][centre] = column["balance"][centre].round(6).clip(min=0)
    paths = augment(own, signed_log(features), [address], _SETTINGS).features[0]

    paid, got = column["out_total"][~centre], column["in_total"][~centre]
    deposited, was_paid = paid > 0, got > 0
    returns = ratio(got, paid)[deposited]
    shares = [
        ((deposited & was_paid).sum(), deposited.sum()),
        ((returns > 1 + _ROUNDING).sum(), deposited.sum()),
        ((abs(returns - 1) <= _ROUNDING).sum(), deposited.sum()),
        ((deposited & was_paid).sum(), was_paid.sum()),
        (got[deposited].sum(), got.sum()),
        (got.max(initial=0), got.sum()),
        (paid.max(initial=0), paid.sum()),
    ]
    pace = np.log1p(column["out_count"][centre]) - np.log1p(column["in_count"][centre])
    usual = np.median(returns[returns > 0]) if returns.any() else 0
    sizes = np.log1p([deposited.sum(), was_paid.sum()])
    return np.concatenate([paths, sizes, ratio(*np.array(shares, float).T), pace, [np.log1p(usual)]])
