"""Embeds sources with a detector's encoder or with a bare one."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from casper.detection.detector import Detector
from casper.encoder.inputs import Window, WindowBuilder
from casper.extras import require_extras
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.workers import WORKER_DIED, map_in_order
from dfg import SourceError
from dfg.collection import collection_paused


class Embedded(NamedTuple):
    id: str
    embedding: Any
    problem: str | None


class Embedder:
    """A detector, by default the shipped one, embeds a source's highest-scoring contract, without torch.

    An `encoder` embeds its longest. It runs in this process, on a CUDA GPU if there is one.
    """

    def __init__(self, model: str | Path | None = None, encoder: str | Path | None = None) -> None:
        self._prepare: Callable[[Source], Any]  # in the workers
        self._finish: Callable[[Any], np.ndarray]  # in this process
        if encoder is None:
            detector = Detector.load(model)
            self.size, self._prepare = detector.embedding_size, detector.embed_source
            self._finish = np.asarray
        else:
            require_extras("train")
            from casper.encoder.model import GraphEncoder, inference_device

            opened = GraphEncoder.load(encoder).to(inference_device())
            self.size, self._prepare = opened.embedding_size, partial(_longest_contract, opened.builder)
            self._finish = lambda windows: opened.embed_frozen([windows])[0]

    def embed_all(self, sources: Iterable[Source], workers: int | None = 1) -> Iterator[Embedded]:
        lost = partial(_row, embedding=None, problem=WORKER_DIED)
        for row in map_in_order(partial(_attempt, self._prepare), sources, workers, lost):
            yield row if row.problem else row._replace(embedding=self._finish(row.embedding))


def _attempt(prepare: Callable[[Source], Any], source: Source) -> Embedded:
    try:
        return _row(source, prepare(source), None)
    except SourceError as error:
        return _row(source, None, str(error))


def _row(source: Source, embedding: Any, problem: str | None) -> Embedded:
    return Embedded(source.id.encode(errors="replace").decode(), embedding, problem)


@collection_paused()
def _longest_contract(builder: WindowBuilder, source: Source) -> list[Window]:
    windows = [builder.windows(builder.settings.passages(item.tracing)) for item in find_candidates(source)]
    return max(windows, key=lambda found: sum(window.slots for window in found))
