"""Files and folders of exports -> one history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from casper.errors import InputError
from casper.graph.history.files import check_row_count, read_batches
from casper.graph.history.formats import CONTRACT_LIST, Format
from casper.graph.history.merge import Export, merge
from casper.graph.history.rows import is_between_accounts, read_contracts, read_rows
from casper.graph.history.saved import read_coverage
from casper.graph.history.table import SCHEMA, Gap, History, is_one_of
from casper.sources.saved import SOURCE_SUFFIX

_SUFFIXES = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")


def read_history(*paths: str | Path) -> History:
    """Read exports of transactions, in any mix of formats, and lists of the contracts they are about.

    Raises:
        InputError: If a file or any cell that is needed cannot be read. It names the file and the row.
    """
    files = list_files(paths)
    contracts: dict[str, Gap | None] = {}
    batches: dict[tuple[str, Format], list[pa.Table]] = defaultdict(list)
    count = 0
    for batch in (batch for path in files for batch in read_batches(path)):
        if batch.format is CONTRACT_LIST:
            contracts |= read_contracts(batch)
        else:
            count += len(batch.places)
            check_row_count(count, batch.export)
            batches[batch.export, batch.format].append(read_rows(batch))
    if contracts and not batches:
        raise InputError("the input lists contracts, but no transactions; add the exports of their histories")
    contracts |= _downloaded(files)

    tables = {key: pa.concat_tables(parts) for key, parts in batches.items()}
    exports = [
        Export(rows.filter(is_between_accounts(rows)), format_.numbering)
        for (_, format_), rows in tables.items()
    ]
    table = merge(exports)
    left_out = count - sum(export.rows.num_rows for export in exports)
    warnings = (*_cap_warnings(tables), *_table_warnings(table, left_out))
    return History(settled(table), contracts, warnings)


def settled(table: pa.Table) -> pa.Table:
    """The table with each call of unknown outcome taken as a success."""
    index = SCHEMA.get_field_index("is_error")
    return table.set_column(index, "is_error", table["is_error"].fill_null(False))


def list_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the tables directly inside the folders named. Each comes once."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path.is_dir():
            found = [p for p in sorted(path.glob("[!.]*")) if p.suffix.lower() in _SUFFIXES and p.is_file()]
            found = [p for p in found if not p.name.endswith(SOURCE_SUFFIX)]  # `casper fetch` saves both
            if not found:
                raise InputError(f"{path} holds no Parquet, CSV or JSON file; name the folder that has them")
        elif path.is_file():
            found = [path]
        elif path.exists():
            raise InputError(f"{path} is not a file; save it as one")
        else:
            raise InputError(f"{path} does not exist; check the path")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def _downloaded(files: list[Path]) -> dict[str, Gap | None]:
    coverages = list(filter(None, map(read_coverage, files)))
    chains = sorted({coverage.chain for coverage in coverages})
    if len(chains) > 1:
        raise InputError(f"the files were fetched from chains {chains}; give one chain at a time")
    # One complete download of an address makes up for a broken one.
    return {item.address: item.gap for item in sorted(coverages, key=lambda item: item.gap is None)}


def _cap_warnings(tables: dict[tuple[str, Format], pa.Table]) -> Iterator[str]:
    def listing(format_: Format, rows: pa.Table) -> tuple[Format, bool]:
        return format_, bool(is_one_of(rows["kind"], "internal").any())

    # A full page is no sign of a cut if a shorter page of the same listing follows it.
    ended = {listing(f, rows) for (_, f), rows in tables.items() if len(rows) not in f.row_caps}
    for (export, format_), rows in tables.items():
        if listing(format_, rows) not in ended:
            yield (
                f"{export} has exactly {len(rows):,} rows, the most that an explorer gives; "
                "more may follow, so add the next page, or use `casper fetch --transactions`"
            )


def _table_warnings(table: pa.Table, left_out: int) -> Iterator[str]:
    if left_out:
        yield f"{left_out:,} block rewards or self-destructs without parties are left out"
    if unknown := table["is_error"].null_count:
        yield f"{unknown:,} calls have no success flag and count as successful; add the traces"
    internal = is_one_of(table["kind"], "internal")
    if len(table) and not internal.any():
        yield "there are no internal transactions, which is where a contract's payouts are listed; add them"
    elif len(table) and internal.all():
        yield "there are only internal transactions; add the ordinary ones, which hold most deposits"
