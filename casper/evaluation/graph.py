"""What `casper graph evaluate` reports: a method's figures, with its comparisons nested in them."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from casper.errors import InputError
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.evaluation import cross_validate
from casper.graph.detectors.figures import Figures, mean_figures
from casper.graph.detectors.methods import Method
from casper.sources import Source

if TYPE_CHECKING:
    from casper.evaluation.code_side import CodeSide

logger = logging.getLogger(__name__)

BASELINE = Method("rf")


def evaluate_graph(
    data: LabelledGraph,
    method: Method,
    split: str = "family",
    seeds: Sequence[int] = (0,),
    sources: Sequence[Source] | None = None,
    *,
    fused_first: bool = False,
) -> Figures:
    """The mean over `seeds`.

    Args:
        sources: Labelled code to train on, among which the graph's contracts have their address as `id`.
        fused_first: The top-level figures are those of the method fused with the code.
    """
    if fused_first and sources is None:
        raise InputError("the fused method needs the contracts' code; give its tables with --sources")
    if not all(0 <= seed < 2**31 for seed in seeds):
        raise InputError(f"a seed must be from 0 to {2**31 - 1}; change --seeds")
    runs = []
    for seed in seeds:
        logger.info("Seed %d: cross-validating on %d contracts.", seed, len(data.labels))
        baseline = cross_validate(data, BASELINE, split, seed)
        runs.append(cross_validate(data, method, split, seed) | {"rf_baseline": baseline})
    if sources is not None:
        from casper.evaluation.code_side import REVIEWED, CodeSide  # only these need the `train` extra

        code = CodeSide.of(sources, data.addresses)
        reviewed = code.reviewed(sources)
        for run, seed in zip(runs, seeds, strict=True):
            run |= with_code(data, method, code, split, seed)
            if fused_first:
                run |= run["fused"]
            if reviewed:
                run[REVIEWED] = with_code(data, method, reviewed, split, seed, relabel=True)
    settings = asdict(method) | {"split": split, "seeds": list(seeds)}
    return mean_figures(runs) | {"method": "fused" if fused_first else method.name, "settings": settings}


def with_code(
    data: LabelledGraph, method: Method, code: "CodeSide", split: str, seed: int, *, relabel: bool = False
) -> dict[str, Figures]:
    """With `relabel`, the code's labels replace the graph's, for training and for scoring."""
    from casper.evaluation.fusion import fusion_figures

    labelled = replace(data, labels=code.labels) if relabel else data
    return fusion_figures(labelled, method.prepare(data, seed), code, data.folds(split, seed), seed)
