"""Rebuilds the fusion that the package ships, and checks it on the contracts' own exports.

Usage: python scripts/rebuild_fusion.py DATA_DIR
"""

import argparse
import logging

import numpy as np
from detector.tables import Tables, add_folders
from tabulation import print_table

from casper.detection.fusion import HISTORY_ALONE_THRESHOLD, SHIPPED_FUSION, Fusion, has_enough_depositors
from casper.encoder.model import GraphEncoder
from casper.evaluation.code_side import CodeSide
from casper.evaluation.fusion import fit_stack, for_scanning
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.history import fit_profile_model
from casper.graph.detectors.interface import Training, held_out_scores
from casper.graph.profile import profiles
from casper.graph.study import Study, open_study
from casper.graph.summary import summarise


def rebuild(data: LabelledGraph, code: CodeSide, exports: Study) -> None:
    """`code` holds the labels that the shipped detector learns from, which are the reviewed ones."""
    training, folds = Training(code.labels, data.families), data.folds("family", 0)
    rows, by_code = profiles(data.graph, data.addresses.tolist()), np.full(len(folds), np.nan)
    for fold in np.unique(folds):
        by_code[folds == fold] = code.without(folds == fold, [fold], 0)[0][folds == fold]
    by_history = held_out_scores(
        lambda known: fit_profile_model(rows, known).probabilities(rows),
        training,
        [folds == fold for fold in np.unique(folds)],
    )
    stack = for_scanning(fit_stack(by_code, by_history, training), training)
    fusion = Fusion(fit_profile_model(rows, training), stack)
    ponzis = int((code.labels == 1).sum())
    fusion.save(SHIPPED_FUSION, labels="label_reviewed", contracts=len(training.rows), ponzis=ponzis)

    whole = [address for address in exports.targets if not summarise(exports, address)["warnings"]]
    shared = np.isin(data.addresses, whole)
    exported = fusion.history.probabilities(profiles(exports.graph, data.addresses[shared].tolist()))
    gaps = abs(exported - fusion.history.probabilities(rows[shared]))
    is_sure = (by_history >= HISTORY_ALONE_THRESHOLD) & has_enough_depositors(rows)
    print_table(
        ["Check", "Value"],
        [
            ["Weight of the history's log-odds", stack.history_weight],
            [
                "Whole exports that score within 0.05 of the same contract in the graph",
                f"{(gaps < 0.05).sum()} of {len(gaps)}",
            ],
            *(
                [f"{name} that a history alone flags, out of fold", f"{is_sure[kind].sum()} of {kind.sum()}"]
                for name, kind in (("Ponzis", code.labels == 1), ("Others", code.labels == 0))
            ),
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casper").setLevel(logging.INFO)

    data, folder = LabelledGraph.read(arguments.data / "graph"), arguments.data / "history"
    exports = open_study([folder / "transactions.parquet", folder / "contracts.csv"])
    examples = Tables(arguments.data, arguments.work, with_pool=False).describe(GraphEncoder.load(None))
    rebuild(data, CodeSide(examples, data.addresses), exports)


if __name__ == "__main__":
    main()
