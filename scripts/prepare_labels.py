"""Writes the labels that the Ponzi detector trains on, as one table for each data set, and its pool.

Usage: python scripts/prepare_labels.py DATA_DIR OUTPUT_DIR
"""

import argparse
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq

OWN_LABELS = Path(__file__).with_name("labels")
LABEL_COLUMNS = {
    "reviewed": "label",
    "xblock": "label_reviewed",
    "other_lists": "label_reviewed",
    "modern": "label",
}
POOL = "pool.parquet"
_KEPT = ("id", "source", "label", "family", "fold", "scheme", "payout_functions", "group")


def prepare_labels(data: Path, output: Path) -> list[Path]:
    """The paths of the labelled tables. The pool, which is the rows that were not read, is `POOL`."""
    output.mkdir(parents=True, exist_ok=True)
    if output.samefile(data):
        raise SystemExit("The output folder must not be the data folder, whose tables it would replace.")
    tables = {name: _public_table(data, name) for name in LABEL_COLUMNS}
    unlabelled, added = pq.read_table(data / "unlabelled.parquet"), _own_table("added.csv")
    sources = unlabelled["source"].take(pc.index_in(added["id"], unlabelled["id"]))
    tables["added"] = added.append_column("source", sources)
    tables["written"] = pyarrow.json.read_json(OWN_LABELS / "written.jsonl")
    pq.write_table(unlabelled.filter(~pc.field("id").isin(added["id"])), output / POOL)
    for name, table in tables.items():
        labelled = table.filter(pc.field("label").is_valid())  # a null here is borderline, not unlabelled
        kept = [column for column in _KEPT if column in table.column_names]
        pq.write_table(labelled.select(kept), output / f"{name}.parquet")
    return [output / f"{name}.parquet" for name in tables]


def _public_table(data: Path, name: str) -> pa.Table:
    table = pq.read_table(data / f"{name}.parquet")
    table = table.set_column(table.column_names.index("label"), "label", table[LABEL_COLUMNS[name]])
    if name != "other_lists":
        return table
    # Many of its published positives are not Ponzis, and those that were confirmed have a scheme.
    # Some of its negatives are, or are borderline.
    is_disputed = pc.field("family").isin(_own_table("disputed.csv")["family"])
    return table.filter(((pc.field("label") == 0) & ~is_disputed) | pc.field("scheme").is_valid())


def _own_table(name: str) -> pa.Table:
    options = pyarrow.csv.ConvertOptions(column_types={"id": pa.string()}, strings_can_be_null=True)
    return pyarrow.csv.read_csv(OWN_LABELS / name, convert_options=options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    prepare_labels(arguments.data, arguments.output)
