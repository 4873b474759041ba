"""Trains a detector and writes its folder."""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import Dataset

from casper.encoder.export import export_encoder
from casper.encoder.folder import PRETRAINED_ENCODER, require_unused, write_manifest
from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.sources import Source
from casper.sources.labels import UNLABELLED, read_labels, require_both_classes
from casper.training.examples import describe_sources
from casper.training.fitting import Fitter
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)


def train(
    sources: Iterable[Source],
    output: Path,
    settings: TrainSettings,
    *,
    unlabelled: Iterable[Source] = (),
    encoder_folder: Path | None = None,
    task: str = "ponzi",
    label_column: str = "label",
    analysed: Dataset | None = None,
) -> None:
    """Fit the self-training classifier on a frozen encoder, by default the shipped one.

    Rows of `sources` with no label join `unlabelled` as the pool. The verdicts are `task` and `not_<task>`.

    Args:
        analysed: What `analyse_sources` gave for `sources` and then `unlabelled`, if that is at hand.
    """
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", task) or task == "assessed" or task.startswith("not_"):
        raise InputError(f"the task must be a lower-case name such as honeypot, not {task!r}")
    require_unused(output)
    rows, pool = list(sources), list(unlabelled)
    labels = np.concatenate([read_labels(rows, label_column), np.full(len(pool), UNLABELLED)])
    require_both_classes(labels, "the rows")
    encoder = GraphEncoder.load(encoder_folder or PRETRAINED_ENCODER)
    output.parent.mkdir(parents=True, exist_ok=True)
    # The output appears only when it is whole.
    with TemporaryDirectory(dir=output.parent, prefix=".casper-") as scratch:
        folder = Path(scratch)
        export_encoder(encoder, folder)
        examples = describe_sources(rows + pool, labels, encoder.builder, folder, analysed)
        logger.info("Fitting the classifier.")
        fit = Fitter(examples, np.arange(len(labels)), settings).fit()
        fit.classifier.save(folder)
        fit.schemes.save(folder)
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.iterdir()))).hexdigest()
        details = {"name": f"{task}-{digest[:12]}", "task": task, "threshold": fit.threshold}
        write_manifest(
            folder, "detector", encoder.builder, **details, training=asdict(settings) | fit.choices
        )
        output.mkdir(exist_ok=True)
        for path in folder.iterdir():
            shutil.copyfile(path, output / path.name)
    if not fit.choices["calibrated"]:
        logger.warning("There are too few families to calibrate on, so the threshold is 0.5.")
    logger.info("The detector is in %s.", output)
