"""Joins exports into one table, in which each call appears once and a failure reaches its children."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casper.errors import InputError
from casper.graph.history.formats import Numbering
from casper.graph.history.table import SCHEMA, execution_order, is_one_of, mask, ranks, transaction_order


@dataclass(frozen=True)
class Export:
    """The rows of one download. Two equal rows with no trace are two calls here, and one across exports."""

    rows: pa.Table
    numbering: Numbering = Numbering.ETHERSCAN


def merge(exports: Sequence[Export]) -> pa.Table:
    """The calls in the order they ran. `is_error` stays null where no export tells the outcome."""
    if not any(export.rows.num_rows for export in exports):
        return SCHEMA.empty_table()
    labelled = (_labelled(export, number) for number, export in enumerate(exports))
    rows = pa.concat_tables(labelled).combine_chunks()  # pyarrow 15 to 21 fill blanks wrongly across chunks
    rows = _share(rows, ["tx_hash"], by=["block", "transaction_index"])
    rows = _share(rows, ["block", "timestamp", "transaction_index"], by=["tx_hash"])
    rows = _share(rows, ["timestamp"], by=["block"])
    hashed = rows.filter(rows["tx_hash"].is_valid())
    _refuse_conflict(hashed, ranks(hashed["tx_hash"]), ("block", "transaction_index"))
    rows = rows.append_column("transaction", pa.array(transaction_order(rows)))
    rows = _with_failures(rows)
    is_external = is_one_of(rows["kind"], "external")
    external = _external_once(rows.filter(is_external))
    internal = _internal_once(rows.filter(~is_external))
    rows = pa.concat_tables([external, _without_top_calls(internal, external)]).select(SCHEMA.names)
    order = ranks(execution_order(rows), *(rows[name] for name in ("from", "to", "value_wei", "is_error")))
    return rows.take(np.argsort(order))


def _labelled(export: Export, number: int) -> pa.Table:
    rows = export.rows
    numbering = np.full(rows.num_rows, int(export.numbering))
    numbering[mask(pc.starts_with(rows["trace"], "#"))] = Numbering.BLOCKSCOUT
    numbering[is_one_of(rows["kind"], "internal") & mask(rows["trace"].is_null())] = Numbering.NONE
    rows = rows.append_column("numbering", pa.array(numbering))
    return rows.append_column("export", pa.array(np.full(rows.num_rows, number)))


def _groups(rows: pa.Table, *names: str) -> np.ndarray:
    return ranks(*(rows[name] for name in names))


def _any_in_group(groups: np.ndarray, condition: np.ndarray) -> np.ndarray:
    return np.isin(groups, groups[condition])


def _first_in_group(groups: np.ndarray, preference: np.ndarray) -> np.ndarray:
    """The row of each group, in group order, that has the lowest `preference`."""
    order = np.lexsort((preference, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def _replace(rows: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return rows.set_column(rows.column_names.index(name), name, column)


def _share(rows: pa.Table, names: list[str], by: list[str]) -> pa.Table:
    """Fill blanks from the rows that have the same key."""
    keyed = np.logical_and.reduce([mask(rows[key].is_valid()) for key in by])
    names = [name for name in names if 0 < rows[name].null_count < rows.num_rows]
    if names:
        groups = _groups(rows, *by)
    for name in names:
        donors = _first_in_group(groups, mask(rows[name].is_null()))[groups]
        rows = _replace(rows, name, pc.coalesce(rows[name], rows[name].take(pa.array(donors, mask=~keyed))))
    return rows


def _refuse_conflict(rows: pa.Table, groups: np.ndarray, names: Sequence[str]) -> None:
    first = _first_in_group(groups, groups)[groups]
    for name in names:
        differs = mask(pc.not_equal(rows[name], rows[name].take(first)))
        if differs.any():
            row = int(differs.argmax())
            raise InputError(
                f"transaction {rows['tx_hash'][row]} has two values of `{name}`, "
                f"{rows[name][int(first[row])]} and {rows[name][row]}; "
                "give files from one chain, and export again any that was edited or rounded"
            )


def _with_failures(rows: pa.Table) -> pa.Table:
    failed, known = mask(rows["is_error"]), mask(rows["is_error"].is_valid())
    transaction, external = rows["transaction"].to_numpy(), is_one_of(rows["kind"], "external")
    failed = failed | _any_in_group(transaction, failed & external)
    known = known | failed | _any_in_group(transaction, known & external)
    suspects = np.flatnonzero(_any_in_group(transaction, failed & ~external) & mask(rows["trace"].is_valid()))
    failed[suspects] |= _under_failed_call(rows.take(suspects), failed[suspects])
    return _replace(rows, "is_error", pa.array(failed, mask=~known))


def _under_failed_call(rows: pa.Table, failed: np.ndarray) -> np.ndarray:
    calls = list(
        zip(*(rows[name].to_pylist() for name in ("transaction", "numbering", "trace")), strict=True)
    )
    outcomes = set(zip(calls, failed.tolist(), strict=True))
    # Where a trace id names a failed call and a successful one, it cannot say whose children follow.
    reverted = {call for call, fell in outcomes if fell and (call, False) not in outcomes}
    return np.array(
        [
            any((transaction, numbering, trace[:end]) in reverted for end, c in enumerate(trace) if c == "_")
            for transaction, numbering, trace in calls
        ],
        bool,
    )


def _external_once(rows: pa.Table) -> pa.Table:
    exact = rows.filter(pc.not_equal(rows["numbering"], int(Numbering.NONE)))  # a web CSV may round amounts
    _refuse_conflict(exact, _groups(exact, "transaction"), ("from", "to", "value_wei"))
    preference = _groups(rows, "to", "numbering", "selector", "value_wei")
    return rows.take(_first_in_group(_groups(rows, "transaction"), preference))


def _internal_once(rows: pa.Table) -> pa.Table:
    parties = _groups(rows, "transaction", "from", "to")
    call = ranks(parties, rows["numbering"], pc.coalesce(rows["trace"], rows["value_wei"]))
    # Pages that were joined into one file repeat rows. Without a trace, an equal row is another call.
    untraced = np.where(mask(rows["trace"].is_null()), np.arange(rows.num_rows) + 1, 0)
    repeats = ranks(call, rows["export"], rows["value_wei"], untraced)
    kept = _first_in_group(repeats, ~mask(rows["is_error"]))
    kept = kept[_from_fullest(call[kept], rows["export"].to_numpy()[kept])]
    # Numberings cannot be matched call by call, so each pair of parties is taken from one of them.
    return rows.take(kept[_from_fullest(parties[kept], rows["numbering"].to_numpy()[kept])])


def _from_fullest(groups: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Whether each row is from the source that has the most rows of its group. A tie goes to the lowest."""
    groups = ranks(groups)
    parts = ranks(groups, source)
    sizes = np.bincount(parts)[parts]
    return parts == parts[_first_in_group(groups, ranks(sizes.max(initial=0) - sizes, source))][groups]


def _without_top_calls(internal: pa.Table, external: pa.Table) -> pa.Table:
    """Blockscout can list the transaction itself as its call number 0."""
    is_first = is_one_of(internal["trace"], "#0")
    if not is_first.any():
        return internal
    groups = _groups(pa.concat_tables([internal, external]), "transaction", "from", "to")
    return internal.filter(~(is_first & np.isin(groups[: len(internal)], groups[len(internal) :])))
