"""The one table that every export is read into, and the column operations that its users share."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SCHEMA = pa.schema(
    {
        "tx_hash": pa.large_string(),
        "block": pa.int64(),
        "timestamp": pa.int64(),
        "trace": pa.large_string(),
        "kind": pa.large_string(),
        "type": pa.large_string(),
        "from": pa.large_string(),
        "to": pa.large_string(),
        "value_wei": pa.large_string(),  # text, since no Arrow integer holds 256 bits
        "selector": pa.large_string(),
        "is_error": pa.bool_(),
        "transaction_index": pa.int64(),
    }
)
BORROWED_CODE = ("delegatecall", "callcode")
"""These run another account's code as the caller. Their value stays where it is."""


@dataclass(frozen=True)
class Gap:
    """Why a history is incomplete, and the Unix time up to which it is whole, if that is known."""

    reason: str
    complete_until: int | None = None


@dataclass(frozen=True)
class History:
    """Transactions and their internal calls, each once, in the order they ran.

    Attributes:
        table: Has the columns of `SCHEMA`.
        contracts: The contracts that the input says it is about. Each maps to the gap in its history,
            or to None.
        warnings: What the files could not tell.
    """

    table: pa.Table
    contracts: dict[str, Gap | None] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def ranks(*columns: pa.Array | pa.ChunkedArray | np.ndarray) -> np.ndarray:
    """Number the rows 0, 1, ... in the columns' sort order. Equal rows share a number; nulls come last."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if not isinstance(column, np.ndarray):
            distinct = pc.unique(column).sort()
            column = pc.index_in(column, distinct).to_numpy()
        combined = np.unique(combined * (int(column.max(initial=0)) + 1) + column, return_inverse=True)[1]
    return combined


def mask(condition: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(condition.fill_null(False), bool)


def is_one_of(column: pa.Array | pa.ChunkedArray, *words: str) -> np.ndarray:
    return mask(pc.is_in(column, pa.array(words, column.type)))


def transaction_order(table: pa.Table) -> np.ndarray:
    """Each row's transaction, numbered as they ran. The hash stands in where the index is missing."""
    return ranks(table["block"], table["transaction_index"], table["tx_hash"])


def execution_order(table: pa.Table) -> np.ndarray:
    """Each row's rank by (block, transaction, trace position). Internal calls with no trace tie."""
    traces = sorted(pc.unique(table["trace"]).drop_null().to_pylist(), key=_trace_position)
    position = pc.index_in(table["trace"], pa.array(traces, pa.large_string()))
    return ranks(transaction_order(table), is_one_of(table["kind"], "internal"), position)


def _trace_position(trace: str) -> tuple[list[int], str]:
    return [int(step) for step in trace.lstrip("#").split("_")], trace
