"""Pre-training: a masked-token stage, then the contrastive one.

The first stands in for GraphCodeBERT's own pre-training. From random weights, the contrastive loss
gives worse features than no pre-training.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from datasets import Dataset
from tokenizers import Tokenizer
from tqdm import tqdm

from casper.encoder.folder import require_unused
from casper.encoder.inputs import WindowBuilder
from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.sources import Source
from casper.training.batches import MaskedBatches, ViewBatches
from casper.training.checkpoint import CHECKPOINT, read_run, restore_checkpoint, save_checkpoint
from casper.training.corpus import analyse_corpus, distinct_windows, train_tokenizer
from casper.training.loss import TripleContrastiveLoss
from casper.training.objectives import Objectives
from casper.training.settings import PretrainSettings
from casper.training.similarity import SIMILARITIES

logger = logging.getLogger(__name__)

LOG = "log.jsonl"
_LOG_EVERY = 20
_WARM_UP_SHARE = 0.05
_FREE_ON_RESUME = ("masked_steps", "contrastive_steps", "save_every")


def pretrain(
    sources: Iterable[Source],
    output: Path,
    settings: PretrainSettings,
    *,
    start_from: Path | None = None,
    max_steps: int | None = None,
    resume: bool = False,
) -> None:
    """Train an encoder on unlabelled sources, and save it in `output` with its log and checkpoint.

    Args:
        start_from: An encoder to go on from. Without one, a new compact encoder and vocabulary are made.
        max_steps: A cap on both stages together.
        resume: Go on from the checkpoint in `output`, if it has one.
    """
    plan = settings.planned_steps(max_steps)
    saved = read_run(output) if resume and (output / CHECKPOINT).exists() else None
    if saved:
        _check_same_settings(saved["settings"], settings, output)
    elif not (
        resume and [path.stem for path in output.glob("*")] == [CHECKPOINT]
    ):  # killed in its first save
        require_unused(output, "choose another --output, or pass --resume to go on with a run that it holds")
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    encoder = GraphEncoder.load(start_from) if start_from else None
    inputs = encoder.builder.settings if encoder else settings.inputs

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

    record = {"settings": asdict(settings), "corpus": digest, "tokenizer": encoder.builder.tokenizer.to_str()}
    if saved and saved["tokenizer"] != record["tokenizer"]:
        raise InputError(f"{output} was started from another --encoder; resume it with the same")
    run = _Run(encoder, accelerator, settings, output, record)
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


def _check_same_settings(saved: dict[str, Any], settings: PretrainSettings, output: Path) -> None:
    for name, value in asdict(settings).items():
        if name not in _FREE_ON_RESUME and saved[name] != value:
            raise InputError(
                f"{output} was started with {name} {saved[name]}, not {value}; resume it with the same"
            )


def _rate_factor(step: int, steps: int) -> float:
    """A linear rise, then a linear fall."""
    rise = max(1.0, _WARM_UP_SHARE * steps)
    return min((step + 1) / rise, (steps - step) / (steps - rise + 1))


class _Run:
    def __init__(
        self,
        encoder: GraphEncoder,
        accelerator: Accelerator,
        settings: PretrainSettings,
        output: Path,
        record: dict[str, Any],
    ) -> None:
        self._encoder = encoder
        self._accelerator = accelerator
        self._settings = settings
        self._output = output
        self._record = record
        if accelerator.device.type == "cpu":  # where the fused kernel's backward pass is slow in bf16
            encoder.roberta.set_attn_implementation("eager")
        contrast = TripleContrastiveLoss(settings.temperature, SIMILARITIES[settings.similarity])
        optimizer = torch.optim.AdamW(encoder.parameters(), betas=(0.9, 0.98))
        self._objectives, self._optimizer = accelerator.prepare(
            Objectives(encoder, contrast).train(), optimizer
        )
        self.done = {"masked": 0, "contrastive": 0}

    def begin(self, saved: dict[str, Any] | None) -> None:
        if saved:
            restore_checkpoint(self._output, self._encoder, self._optimizer)
            self.done = saved["done"]
            logger.info(
                "Resuming after %(masked)d masked-token and %(contrastive)d contrastive steps.", self.done
            )
        if self._accelerator.is_main_process:
            self._output.mkdir(parents=True, exist_ok=True)
            if not saved:
                self._save()
            # Steps after the checkpoint will be taken, and logged, again.
            with (self._output / LOG).open("ab") as log:
                log.truncate(min(saved["log_bytes"], log.tell()) if saved else 0)

    def train(self, stage: str, steps: int, corpus: Dataset) -> None:
        accelerator, settings, builder = self._accelerator, self._settings, self._encoder.builder
        batches: MaskedBatches | ViewBatches
        if stage == "masked":
            batches, peak = (
                MaskedBatches(distinct_windows(corpus, builder), builder, settings),
                settings.masked_rate,
            )
        else:
            batches, peak = (
                ViewBatches(corpus, builder, settings, accelerator.num_processes),
                settings.contrastive_rate,
            )
        first, recent = self.done[stage], []
        bar = tqdm(
            range(first, steps),
            stage,
            steps,
            initial=first,
            mininterval=1,
            disable=not accelerator.is_main_process,
        )
        for step in bar:
            number = step * accelerator.num_processes + accelerator.process_index
            torch.manual_seed(hash((settings.seed, number)))  # for dropout
            recent.append(self._step(stage, batches[number], peak * _rate_factor(step, steps)))
            done = self.done[stage] = step + 1
            saves = done % settings.save_every == 0 or done == steps
            if accelerator.is_main_process and (saves or done % _LOG_EVERY == 0):
                means = {name: round(fmean(item[name] for item in recent), 4) for name in recent[0]}
                bar.set_postfix(means, refresh=False)
                with (self._output / LOG).open("a", encoding="utf-8") as log:
                    log.write(json.dumps({"stage": stage, "step": done, **means}) + "\n")
                recent.clear()
                if saves:
                    self._save()

    def _step(self, stage: str, batch: Any, rate: float) -> dict[str, float]:
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        measures = self._objectives(stage, batch)
        self._accelerator.backward(measures["loss"])
        self._accelerator.clip_grad_norm_(self._encoder.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return {name: value.item() for name, value in measures.items()}

    def _save(self) -> None:
        log = self._output / LOG
        state = {**self._record, "done": self.done, "log_bytes": log.stat().st_size if log.exists() else 0}
        save_checkpoint(self._output, self._encoder, self._optimizer, state)
