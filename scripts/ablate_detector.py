"""Says what each part of the Ponzi detector earns, out of fold, without self-training."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from detector.tables import Tables
from paper.bench import Bench
from paper.encoders import masked_encoder, variant
from paper.study import longest_windows
from scipy.special import logit
from tabulation import print_table

from casper.detection.features import BLOCK_SHIFT, MECHANISM, OPERATIONS, ROLES, fact_features
from casper.detection.mechanism import PAYS_NOTHING
from casper.encoder.model import GraphEncoder
from casper.evaluation.protocols import family_splits
from casper.evaluation.verdicts import Verdicts
from casper.families.folds import training_weights
from casper.training.examples import Examples
from casper.training.fine_tuning import FineTuned
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings

_FINE_TUNING_STEPS = 120
_SCORED = ("reviewed", "added")


class Ablation:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._tables = bench, Tables(bench.data, bench.work, with_pool=False)
        self.examples = cache(self._describe)
        self.verdicts = cache(self._verdicts)
        self._scored = np.flatnonzero(np.isin(self._tables.names, _SCORED))

    def _describe(self, encoder: Path | None) -> Examples:
        model = GraphEncoder.load(encoder or self._bench.encoder)
        if encoder is None:  # the same shape, untrained
            torch.manual_seed(0)
            config = model.roberta.config
            model = GraphEncoder.compact(model.builder, config.num_hidden_layers, config.hidden_size)
        return self._tables.describe(model)

    def _verdicts(self, encoder: Path | None, features: str, without: tuple[int, ...] = ()) -> Verdicts:
        examples = self.examples(encoder)
        contracts = [
            [
                item._replace(features=item.features[~np.isin(item.features >> BLOCK_SHIFT, without)])
                for item in found
            ]
            for found in examples.contracts
        ]
        examples = replace(examples, contracts=contracts)
        verdicts = Verdicts(examples)
        for split in family_splits(examples, self._scored, seed=0):
            verdicts.add_fit(
                Fitter(examples, split.training, TrainSettings(features=features)).fit(), split.test
            )
        return verdicts

    def figures(self, *arguments: Any) -> dict[str, Any]:
        return self._measure(self.verdicts(*arguments))

    def fine_tuned(self) -> dict[str, Any]:
        """The fine-tuned encoder alone, and as a third of the log-odds, with the sparse features the rest."""
        examples, encoder = self.examples(self._bench.encoder), GraphEncoder.load(self._bench.encoder)
        windows, alone, joined = (
            longest_windows(self._tables.analysed, encoder),
            Verdicts(examples),
            Verdicts(examples),
        )
        [unpaid] = fact_features([PAYS_NOTHING], MECHANISM)
        pays = np.array([any(unpaid not in item.features for item in found) for found in examples.contracts])
        for _, training, test in family_splits(examples, self._scored, seed=0):
            # Most negatives pay nobody, and would fill the batches with nothing to learn.
            paying = training[pays[training]]
            labels, weights = examples.labels[paying], training_weights(examples.families[paying])
            model = FineTuned(encoder).fit(
                [windows[row] for row in paying], labels, weights, _FINE_TUNING_STEPS
            )
            alone.add_margins(model.scores([windows[row] for row in test]), test)
        sparse = logit(self.verdicts(self._bench.encoder, "sparse").scores.clip(1e-9, 1 - 1e-9))
        joined.add_margins((alone.scores + 2 * sparse)[self._scored] / 3, self._scored)
        return {"alone": self._measure(alone), "joined": self._measure(joined)}

    def _measure(self, verdicts: Verdicts) -> dict[str, Any]:
        return {name: verdicts.measure(self._tables.rows_of(name)) for name in _SCORED}


def main() -> None:
    bench = Bench("ablation", __doc__)
    ablation, shipped, masked = Ablation(bench), bench.encoder, masked_encoder(bench)
    parts = {
        "Everything": (shipped, "both"),
        "No encoder": (shipped, "sparse"),
        "No encoder, no mechanism facts": (shipped, "sparse", (MECHANISM,)),
        "No encoder, no value flow at all": (shipped, "sparse", (MECHANISM, OPERATIONS, ROLES)),
        "Embedding alone, untrained": (None, "embedding"),
        "Embedding alone, masked tokens": (masked, "embedding"),
        "Embedding alone, and 60 triple steps": (variant(bench), "embedding"),
        "The same without graph nodes": (variant(bench, nodes="none"), "embedding"),
        "Embedding alone, as shipped": (shipped, "embedding"),
    }
    rows = {name: bench.measure((name,), partial(ablation.figures, *part)) for name, part in parts.items()}
    tuned = bench.measure(("Fine-tuned",), ablation.fine_tuned)
    rows |= {
        "Fine-tuned encoder alone": tuned["alone"],
        "Fine-tuned, with the sparse features": tuned["joined"],
    }
    columns = [(table, measure) for table in _SCORED for measure in ("f1", "auprc")]
    print_table(
        ["Model", *(f"{table}: {measure}" for table, measure in columns)],
        [[name, *(figures[table][measure] for table, measure in columns)] for name, figures in rows.items()],
    )


if __name__ == "__main__":
    main()
