"""Encoders that differ from the shipped one in one part of their pre-training."""

from pathlib import Path
from typing import Any

from casper.encoder.folder import is_foreign
from casper.training.pretrain import pretrain
from casper.training.settings import PretrainSettings
from paper.bench import Bench

_VARIANT_STEPS = 60


def masked_encoder(bench: Bench) -> Path:
    """The encoder after its masked-token stage alone."""
    if is_foreign(bench.masked_encoder):
        settings = PretrainSettings(
            masked_steps=bench.steps(PretrainSettings().masked_steps), contrastive_steps=0
        )
        pretrain(bench.rows("unlabelled"), bench.masked_encoder, settings, resume=True)
    return bench.masked_encoder


def variant(bench: Bench, **changes: Any) -> Path:
    """A short contrastive stage from the masked encoder. Every variant sees the same batches."""
    folder = bench.work / "variants" / "-".join(["contrast", *map(str, changes.values())])
    if is_foreign(folder):
        settings = PretrainSettings(masked_steps=0, contrastive_steps=bench.steps(_VARIANT_STEPS), **changes)
        # A run this short draws on fewer contracts than these.
        sources = bench.rows("unlabelled")[: 2 * _VARIANT_STEPS * settings.batch_size]
        pretrain(sources, folder, settings, start_from=masked_encoder(bench), resume=True)
    return folder
