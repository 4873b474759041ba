"""Measures the Ponzi detector out of fold, beside the baseline, and prints the tables of docs/results.md.

Usage: python scripts/evaluate_detector.py DATA_DIR
"""

import argparse
import logging
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from detector.explanations import Explanations
from detector.lineages import LINEAGES, lineage_splits
from detector.tables import Tables, add_folders
from tabulation import print_table

from casper.detection.detector import Detector
from casper.encoder.export import export_encoder
from casper.encoder.folder import PRETRAINED_ENCODER
from casper.encoder.model import GraphEncoder
from casper.encoder.runtime import ExportedEncoder
from casper.evaluation.baseline import WordBaseline
from casper.evaluation.disguise import disguise
from casper.evaluation.protocols import family_splits
from casper.evaluation.verdicts import Verdicts
from casper.metrics import calibration_error
from casper.sources import Source
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings

THRESHOLDS = (0.1, 0.5, 0.9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--encoder", type=Path, default=PRETRAINED_ENCODER)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casper").setLevel(logging.INFO)

    tables, settings = Tables(arguments.data, arguments.work), TrainSettings()
    encoder = GraphEncoder.load(arguments.encoder)
    examples = tables.describe(encoder)
    export_encoder(encoder, arguments.work)
    exported = ExportedEncoder(arguments.work)
    reviewed, labelled = tables.rows_of("reviewed"), len(tables.labelled)
    disguised = [_disguised(tables.sources[row]) for row in reviewed]
    baseline = WordBaseline(tables.sources[:labelled] + disguised)
    models = {
        name: Verdicts(examples) for name in ("CASPER", "Labels alone", "Always self-trained", "TF-IDF")
    }
    casper, tfidf = models["CASPER"], models["TF-IDF"]
    explanations, unchanged = Explanations(tables.sources), Counter[str]()
    for split in family_splits(examples, tables.labelled, settings.seed):
        fitter = Fitter(examples, split.training, settings)
        fit = fitter.fit()
        logging.getLogger("casper").info("Chosen: %s, threshold %s.", fit.choices, fit.threshold)
        for verdicts, chosen in zip(
            models.values(), (fit, fitter.supervised, fitter.self_trained), strict=False
        ):
            verdicts.add_fit(chosen, split.test)
        places = np.flatnonzero(np.isin(reviewed, split.test))
        margins = tfidf.add_baseline(baseline, split, also_score=labelled + places)
        unchanged["TF-IDF"] += ((margins >= 0) == tfidf.flagged[reviewed[places]]).sum()
        detector = Detector(
            encoder.builder, exported, fit.classifier, fit.schemes, "ponzi", "", fit.threshold
        )
        for place in places:
            source = tables.sources[reviewed[place]]
            result, hidden = detector.scan_all([source, disguised[place]])
            unchanged["CASPER"] += result.verdict == hidden.verdict
            explanations.add(source, result)

    left_out = {name: Verdicts(examples) for name in ("CASPER", "TF-IDF")}
    for split in lineage_splits(tables, examples):
        left_out["CASPER"].add_fit(Fitter(examples, split.training, settings).fit(), split.test)
        left_out["TF-IDF"].add_baseline(baseline, split)

    _save_scores(tables, casper, arguments.work / "out_of_fold.parquet")
    _print_scores(tables, models)
    groups = tables.column("group")
    rows = [["Verdicts unchanged in disguise", *(unchanged[name] / len(reviewed) for name in left_out)]]
    rows += [
        [
            f"Recall on {name}, left out",
            *(found.flagged[groups == name].mean() for found in left_out.values()),
        ]
        for name in LINEAGES
    ]
    print_table(["Measure", *left_out], rows)
    deployed = (tables.names == "modern") & ~np.char.startswith(groups, "project")
    assessed = ~np.isnan(casper.scores)
    rows = [
        ["Assessed, reviewed", assessed[reviewed].mean()],
        ["Assessed, modern's deployed", assessed[deployed].mean()],
        ["Assessed, modern's deployed negatives", assessed[deployed & (tables.labels == 0)].mean()],
        ["Calibration error, reviewed", calibration_error(tables.labels[reviewed], casper.scores[reviewed])],
    ]
    print_table(["Measure", "CASPER"], rows + explanations.rows())
    _print_thresholds(tables, casper)


def _disguised(source: Source) -> Source:
    return Source(source.id, {path: disguise(text) for path, text in source.files.items()})


def _save_scores(tables: Tables, verdicts: Verdicts, path: Path) -> None:
    """For finding suspect labels."""
    columns = {"table": tables.names, "id": [source.id for source in tables.sources], "label": tables.labels}
    scores = pa.table({**columns, "probability": verdicts.scores, "flagged": verdicts.flagged})
    pq.write_table(scores.take(tables.labelled), path)


def _print_scores(tables: Tables, models: dict[str, Verdicts]) -> None:
    columns = ("f1", "f1_by_family", "precision", "recall", "auprc", "false_alarm_rate")
    rows = []
    for table in dict.fromkeys(tables.names[tables.labelled]):
        for name, verdicts in models.items():
            figures = verdicts.measure(tables.rows_of(table))
            rows.append([table, name, *(figures[column] for column in columns), figures["intervals"]["f1"]])
    print_table(["Table", "Model", *columns, "95% interval of F1"], rows)


def _print_thresholds(tables: Tables, verdicts: Verdicts) -> None:
    rows = []
    for threshold in THRESHOLDS:
        flagged, row = verdicts.scores >= threshold, [str(threshold)]
        for name in ("reviewed", "xblock", "modern"):
            inside = tables.names == name
            negatives = inside & (tables.labels == 0) & ~np.isnan(verdicts.scores)
            row += [
                f"{flagged[inside & (tables.labels == 1)].mean():.3f}",
                f"{10_000 * flagged[negatives].mean():.0f}",
            ]
        rows.append(row)
    measures = [
        f"{name}: {measure}" for name in ("reviewed", "xblock", "modern") for measure in ("recall", "alarms")
    ]
    print_table(["Threshold", *measures], rows)


if __name__ == "__main__":
    main()
