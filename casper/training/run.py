"""The loop of pre-training, with its log and checkpoints."""

import json
import logging
import os
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator
from datasets import Dataset
from loky import cpu_count
from torch.utils.data import DataLoader
from tqdm import tqdm

from casper.encoder.model import GraphEncoder
from casper.errors import InputError
from casper.training.batches import MaskedBatches, ViewBatches
from casper.training.checkpoint import restore_checkpoint, save_checkpoint
from casper.training.corpus import distinct_windows
from casper.training.loss import make_loss
from casper.training.objectives import Objectives
from casper.training.settings import PretrainSettings

logger = logging.getLogger(__name__)

LOG = "log.jsonl"
_LOG_EVERY = 20
_MOST_VIEW_WORKERS = 16


def rate_factor(step: int, steps: int, warm_up: float) -> float:
    """A linear rise, then a linear fall."""
    rise = max(1.0, warm_up * steps)
    return min((step + 1) / rise, (steps - step) / (steps - rise + 1))


class Run:
    """Trains `encoder` in place. Every checkpoint holds `record`, by which a resumed run is checked."""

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
        encoder.prefer_fast_backward(accelerator.device)
        if settings.gradient_checkpointing:
            encoder.recompute_activations()
        optimizer = torch.optim.AdamW(
            encoder.parameters(), betas=(0.9, settings.beta2), weight_decay=settings.weight_decay
        )
        self._objectives, self._optimizer = accelerator.prepare(
            Objectives(encoder, make_loss(settings)).train(), optimizer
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
        given = {name: value for name, value in asdict(self._settings).items() if value is not None}
        self._accelerator.init_trackers("casper", given)

    def train(self, stage: str, steps: int, corpus: Dataset) -> None:
        accelerator, settings = self._accelerator, self._settings
        peak = settings.masked_rate if stage == "masked" else settings.contrastive_rate
        first, recent, processes = self.done[stage], [], accelerator.num_processes
        numbers = range(first * processes + accelerator.process_index, steps * processes, processes)
        batches = self._batches(stage, corpus, numbers)
        hidden = not accelerator.is_main_process
        bar = tqdm(range(first, steps), stage, steps, initial=first, mininterval=1, disable=hidden)
        began, waited = time.perf_counter(), 0.0
        for step, number in zip(bar, numbers, strict=True):
            before = time.perf_counter()
            batch = next(batches)
            waited += time.perf_counter() - before
            torch.manual_seed(hash((settings.seed, number)))  # for dropout
            recent.append(self._step(stage, batch, peak * rate_factor(step, steps, settings.warm_up)))
            done = self.done[stage] = step + 1
            saves = done % settings.save_every == 0 or done == steps
            if accelerator.is_main_process and (saves or done % _LOG_EVERY == 0):
                means = {name: round(fmean(item[name] for item in recent), 4) for name in recent[0]}
                bar.set_postfix(means, refresh=False)
                self._log(stage, means)
                recent.clear()
                if saves:
                    self._save()
        if accelerator.is_main_process:
            taken = time.perf_counter() - began
            logger.info("The %s stage took %.1f s, and waited for data %.1f s of it.", stage, taken, waited)

    def _batches(self, stage: str, corpus: Dataset, numbers: range) -> Iterator[Any]:
        builder, settings, processes = self._encoder.builder, self._settings, self._accelerator.num_processes
        if stage == "masked":
            masked = MaskedBatches(distinct_windows(corpus, builder), builder, settings)
            return (masked[number] for number in numbers)
        # Each view is a new source to analyse, so other processes make them while the model works.
        cores = cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", processes))  # this machine's processes
        spare = cores // 2 if self._accelerator.device.type == "cpu" else cores - 1
        workers = max(1, min(spare, _MOST_VIEW_WORKERS))
        views = ViewBatches(corpus, builder, settings, processes)
        return iter(DataLoader(views, batch_size=None, sampler=numbers, num_workers=workers, collate_fn=list))

    def _step(self, stage: str, batch: Any, rate: float) -> dict[str, float]:
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        try:
            measures = self._objectives(stage, batch)
            self._accelerator.backward(measures["loss"])
        except torch.OutOfMemoryError as error:
            option = "--masked-slots" if stage == "masked" else "--batch-size"
            raise InputError(
                "the GPU is out of memory; add --resume --gradient-checkpointing, "
                f"or start again with a lower {option}"
            ) from error
        self._accelerator.clip_grad_norm_(self._encoder.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return {name: value.item() for name, value in measures.items()}

    def _log(self, stage: str, means: dict[str, float]) -> None:
        with (self._output / LOG).open("a", encoding="utf-8") as log:
            log.write(json.dumps({"stage": stage, "step": self.done[stage], **means}) + "\n")
        tracked = {f"{stage}/{name}": value for name, value in means.items()}
        self._accelerator.log(tracked, step=sum(self.done.values()))

    def _save(self) -> None:
        log = self._output / LOG
        state = {**self._record, "done": self.done, "log_bytes": log.stat().st_size if log.exists() else 0}
        save_checkpoint(self._output, self._encoder, self._optimizer, state)
