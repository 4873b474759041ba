"""Pre-training: a masked-token stage, then the contrastive one.

The first stands in for GraphCodeBERT's own pre-training. From random weights, the contrastive loss
gives worse features than no pre-training.
"""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.tracking import get_available_trackers
from tokenizers import Tokenizer

from casper.encoder.folder import require_unused
from casper.encoder.inputs import WindowBuilder
from casper.encoder.model import GraphEncoder
from casper.encoder.settings import InputSettings
from casper.errors import InputError
from casper.sources import Source
from casper.training.checkpoint import CHECKPOINT, read_run
from casper.training.corpus import analyse_corpus, train_tokenizer
from casper.training.run import Run
from casper.training.settings import PretrainSettings

logger = logging.getLogger(__name__)

_FREE_ON_RESUME = ("masked_steps", "contrastive_steps", "save_every", "gradient_checkpointing", "log_with")
# The other processes wait while one analyses the corpus, and NCCL would give up after ten minutes.
_LONGEST_WAIT = timedelta(hours=6)


def pretrain(
    sources: Iterable[Source],
    output: Path,
    settings: PretrainSettings,
    *,
    start_from: str | Path | None = None,
    max_steps: int | None = None,
    resume: bool = False,
) -> None:
    """Train an encoder on unlabelled sources, and save it in `output` with its log and checkpoint.

    Args:
        start_from: An encoder to go on from, by folder or name. Without one, a new compact one is made.
        max_steps: A cap on both stages together.
        resume: Go on from the checkpoint in `output`, if it has one.
    """
    plan = settings.planned_steps(max_steps)
    saved = read_run(output) if resume and (output / CHECKPOINT).exists() else None
    killed_in_first_save = [path.stem for path in output.glob("*")] == [CHECKPOINT]
    if saved:
        _check_same_settings(saved["settings"], settings, output)
    elif not (resume and killed_in_first_save):
        require_unused(output, "choose another --output, or pass --resume to go on with a run that it holds")
    accelerator = _accelerator(settings, output)
    if saved and saved["processes"] != accelerator.num_processes:
        raise InputError(f"{output} was started on {saved['processes']} processes; resume it on as many")
    encoder = GraphEncoder.load(start_from, **settings.inputs) if start_from else None
    inputs = encoder.builder.settings if encoder else InputSettings(**settings.inputs)

    with accelerator.local_main_process_first():  # the others find its analysis in the cache
        corpus = analyse_corpus(sources, inputs)
    digest = hashlib.sha256("".join(corpus["shape"]).encode()).hexdigest()
    if saved and saved["corpus"] != digest:
        raise InputError(f"{output} was started on other data; give the same data, or another --output")
    torch.manual_seed(settings.seed)
    if encoder is None:
        tokenizer = (
            Tokenizer.from_str(saved["tokenizer"]) if saved else train_tokenizer(corpus, settings.vocabulary)
        )
        encoder = GraphEncoder.compact(WindowBuilder(tokenizer, inputs), settings.layers, settings.width)

    record: dict[str, Any] = {
        "settings": asdict(settings),
        "corpus": digest,
        "tokenizer": encoder.builder.tokenizer.to_str(),
        "processes": accelerator.num_processes,
    }
    if saved and saved["tokenizer"] != record["tokenizer"]:
        raise InputError(f"{output} was started from another --encoder; resume it with the same")
    run = Run(encoder, accelerator, settings, output, record)
    accelerator.wait_for_everyone()  # every process has looked at the folder before one writes to it
    run.begin(saved)
    for stage, steps in plan.items():
        if run.done[stage] < steps:
            run.train(stage, steps, corpus)
    if accelerator.is_main_process:
        encoder.save(output, pretraining={**asdict(settings), "steps": run.done, "contracts": len(corpus)})
        logger.info("The encoder is in %s.", output)
    accelerator.wait_for_everyone()
    # If the wrapped model outlives the process group, its destructor can deadlock with the group's threads.
    del run
    accelerator.free_memory()
    accelerator.end_training()


def _accelerator(settings: PretrainSettings, output: Path) -> Accelerator:
    trackers = settings.log_with.replace(",", " ").split() if settings.log_with else []
    available = [str(name) for name in get_available_trackers()]
    if missing := [name for name in trackers if name not in available]:  # accelerate would pass over it
        raise InputError(
            f"the tracker {missing[0]} is not installed; install it with pip, or change --log-with "
            f"(installed: {', '.join(available) or 'none'})"
        )
    return Accelerator(
        mixed_precision=settings.mixed_precision,
        log_with=trackers or None,
        project_dir=output,
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),  # each stage has its own head
            InitProcessGroupKwargs(timeout=_LONGEST_WAIT),
        ],
    )


def _check_same_settings(saved: dict[str, Any], settings: PretrainSettings, output: Path) -> None:
    for name, value in asdict(settings).items():
        if name not in _FREE_ON_RESUME and saved[name] != value:
            raise InputError(
                f"{output} was started with {name} {saved[name]}, not {value}; resume it with the same"
            )
