"""`casper graph evaluate`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from casper.cli.options import add_command
from casper.extras import require_extras
from casper.reports.flat_records import WRITERS

_METHODS = (
    "svm, rf, lightgbm, xgboost; line, trans2vec, deepwalk or node2vec, followed by -svm or -rf; "
    "gcn, gat, gin, sage, fa-gnn, sgc, rgcn, rgat, hgt; mvcg-sps, which -no-rl, -no-contrast or -no-views "
    "may follow; history, shared-accounts, ensemble; or fused, which is history with --sources"
)
_COLUMNS = ("rows", "f1", "accuracy", "precision", "recall", "auprc", "rec_k")


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands, "evaluate", evaluate, "data/graph --method mvcg-sps --seeds 0 1 2 --format json"
    )
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="a merged graph with labelled nodes, or exports of transactions beside a labelled contracts.csv",
    )
    parser.add_argument("--method", required=True, metavar="NAME", help=_METHODS)
    parser.add_argument(
        "--sources", nargs="+", metavar="DATA", help="labelled code, to compare code, transactions and both"
    )
    parser.add_argument("--features", choices=("raw", "hfaug", "mfaug", "tmfaug"), help="(default: raw)")
    parser.add_argument(
        "--keep",
        nargs="+",
        type=float,
        metavar="K",
        help="share of merged paths to keep; several are chosen among on inner folds (default: 0.1)",
    )
    parser.add_argument("--no-refine", dest="refine", action="store_false", help="filter P1 and P2 as wholes")
    parser.add_argument("--metapaths", choices=("p1", "p2", "p1+p2"), help="(default: p1+p2)")
    parser.add_argument(
        "--whole-graph", action="store_true", help="sample no neighbours and walk from every account; slow"
    )
    parser.add_argument(
        "--split",
        choices=("family", "random"),
        default="family",
        help="the given folds, else folds by family (the default); or the papers' random folds",
    )
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], metavar="N", help="report their mean (default: 0)"
    )
    parser.add_argument("--format", choices=("table", "json"), default="table")


def evaluate(arguments: Namespace) -> int:
    """Cross-validate a detector on a labelled graph of transactions, beside a random forest."""
    require_extras("graph", *["train"] * bool(arguments.sources))

    from casper.evaluation.graph import evaluate_graph
    from casper.graph.detectors.data import LabelledGraph
    from casper.graph.detectors.methods import Method
    from casper.training.data import read_data

    is_fused = arguments.method == "fused"
    given = {
        name: getattr(arguments, name) for name in ("features", "keep", "refine", "metapaths", "whole_graph")
    }
    method = Method(
        "history" if is_fused else arguments.method, **{k: v for k, v in given.items() if v is not None}
    )
    data = LabelledGraph.read(arguments.folder)
    sources = list(read_data(arguments.sources)) if arguments.sources else None
    figures = evaluate_graph(data, method, arguments.split, arguments.seeds, sources, fused_first=is_fused)
    if arguments.format == "json":
        print(json.dumps(figures, indent=2))
    else:
        rows = {row["method"]: row for row in _rows(arguments.method, figures, "")}
        WRITERS["table"](list(rows.values()), sys.stdout)
    return 0


def _rows(name: str, figures: dict[str, Any], prefix: str) -> Iterator[dict[str, Any]]:
    """One for each set of figures, at any depth."""
    if "rows" in figures:
        cells = {
            column: figures[column] if column == "rows" else f"{figures[column]:.3f}" for column in _COLUMNS
        }
        yield {
            "method": prefix + name,
            **cells,
            "f1, 95%": "{:.3f} to {:.3f}".format(*figures["intervals"]["f1"]),
        }
    for key, nested in figures.items():
        if isinstance(nested, dict):
            yield from _rows(key, nested, "" if "rows" in figures else f"{name}: ")
