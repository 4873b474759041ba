"""Prints the tables of docs/graph-detectors.md. Each run is saved as it ends; run it again to resume.

Usage: python scripts/evaluate_graph.py DATA_DIR [--tables fused]
"""

import argparse
import json
import logging
from collections.abc import Callable
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

from detector.tables import add_folders
from tabulation import print_table

from casper.evaluation.code_side import CodeSide
from casper.evaluation.graph import with_code
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.evaluation import cross_validate
from casper.graph.detectors.figures import Figures, mean_figures
from casper.graph.detectors.methods import DETECTORS, WITH_OWN_FEATURES, Method
from casper.output import open_output
from casper.sources import Source, read_sources

FORMAT_VERSION = 1
SEEDS = (0, 1, 2)
_RAW_ONLY = (*WITH_OWN_FEATURES, "ensemble", *(name for name in DETECTORS if "-no-" in name))
_ABLATED = ("svm", "rf", "lightgbm", "sage")
_RANDOM = ("rf", "deepwalk-svm", "gcn", "mvcg-sps", "ensemble")
_ABLATIONS: dict[str, dict] = {
    "K = 0.1, the default": {},
    "K = 0.01": {"keep": (0.01,)},
    "K = 0.5": {"keep": (0.5,)},
    "No filtering, K = 1": {"keep": (1.0,)},
    "No refinement": {"refine": False},
    "P1 alone": {"metapaths": "p1"},
    "P2 alone": {"metapaths": "p2"},
}
_FUSED = ("code_only", "code_recalibrated", "transactions_only", "fused", "fused_unbounded")


class Experiments:
    def __init__(self, data: Path, work: Path) -> None:
        self._folder, self._data = data, LabelledGraph.read(data / "graph")
        self._path = work / "results" / "graph.json"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        setup = {"format_version": FORMAT_VERSION, "data": str(data.resolve())}
        self._saved: dict[str, Any] = (
            json.loads(self._path.read_text()) if self._path.exists() else {**setup, "runs": {}}
        )
        if any(self._saved.get(key) != value for key, value in setup.items()):
            raise SystemExit(f"{self._path} is from other data or in another format; choose another --work")

    def forget(self, word: str) -> None:
        self._saved["runs"] = {key: run for key, run in self._saved["runs"].items() if word not in key}

    def detectors(self) -> None:
        rows = []
        for name in DETECTORS:
            raw = self._measure(Method(name))
            augmented = [
                "" if name in _RAW_ONLY else self._measure(Method(name, features))["f1"]
                for features in ("hfaug", "mfaug")
            ]
            others = [raw[column] for column in ("accuracy", "auprc", "rec_k", "f1_by_family")]
            rows.append([f"`{name}`", raw["f1"], raw["intervals"]["f1"], *others, *augmented])
        headings = [
            "F1",
            "95% interval",
            "Accuracy",
            "AUPRC",
            "RecK",
            "F1 by family",
            "F1, HFAug",
            "F1, MFAug",
        ]
        print_table(["Method", *headings], rows)

    def ablations(self) -> None:
        rows = [
            [title, *(self._measure(Method(name, "mfaug", **settings))["f1"] for name in _ABLATED)]
            for title, settings in _ABLATIONS.items()
        ]
        print_table(["F1 with MFAug", *(f"`{name}`" for name in _ABLATED)], rows)

    def random(self) -> None:
        found = [self._measure(Method(name), "random") for name in _RANDOM]
        rows = [[title, *(figures[title.lower()] for figures in found)] for title in ("F1", "Accuracy")]
        print_table(["Random folds", *(f"`{name}`" for name in _RANDOM)], rows)

    def fused(self) -> None:
        rows = []
        for labels, name in product(("published", "reviewed"), ("history", "shared-accounts")):
            found = self._mean(
                f"fused {labels} {name}", partial(self._fuse, Method(name), labels == "reviewed")
            )
            for key in _FUSED if name == "history" else _FUSED[2:]:
                columns = [
                    found[key][column] for column in ("precision", "recall", "auprc", "calibration_error")
                ]
                title = f"`{key}`" + f", with `{name}`" * (name != "history")
                rows.append([labels, title, found[key]["f1"], found[key]["intervals"]["f1"], *columns])
        print_table(
            ["Labels", "Model", "F1", "95% interval", "Precision", "Recall", "AUPRC", "Calibration error"],
            rows,
        )

    def _fuse(self, method: Method, is_reviewed: bool, seed: int) -> Figures:
        code = self._code.reviewed(self._sources) if is_reviewed else self._code
        if code is None:
            raise SystemExit("The tables have no `label_reviewed` column; give the public data as it is.")
        return with_code(self._data, method, code, "family", seed, relabel=is_reviewed)

    @cached_property
    def _sources(self) -> list[Source]:
        return list(read_sources([self._folder / f"{name}.parquet" for name in ("xblock", "other_lists")]))

    @cached_property
    def _code(self) -> CodeSide:
        return CodeSide.of(self._sources, self._data.addresses)

    def _measure(self, method: Method, split: str = "family") -> Figures:
        return self._mean(f"{method} {split}", partial(cross_validate, self._data, method, split))

    def _mean(self, name: str, run: Callable[[int], Figures]) -> Figures:
        runs = self._saved["runs"]
        for seed in SEEDS:
            if f"{name} {seed}" not in runs:
                logging.getLogger("casper").info("%s, seed %d", name, seed)
                runs[f"{name} {seed}"] = run(seed)
                with open_output(self._path, []) as stream:
                    json.dump(self._saved, stream)
        return mean_figures([runs[f"{name} {seed}"] for seed in SEEDS])


def main() -> None:
    names = ("detectors", "ablations", "random", "fused")
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--forget", metavar="WORD", help="measure again the saved runs whose name has this word"
    )
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("casper").setLevel(logging.INFO)

    tables = Experiments(arguments.data, arguments.work)
    if arguments.forget:
        tables.forget(arguments.forget)
    for name in arguments.tables:
        getattr(tables, name)()


if __name__ == "__main__":
    main()
