"""Turns a batch of raw columns into rows of the one table. A cell that cannot be read stops the reading."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casper.errors import InputError
from casper.graph.history import values
from casper.graph.history.files import Batch
from casper.graph.history.table import BORROWED_CODE, SCHEMA, Gap, is_one_of, mask
from casper.sources.addresses import read_address

_TEXT = pa.large_string()
_ROLE_NAMES = {"tx_hash": "transaction hash", "value_in": "Value_IN", "value_out": "Value_OUT"}


def read_rows(batch: Batch) -> pa.Table:
    """The batch in the columns of `SCHEMA`. `is_error` is null where the export does not say."""
    cells = _Cells(batch)
    cells.check_columns()
    stated_type = pc.coalesce(
        *(cells.read(role, values.call_type) for role in ("call_type", "type", "internal_type"))
    )
    trace = pc.coalesce(cells.read("trace", values.trace), cells.read("call_number", values.call_number))
    receiver = cells.read("to", read_address)
    type_ = pc.coalesce(stated_type, _choose(mask(receiver.is_null()), "create", "call"))
    internal = mask(trace.is_valid()) | mask(cells.read("internal_type", values.call_type).is_valid())
    moves_nothing = is_one_of(type_, *BORROWED_CODE, "staticcall")
    columns = {
        "tx_hash": cells.read("tx_hash", values.transaction_hash),
        "block": cells.read("block", values.position, pa.int64()),
        "timestamp": cells.read("timestamp", values.timestamp, pa.int64()),
        "trace": trace,
        "kind": pc.coalesce(
            cells.read("kind", values.kind),
            _choose(internal | batch.format.all_internal, "internal", "external"),
        ),
        "type": type_,
        "from": cells.read("from", read_address),
        "to": pc.coalesce(receiver, cells.read("created", read_address)),
        "value_wei": _choose(moves_nothing, "0", cells.wei()),
        "selector": _choose(is_one_of(type_, "create"), None, cells.read("selector", values.selector)),
        "is_error": cells.failed(),
        "transaction_index": cells.read("transaction_index", values.position, pa.int64()),
    }
    rows = pa.table(columns, schema=SCHEMA)
    _check_blanks(rows, cells)
    return rows


def is_between_accounts(rows: pa.Table) -> np.ndarray:
    """False for block rewards, and for the self-destructs that Geth traces with no parties."""
    unnamed = is_one_of(rows["type"], "suicide") & mask(pc.or_(rows["from"].is_null(), rows["to"].is_null()))
    return ~(unnamed | is_one_of(rows["type"], "reward"))


def read_contracts(batch: Batch) -> dict[str, Gap | None]:
    """The addresses in a list of contracts, each with the gap in its history, or None."""
    cells = _Cells(batch)
    addresses = cells.read("address", read_address)
    cells.refuse(mask(addresses.is_null()), "address")
    states = cells.read("history", str.lower).to_pylist()
    ends = cells.read("complete_until", values.timestamp, pa.int64()).to_pylist()
    return {
        address: None if state in (None, "complete") else _gap(state, end)
        for address, state, end in zip(addresses.to_pylist(), states, ends, strict=True)
    }


def _gap(state: str, complete_until: int | None) -> Gap:
    reason = f"it is marked {state!r}"
    if complete_until is not None:
        moment = datetime.fromtimestamp(complete_until, UTC)
        reason += f", and is whole only with --as-of {moment:%Y-%m-%dT%H:%M:%S} or earlier"
    return Gap(reason, complete_until)


def _check_blanks(rows: pa.Table, cells: "_Cells") -> None:
    blank = {name: mask(rows[name].is_null()) & is_between_accounts(rows) for name in rows.column_names}
    cells.refuse(blank["from"], "from")
    cells.refuse(blank["value_wei"], "value")
    # Exports with no column for the new address leave a creation without one, and so does a failure.
    may_lack_receiver = is_one_of(rows["type"], "create") & (
        mask(rows["is_error"]) | ("created" not in cells.roles)
    )
    cells.refuse(blank["to"] & ~may_lack_receiver, "to")
    cells.refuse(blank["tx_hash"] & (blank["block"] | blank["transaction_index"]), "tx_hash")
    cells.refuse(blank["block"] & blank["timestamp"], "block")


def _choose(condition: np.ndarray, yes: str | None, no: str | pa.Array) -> pa.Array:
    return pc.if_else(condition, pa.scalar(yes, _TEXT), pa.scalar(no, _TEXT) if isinstance(no, str) else no)


class _Cells:
    """Reads a batch's columns by role, and says where a bad cell is."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.roles = batch.format.roles(batch.columns)

    def check_columns(self) -> None:
        format_ = self.batch.format
        time = "timestamp" if "timestamp" in self.roles else "block"
        missing = [role for role in ("from", "to", time, *format_.required) if role not in self.roles]
        if not format_.outcome_optional and not format_.outcomes.keys() & self.batch.columns:
            missing.append(next(iter(format_.outcomes)))
        if missing:
            raise InputError(
                f"{self.batch.export} looks like {format_.name}, but has no column for "
                f"{' or '.join(_ROLE_NAMES.get(role, role) for role in missing)}; export it with every column"
            )

    def read(self, role: str, reader: Callable[[str], Any], type_: pa.DataType = _TEXT) -> pa.Array:
        """The role's column. A blank cell is null, and so is the whole of a column that is absent."""
        if role not in self.roles:
            return pa.nulls(len(self.batch.places), type_)
        return self._map(self.roles[role], lambda text: reader(text) if text else None, type_)

    def wei(self) -> pa.Array:
        if "value_in" not in self.roles:
            return self.read("value", values.wei)
        sides = ("value_in", "value_out")
        reader = values.coin_reader(text for side in sides for text in self._distinct(self.roles[side])[0])
        received, sent = (self.read(side, reader) for side in sides)
        self.refuse(mask(received.is_null()), "value_in")
        self.refuse(mask(sent.is_null()), "value_out")
        return pc.if_else(pc.equal(received, "0"), sent, received)

    def failed(self) -> pa.Array:
        """True where any column says so, and null where none says anything."""
        outcomes = self.batch.format.outcomes
        verdicts = [
            self._map(key, outcomes[key], pa.bool_()) for key in outcomes if key in self.batch.columns
        ]
        unknown = pa.nulls(len(self.batch.places), pa.int8())
        return pc.max_element_wise(unknown, *(verdict.cast(pa.int8()) for verdict in verdicts)).cast(
            pa.bool_()
        )

    def refuse(self, blank: np.ndarray, role: str) -> None:
        if blank.any():
            name = self.batch.names.get(self.roles.get(role, ""), _ROLE_NAMES.get(role, role))
            raise self._error(int(blank.argmax()), name, "the cell is empty; fill it in or remove the row")

    def _distinct(self, key: str) -> tuple[list[str], pa.Array]:
        column = self.batch.columns[key]
        distinct = pc.unique(column)
        return [values.as_text(cell) for cell in distinct.to_pylist()], pc.index_in(column, distinct)

    def _map(self, key: str, reader: Callable[[str], Any], type_: pa.DataType) -> pa.Array:
        """Apply `reader` once to each distinct cell."""
        texts, indices = self._distinct(key)
        results = []
        for index, text in enumerate(texts):
            try:
                results.append(reader(text))
            except ValueError as error:
                raise self._error(indices.index(index).as_py(), self.batch.names[key], str(error)) from None
        return pa.array(results, type_).take(indices)

    def _error(self, row: int, column: str, cause: str) -> InputError:
        batch = self.batch
        place = f"{batch.export}, {batch.unit} {batch.places[row]}, column `{column}`"
        advice = "" if "; " in cause else "; correct the cell, or export the file again"
        return InputError(f"{place}: {cause}{advice}")
