"""Leaves a whole lineage of modern schemes out of training."""

import re
from collections.abc import Iterator

import numpy as np

from casper.evaluation.protocols import Split
from casper.training.examples import Examples
from detector.tables import Tables

# Each lineage's own function names, which find its copies in the other tables too.
LINEAGES = {
    "forsage_matrix": r"(?i)x3Matrix|x6Matrix|findFreeX\d+Referrer|updateX\d+Referrer",
    "egg_miner": r"(?i)calculateEgg|hatchEggs|sellEggs|marketEggs|\bPSNH\b",
    "roi_stake": r"(?i)getUserDividends|getUserReferralBonus|REFERRAL_PERCENTS",
}


def lineage_splits(tables: Tables, examples: Examples) -> Iterator[Split]:
    groups = tables.column("group")
    for name, pattern in LINEAGES.items():
        test = np.flatnonzero(groups == name)
        copies = [
            any(re.search(pattern, text) for text in source.files.values()) for source in tables.sources
        ]
        members = np.union1d(test, np.flatnonzero(copies))
        yield Split(name, np.flatnonzero(~examples.relatives(members)), test)
