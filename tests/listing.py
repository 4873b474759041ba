"""The slow, obvious forms of the metapath formulas and the account features, from a list of calls."""

import math
import statistics
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
from histories import CONTRACTS, ETHER

BEFORE = {
    "position": lambda a, b: (a.block, a.index, a.trace) < (b.block, b.index, b.trace),
    "timestamp": lambda a, b: a.timestamp < b.timestamp,
    "timestamp_ties": lambda a, b: a.timestamp <= b.timestamp,
    "none": lambda a, b: True,
}


def messages(calls):
    return [call for call in calls if not call.failed and call.type != "delegatecall"]


def listed_paths(calls, target, before):
    """How many paths there are for each class and sequence of accounts."""
    sent = messages(calls)
    payouts = [call for call in sent if call.wei and call.receiver not in CONTRACTS]
    onward = [call for call in sent if call.sender == target and call.receiver in CONTRACTS]
    paths = Counter()
    for first in sent:
        if first.receiver != target or first.sender in CONTRACTS:
            continue
        for last in payouts:
            same = first.sender == last.receiver
            if last.sender == target and before(first, last):
                paths["p12" if same else "p11", (first.sender, target, last.receiver)] += 1
            for hop in onward:
                if hop.receiver == last.sender and before(first, hop) and before(hop, last):
                    name = (
                        ("p24" if same else "p23") if hop.receiver == target else ("p22" if same else "p21")
                    )
                    paths[name, (first.sender, target, hop.receiver, last.receiver)] += 1
    return paths


def class_totals(paths):
    totals = dict.fromkeys(["p11", "p12", "p21", "p22", "p23", "p24"], 0)
    for (name, _), weight in paths.items():
        totals[name] += weight
    return totals


def top_k(paths, keep, refine):
    groups = defaultdict(dict)
    for (name, accounts), weight in paths.items():
        groups[name if refine else name[:2]][name, accounts] = weight
    kept = {}
    for group in groups.values():
        cut = sorted(group.values(), reverse=True)[math.ceil(Fraction(str(keep)) * len(group)) - 1]
        kept |= {path: weight for path, weight in group.items() if weight >= cut}
    return kept


def augmented(calls, features, targets, settings):
    """Each target's row, where `features` maps an address to its vector."""
    own = {target: listed_paths(calls, target, BEFORE[settings.order]) for target in targets}
    rows = []
    for target in targets:
        pool = sum(own.values(), Counter()) if settings.pooled else own[target]
        kept = top_k(pool, settings.keep, settings.refine)
        parts, weights = [], []
        for metapath in settings.metapaths.split("+"):
            paths = {accounts: weight for (name, accounts), weight in kept.items() if name[:2] == metapath}
            mine = {accounts: weight for accounts, weight in paths.items() if accounts[1] == target}
            shares = {a: w / sum(v for b, v in paths.items() if b[0] == a[0]) for a, w in mine.items()}
            part = np.zeros(len(features[target]))
            for accounts, share in shares.items():
                part += share * sum(features[account] for account in accounts)
            parts.append(part if settings.pooled or not shares else part / sum(shares.values()))
            weights.append(sum(mine.values()))
        counts = [
            count for name, count in class_totals(own[target]).items() if name[:2] in settings.metapaths
        ]
        if settings.combine == "sum":
            rows.append(features[target] + sum(parts))
        else:
            rows.append(np.concatenate([features[target], *parts, np.log1p(weights + counts)]))
    return np.array(rows)


def features_of(calls, address):
    def side(amounts):
        if not amounts:
            return [0] * 6
        gini = sum(abs(a - b) for a in amounts for b in amounts) / (2 * len(amounts) * sum(amounts))
        mean, variance = statistics.mean(amounts), statistics.pvariance(amounts)
        return [sum(amounts), mean, max(amounts), variance, len(amounts), gini]

    own = [call for call in messages(calls) if address in (call.sender, call.receiver)]
    received = [Fraction(call.wei, ETHER) for call in own if call.wei and call.receiver == address]
    sent = [Fraction(call.wei, ETHER) for call in own if call.wei and call.sender == address]
    days = (own[-1].timestamp - own[0].timestamp) / 86_400 if own else 0
    ratio = sum(sent) / sum(received) if received else 0
    return [float(value) for value in (*side(received), *side(sent), ratio, sum(received) - sum(sent), days)]
