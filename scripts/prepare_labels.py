"""Writes the labels that the Ponzi detector trains on, as one table for each data set.

Usage: python scripts/prepare_labels.py DATA_DIR OUTPUT_DIR
"""

import argparse
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

LABEL_COLUMNS = {
    "reviewed": "label",
    "xblock": "label_reviewed",
    "other_lists": "label_reviewed",
    "modern": "label",
}


def prepare_labels(data: Path, output: Path) -> list[Path]:
    output.mkdir(parents=True, exist_ok=True)
    if output.samefile(data):
        raise SystemExit("The output folder must not be the data folder, whose tables it would replace.")
    paths = []
    for name, column in LABEL_COLUMNS.items():
        table = pq.read_table(data / f"{name}.parquet")
        usable = pc.field(column).is_valid()  # a null here is borderline, not unlabelled
        if name == "other_lists":
            # Many of its published positives are not Ponzis. Those that were confirmed have a scheme.
            usable &= (pc.field(column) == 0) | pc.field("scheme").is_valid()
        table = table.filter(usable).select(["id", "source", "family", "fold", column])
        paths.append(output / f"{name}.parquet")
        pq.write_table(table.rename_columns([*table.column_names[:-1], "label"]), paths[-1])
    return paths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    prepare_labels(arguments.data, arguments.output)
