"""Pre-training batches. Each depends only on the seed and its number, so a run resumes exactly."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset

from casper.encoder.inputs import (
    END,
    FIRST_POSITION,
    START,
    Batch,
    Window,
    WindowBuilder,
    collate,
    group_by_length,
)
from casper.encoder.passages import Passage
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.training.rows import to_passages, to_source
from casper.training.settings import PretrainSettings
from dfg import SourceError
from dfg.collection import collection_paused
from solidity_aug import LEVELS, SplitVariables, StubFunctionBodies, Transform

_MASKED_SHARE = 0.15


class MaskedBatch(NamedTuple):
    inputs: Batch
    hidden: np.ndarray  # (B, L): true at the slots to predict
    answers: np.ndarray  # the ids that stood there


class MaskedBatches:
    """Windows of like length, with RoBERTa's masking: 15% of pieces, of which 80% hidden and 10% random."""

    def __init__(self, windows: list[Window], builder: WindowBuilder, settings: PretrainSettings) -> None:
        self._windows = windows
        self._lengths = np.array([window.slots for window in windows])
        self._settings = settings
        self._mask_id = builder.tokenizer.get_vocab()["<mask>"]
        self._vocabulary = builder.tokenizer.get_vocab_size()
        self._epoch = lru_cache(maxsize=1)(self._plan_epoch)
        self._per_epoch = len(self._epoch(0))

    def _plan_epoch(self, epoch: int) -> list[np.ndarray]:
        rng = np.random.default_rng([self._settings.seed, 0, epoch])
        order = rng.permutation(len(self._windows))
        groups = [
            order[group] for group in group_by_length(self._lengths[order], self._settings.masked_slots)
        ]
        return [groups[position] for position in rng.permutation(len(groups))]

    def __getitem__(self, number: int) -> MaskedBatch:
        epoch, position = divmod(number, self._per_epoch)
        batch = collate([self._windows[i] for i in self._epoch(epoch)[position]])
        rng = np.random.default_rng([self._settings.seed, 1, number])
        ids = batch.input_ids
        is_code = (batch.position_ids >= FIRST_POSITION) & (ids != START) & (ids != END)
        draw = np.where(is_code, rng.random(ids.shape), np.inf)
        hidden = draw <= max(_MASKED_SHARE, draw.min())
        answers = ids[hidden]
        fate = rng.random(len(answers))
        random_ids = rng.integers(self._vocabulary, size=len(answers))
        ids[hidden] = np.select([fate < 0.8, fate < 0.9], [self._mask_id, random_ids], answers)
        return MaskedBatch(batch, hidden, answers)


class ViewBatches:
    """The strong, weak and medium views of N contracts, drawn anew for each contract and epoch."""

    def __init__(
        self, corpus: Dataset, builder: WindowBuilder, settings: PretrainSettings, processes: int
    ) -> None:
        self._corpus = corpus
        self._builder = builder
        self._seed = settings.seed
        self._size = max(1, min(settings.batch_size, len(corpus) // processes))
        # A whole number of steps, so that no step holds one contract twice.
        self._per_epoch = max(1, len(corpus) // (self._size * processes) * processes)
        self._transforms: list[Transform | None] = [
            SplitVariables((parts, parts)) if (parts := settings.split_parts) else LEVELS["strong"],
            LEVELS["weak"] if builder.settings.text == "source" else None,  # the normal form has no names
            StubFunctionBodies(settings.stub_share),
        ]

    def __getitem__(self, number: int) -> list[list[Window]]:
        """The windows of 3N views: all the strong ones, then the weak, then the medium."""
        epoch, position = divmod(number, self._per_epoch)
        order = np.random.default_rng([self._seed, 2, epoch]).permutation(len(self._corpus))
        rows = order[position * self._size :][: self._size].tolist()
        drawn = [(self._corpus[row], f"{self._seed} {epoch} {row}") for row in rows]
        return [self._view(row, change, Random(seed)) for change in self._transforms for row, seed in drawn]

    def _view(self, row: Mapping[str, Any], transform: Transform | None, rng: Random) -> list[Window]:
        changed = self._changed(to_source(row), transform, rng) if transform else []
        # A view with all its money functions stubbed has nothing left to tell it from another.
        return self._builder.windows(changed or to_passages(row["passages"]))

    @collection_paused()
    def _changed(self, source: Source, transform: Transform, rng: Random) -> list[Passage]:
        path, text = next(iter(source.files.items()))
        try:
            view = replace(source, files={**source.files, path: transform(text, rng)})
            return self._builder.settings.passages(find_candidates(view)[-1].tracing)
        except SourceError:  # the view has grown past a limit
            return []
