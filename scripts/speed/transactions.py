"""Path counting and TMFAug on real histories, beside a plain enumeration."""

import json
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from casper.graph import (
    AccountGraph,
    History,
    account_features,
    augment,
    build_graph,
    count_paths,
    read_history,
)
from casper.graph.routes import CLASSES
from speed.measuring import median_seconds, run_python

_ENUMERATED_ROWS = 10_000
_COPIES = 10


def enumerate_paths(graph: AccountGraph, address: str, merge: bool) -> Counter[object]:
    """Visit every P1 path in plain Python, and tally it by its class, or by its accounts if `merge`."""
    target, edges = graph.nodes([address])[0], graph.edges

    def events(rows: np.ndarray, ends: np.ndarray) -> list[tuple[int, float]]:
        return list(zip(ends[rows].tolist(), edges.position[rows].tolist(), strict=True))

    calls = events(graph.calls_to(target, from_contracts=False), edges.sender)
    payouts = events(graph.transfers_from(target, to_contracts=False), edges.receiver)
    return Counter(
        (caller, payee) if merge else caller == payee
        for caller, called in calls
        for payee, paid in payouts
        if called < paid
    )


def compare_with_enumeration(rows: pa.Table, address: str) -> None:
    graph = build_graph(History(rows), [address])
    features, paths = account_features(graph), sum(count_paths(graph, address).values())
    print(f"| {len(rows):,} rows, {paths:,} paths | Enumeration | Ours | Speed |\n|---|---|---|---|")
    for name, merge, ours in (
        ("Counts by class", False, partial(count_paths, graph, address)),
        (
            "Merged paths; ours also filters and aggregates",
            True,
            partial(augment, graph, features, [address]),
        ),
    ):
        start = time.perf_counter()
        found = enumerate_paths(graph, address, merge).total()
        listing = time.perf_counter() - start
        if found != paths:
            raise SystemExit(f"the enumeration found {found} paths, and the count {paths}")
        taken = median_seconds(ours, 21)
        print(
            f"| {name} | {1000 * listing:,.0f} ms | {1000 * taken:,.2f} ms | {listing / taken:,.0f} times |"
        )


def time_commands(name: str, source: Path, method: str, scratch: Path) -> None:
    def run(*arguments: str) -> str:
        output = ("--format", "json", "--output", scratch / "records.json")
        done = run_python("-m", "casper", "graph", *arguments, source, *output)
        return f"{done.seconds:.1f} s, {done.megabytes:,.0f} MB"

    augmenting, counting = run("features", "--augment", method), run("paths")
    records = json.loads((scratch / "records.json").read_text())
    p1, p2 = (sum(record[name] for record in records for name in part) for part in (CLASSES[:2], CLASSES[2:]))
    print(f"| {name} | {p1:,} | {p2:,} | {counting} | {augmenting} |", flush=True)


def enlarged(rows: pa.Table, address: str) -> pa.Table:
    """The history again and again, each time later and with new accounts, so pairs grow a hundredfold."""
    copies = []
    for number in range(_COPIES):
        columns = {name: rows[name] for name in rows.column_names}
        for name in ("tx_hash", "from", "to"):
            renamed = pc.utf8_replace_slice(rows[name], 2, 4, f"{number:02x}")
            columns[name] = pc.if_else(pc.equal(rows[name], address), rows[name], renamed)
        for name in ("block", "timestamp"):
            first, last = pc.min_max(rows[name]).as_py().values()
            columns[name] = pc.add(rows[name], number * (last - first + 1))
        copies.append(pa.table(columns))
    return pa.concat_tables(copies)


def largest_history(history: History) -> tuple[str, pa.Table]:
    """The contract with the most rows and, among equals, the most paths."""
    graph, table = build_graph(history), history.table
    rows = Counter(table["from"].to_pylist() + table["to"].to_pylist())
    address = max(history.contracts, key=lambda a: (rows[a], sum(count_paths(graph, a).values())))
    return address, table.filter((pc.field("from") == address) | (pc.field("to") == address))


def metapaths(data: Path, scratch: Path) -> None:
    history = read_history(data / "history")
    address, rows = largest_history(history)
    compare_with_enumeration(rows[:_ENUMERATED_ROWS], address)

    print("\n| Input | P1 paths | P2 paths | `paths` | `features --augment` |\n|---|---|---|---|---|")
    name = f"All {len(history.contracts)} histories, {len(history.table):,} rows"
    time_commands(name, data / "history", "tmfaug", scratch)
    time_commands("The papers' graph, with MFAug", data / "graph", "mfaug", scratch)
    for name, table in (("The largest history", rows), ("Ten times that", enlarged(rows, address))):
        pq.write_table(table, scratch / "rows.parquet")
        time_commands(f"{name}, {len(table):,} rows", scratch / "rows.parquet", "tmfaug", scratch)
