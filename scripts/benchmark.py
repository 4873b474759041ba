"""Times each feature through the command line and Python, beside its peer, and prints the docs' tables.

Usage: python scripts/benchmark.py DATA [--only PART...], on an idle machine. DATA is as docs/data.md has it.
"""

import argparse
import platform
import tempfile
from pathlib import Path

from loky import cpu_count
from speed import analysis, scanning, training, transactions

PARTS = {
    "scan": scanning.scans,
    "start": scanning.cold_start,
    "python": scanning.python_calls,
    "embed": scanning.embedding,
    "analysis": analysis.beside_the_parser,
    "length": analysis.longer_contracts,
    "loss": training.triple_loss,
    "pretrain": training.waiting_for_data,
    "transactions": transactions.metapaths,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    print(f"{cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](arguments.data, Path(scratch))
