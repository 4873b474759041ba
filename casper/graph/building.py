"""Builds the graph from a history, or from a folder of nodes and merged edges."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from casper.errors import InputError
from casper.graph.accounts import WEI_PER_ETHER, AccountGraph, Edges
from casper.graph.history import History
from casper.graph.history.table import BORROWED_CODE, execution_order, is_one_of, mask
from casper.sources.addresses import read_address

_TEXT = pa.large_string()
_NODE_COLUMNS = pa.schema({"address": _TEXT, "type": _TEXT})
_EDGE_COLUMNS = pa.schema(
    {"from": _TEXT, "to": _TEXT, "relation": _TEXT, "count": pa.int64(), "value_eth": pa.float64()}
)


def build_graph(history: History, contracts: Iterable[str] = ()) -> AccountGraph:
    """The graph of a history's successful messages.

    Args:
        contracts: Addresses known to be contracts, beside those that the history lists, creates, or shows
            sending an internal call.
    """
    table = history.table
    declared = pa.array([*history.contracts, *map(read_address, contracts)], _TEXT)
    addresses = pc.unique(pa.chunked_array([*table["from"].chunks, *table["to"].chunks, declared]))
    addresses = addresses.drop_null().sort()
    sender, receiver = _nodes(table["from"], addresses), _nodes(table["to"], addresses)
    timestamp, block = (np.asarray(table[name].cast(pa.float64())) for name in ("timestamp", "block"))
    happened = ~mask(table["is_error"]) & (receiver >= 0)

    since = np.full(len(addresses), np.inf)
    seen = np.nan_to_num(timestamp, nan=-np.inf)
    internal, created = is_one_of(table["kind"], "internal"), happened & is_one_of(table["type"], "create")
    np.minimum.at(since, sender[internal], seen[internal])
    np.minimum.at(since, receiver[created], seen[created])
    since[_nodes(declared, addresses)] = -np.inf

    wei = np.array([int(amount) for amount in table["value_wei"].to_pylist()], object)
    edges = Edges(
        sender,
        receiver,
        calls=np.ones(len(table), np.int64),
        transfers=(wei > 0).astype(np.int64),
        ether=(wei / WEI_PER_ETHER).astype(float),
        wei=wei,
        timestamp=timestamp,
        block=block,
        position=np.where(np.isnan(block), np.nan, execution_order(table)),
    )
    is_edge = happened & ~is_one_of(table["type"], *BORROWED_CODE)
    return AccountGraph(np.array(addresses.to_pylist(), str), since, edges.take(is_edge))


def is_merged_graph(path: Path) -> bool:
    return (path / "edges.parquet").is_file()


def read_merged_graph(folder: str | Path) -> AccountGraph:
    """A graph whose edges each stand for `count` calls or transfers, and have no time."""
    node_path, edge_path = Path(folder, "nodes.parquet"), Path(folder, "edges.parquet")
    nodes, table = (
        _read_table(node_path, _NODE_COLUMNS).sort_by("address"),
        _read_table(edge_path, _EDGE_COLUMNS),
    )
    addresses = nodes["address"].combine_chunks()
    sender, receiver = _nodes(table["from"], addresses), _nodes(table["to"], addresses)
    count, ether = table["count"].to_numpy(), table["value_eth"].to_numpy()
    is_call, is_transfer = is_one_of(table["relation"], "call"), is_one_of(table["relation"], "trans")
    _require(len(pc.unique(addresses)) == len(addresses), node_path, "an address is listed twice")
    _require(is_one_of(nodes["type"], "ca", "eoa"), node_path, "a `type` is neither ca nor eoa")
    _require((sender >= 0) & (receiver >= 0), edge_path, f"an account is not in {node_path.name}")
    _require(is_call | is_transfer, edge_path, "a `relation` is neither call nor trans")
    _require((count > 0) & (ether >= 0), edge_path, "a `count` is below 1, or a `value_eth` below 0")
    unknown = np.full(len(table), np.nan)
    return AccountGraph(
        np.array(addresses.to_pylist(), str),
        np.where(is_one_of(nodes["type"], "ca"), -np.inf, np.inf),
        Edges(
            sender, receiver, count * is_call, count * is_transfer, ether * is_transfer, None, *[unknown] * 3
        ),
    )


def labelled_addresses(folder: str | Path) -> list[str]:
    """The nodes of a merged graph that have a `label`."""
    nodes = pq.read_table(Path(folder, "nodes.parquet"))
    return (
        nodes["address"].filter(nodes["label"].is_valid()).to_pylist()
        if "label" in nodes.column_names
        else []
    )


def _nodes(column: pa.Array | pa.ChunkedArray, addresses: pa.Array) -> np.ndarray:
    return np.asarray(pc.index_in(column, addresses).fill_null(-1), np.int64)


def _read_table(path: Path, schema: pa.Schema) -> pa.Table:
    try:
        table = pq.read_table(path).select(schema.names).cast(schema)
    except (pa.ArrowException, OSError, KeyError):
        raise InputError(
            f"{path} must be a Parquet file with the columns {', '.join(schema.names)}"
        ) from None
    _require(not any(column.null_count for column in table.columns), path, "a cell is empty")
    columns = [pc.utf8_lower(column) if column.type == _TEXT else column for column in table.columns]
    return pa.table(columns, schema=schema)


def _require(condition: bool | np.ndarray, path: Path, fault: str) -> None:
    if not np.all(condition):
        raise InputError(f"{path} cannot be used: {fault}")
