"""Counts the marks of the crawl that give the label away, and runs the timed path on the real histories.

Usage: python scripts/check_graph.py DATA_DIR
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from tabulation import print_table

from casper import Detector, Histories
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.inputs import Inputs, manual_features
from casper.graph.features import FEATURE_NAMES, account_features
from casper.sources import Source, read_sources

_BUSIEST = 20


def print_artefacts(data: LabelledGraph, sources: dict[str, Source], folder: Path) -> None:
    inputs, edges = Inputs(data.graph, tuple(data.addresses.tolist())), data.graph.edges
    balance = account_features(data.graph)[inputs.targets, FEATURE_NAMES.index("balance")]
    nodes = pq.read_table(folder / "nodes.parquet", columns=["address", "clean"]).to_pydict()
    agrees = dict(zip(nodes["address"], nodes["clean"], strict=True))
    links = inputs.links()[inputs.targets]
    shared = (links @ links.T).toarray() * (data.families[:, None] != data.families)
    busiest = np.argsort(-links.sum(axis=0), kind="stable")[:_BUSIEST]
    marks = {
        "Pays out more than came in": balance < -1e-6,
        "Has an edge to itself": np.isin(inputs.targets, edges.sender[edges.sender == edges.receiver]),
        "The authors' features disagree with the edges": [not agrees[item] for item in data.addresses],
        "Has no source, and so no family": [address not in sources for address in data.addresses],
        "Shares no account with another family": shared.sum(axis=1) == 0,
        f"Dealt with one of the {_BUSIEST} accounts that touch the most contracts": links[:, busiest].sum(
            axis=1
        )
        > 0,
    }
    rows = [
        [name, *(np.sum(mark, where=data.labels == label) for label in (1, 0))]
        for name, mark in marks.items()
    ]
    print_table(["Contracts", "Ponzis", "Others"], rows)


def print_histories(histories: Histories, sources: dict[str, Source]) -> None:
    """They are all listed as Ponzis, so none of this is a detection score."""
    graph, addresses = histories.study.graph, tuple(histories.study.targets)
    timed, timeless = (
        manual_features(Inputs(graph, addresses, kind))[graph.nodes(addresses)]
        for kind in ("tmfaug", "mfaug")
    )
    detector = Detector.load()
    alone = list(detector.scan_all(sources[address] for address in addresses if address in sources))
    pairs = list(zip(alone, histories.apply(alone, detector), strict=True))
    changed = [code for code, fused in pairs if code.verdict != fused.verdict]
    print_table(
        ["Real histories", "Contracts"],
        [
            ["With finite TMFAug features", np.isfinite(timed).all(axis=1).sum()],
            ["Whose TMFAug features differ from MFAug's", (~np.isclose(timed, timeless)).any(axis=1).sum()],
            ["Scanned with their source", len(pairs)],
            ["Whose verdict the history changes", len(changed)],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of graph/, history/ and the labelled tables")
    data = parser.parse_args().data
    tables = [data / f"{name}.parquet" for name in ("other_lists", "xblock")]
    sources = {source.id: source for source in read_sources(tables)}
    print_artefacts(LabelledGraph.read(data / "graph"), sources, data / "graph")
    exports = [data / "history" / name for name in ("transactions.parquet", "contracts.csv")]
    print_histories(Histories.read(*exports), sources)


if __name__ == "__main__":
    main()
