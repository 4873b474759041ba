"""Downloads an address's history into a file that is also the state to resume from."""

import time
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from casper.errors import InputError
from casper.graph.history.files import batch_of_records, check_row_count
from casper.graph.history.merge import Export, merge
from casper.graph.history.paging import Stretch, read_stretches
from casper.graph.history.reading import read_history, settled
from casper.graph.history.rows import is_between_accounts, read_rows
from casper.graph.history.saved import Coverage, read_coverage, save_history
from casper.graph.history.table import SCHEMA
from casper.sources.addresses import read_address
from casper.sources.explorer import Explorer

_ACTIONS = {"external": "txlist", "internal": "txlistinternal"}
_SECONDS_BETWEEN_SAVES = 30


def fetch_history(
    explorer: Explorer, address: str, path: Path, progress: Callable[[int], object] = lambda rows: None
) -> Coverage:
    """Bring the history in `path` up to date. If this is stopped, what arrived is saved and marked.

    Args:
        progress: Is told how many rows each step brought.

    Raises:
        InputError: If the explorer gives up, or `path` holds something else.
    """
    coverage, table = _resume(path, Coverage(read_address(address), explorer.chain, explorer.name))
    unsaved, saved_at = False, time.monotonic()

    def save(stopped: str | None) -> None:
        coverage.stopped = stopped
        save_history(path, coverage, settled(merge([Export(table)])))

    try:
        for kind, action in _ACTIONS.items():
            for stretch in read_stretches(explorer, action, coverage.address, coverage.resume_from[kind]):
                table = _extended(
                    table, kind, stretch, f"{explorer.name}'s {action} from block {stretch.first_block}"
                )
                coverage.resume_from[kind] = stretch.last_block
                if stretch.crowded:
                    coverage.crowded_blocks = sorted({*coverage.crowded_blocks, stretch.last_block})
                unsaved = True
                progress(len(stretch.rows))
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    save("it was interrupted")
                    saved_at = time.monotonic()
    except BaseException as error:
        if unsaved:
            save(str(error) if isinstance(error, InputError) else "it was interrupted")
        raise
    save(None)
    return coverage


def _resume(path: Path, wanted: Coverage) -> tuple[Coverage, pa.Table]:
    if not path.exists():
        return wanted, SCHEMA.empty_table()
    saved = read_coverage(path)
    if saved is None:
        raise InputError(f"{path} exists and was not written by `casper fetch`; choose another --output")
    if (saved.address, saved.chain, saved.explorer) != (wanted.address, wanted.chain, wanted.explorer):
        raise InputError(
            f"{path} holds {saved.address} on chain {saved.chain} from {saved.explorer}; "
            "choose another --output"
        )
    return saved, read_history(path).table


def _extended(table: pa.Table, kind: str, stretch: Stretch, export: str) -> pa.Table:
    rows = read_rows(batch_of_records(export, stretch.rows))
    check_row_count(len(table) + len(rows), export)
    # A block that is read again replaces what was saved of it, in case the chain was reorganised.
    earlier = table.filter((pc.field("kind") != kind) | (pc.field("block") < stretch.first_block))
    return pa.concat_tables([earlier, rows.filter(is_between_accounts(rows))])
