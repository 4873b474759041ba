"""A graph with labelled contracts, and the folds that they are tested in."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from sklearn.model_selection import StratifiedKFold

from casper.errors import InputError
from casper.escaping import printable
from casper.families.folds import family_folds
from casper.graph.accounts import AccountGraph
from casper.graph.building import is_merged_graph
from casper.graph.study import open_study
from casper.sources.addresses import read_address
from casper.sources.labels import UNLABELLED, cell, read_labels, require_both_classes
from casper.sources.source import Source

logger = logging.getLogger(__name__)

CONTRACT_LIST = "contracts.csv"
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class LabelledGraph:
    """Each array has a value for each of the labelled contracts, which are called rows.

    Attributes:
        labels: 1 or 0. A row that is set to `UNLABELLED` is neither trained on nor scored.
        families: A number that near-copies share. A contract with no family is one of its own.
        given_folds: The input's own, or "" throughout.
    """

    graph: AccountGraph
    addresses: np.ndarray
    labels: np.ndarray
    families: np.ndarray
    given_folds: np.ndarray

    @classmethod
    def read(cls, folder: str | Path) -> "LabelledGraph":
        """A merged graph with labelled nodes, or exports beside a labelled `contracts.csv`."""
        path = Path(folder, "nodes.parquet" if is_merged_graph(Path(folder)) else CONTRACT_LIST)
        rows = [Source(read_address(str(row["address"])), columns=row) for row in _labelled_rows(path)]
        rows = sorted((row for row in rows if cell(row, "label") not in (None, "-1")), key=lambda row: row.id)
        addresses = [row.id for row in rows]
        if len(set(addresses)) < len(rows):
            raise InputError(f"{path} lists an address twice; keep one row for each")
        labels = read_labels(rows).values if rows else np.array([UNLABELLED])
        require_both_classes(labels, f"the contracts in {path}")
        folds = np.array([cell(row, "fold") or "" for row in rows])
        if (folds == "").any() and (folds != "").any():
            raise InputError(
                f"only some labelled contracts in {path} have a `fold`; fill or remove the column"
            )
        families = np.unique([cell(row, "family") or row.id for row in rows], return_inverse=True)[1]
        study = open_study([Path(folder)], addresses)
        for warning in (*study.warnings, *[f"{len(study.gaps)} histories are incomplete"] * bool(study.gaps)):
            logger.warning("warning: %s", printable(warning))
        return cls(study.graph, np.array(addresses), labels, families, folds)

    def folds(self, split: str, seed: int) -> np.ndarray:
        """Each row's fold: by `family`, which takes the given folds if there are any, or at `random`."""
        if split == "family" and self.given_folds[0]:
            folds = self.given_folds
        else:
            folds = _new_folds(self.labels, self.families, split, seed)
        for fold in np.unique(folds):
            require_both_classes(self.labels[folds != fold], f"the contracts outside fold {fold}")
        return folds


def _new_folds(labels: np.ndarray, families: np.ndarray, split: str, seed: int) -> np.ndarray:
    groups = families if split == "family" else np.arange(len(labels))
    if min(len(np.unique(groups[labels == label])) for label in (0, 1)) < _FOLDS:
        raise InputError(f"{_FOLDS} folds need {_FOLDS} unrelated contracts of each class; label more")
    if split == "family" and (found := family_folds(labels, families, _FOLDS, seed)) is not None:
        return found.astype(str)
    if split == "family":
        raise InputError("the families leave a fold with one class to train on; label more contracts")
    folds = np.zeros(len(labels), int)
    splitter = StratifiedKFold(_FOLDS, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(labels, labels)):
        folds[test] = fold
    return folds.astype(str)


def _labelled_rows(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        raise InputError(
            f"{path.parent} is not a labelled graph; give a folder with nodes.parquet and edges.parquet, "
            f"or with exports of transactions and {CONTRACT_LIST}"
        )
    as_text = pyarrow.csv.ConvertOptions(column_types={"address": pa.string()})
    try:
        is_csv = path.suffix == ".csv"
        table = pyarrow.csv.read_csv(path, convert_options=as_text) if is_csv else pq.read_table(path)
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read ({str(error)[:200]}); save it again") from None
    if not {"address", "label"} <= set(table.column_names):
        raise InputError(f"{path} needs the columns `address` and `label`, with contracts of both classes")
    return table.filter(pc.field("label").is_valid()).to_pylist()
