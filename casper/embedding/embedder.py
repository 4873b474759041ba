"""Embeds sources with a detector's encoder or with a bare one."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from casper.detection.detector import SHIPPED_MODEL, Detector
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.sources.texts import source_of_text
from dfg import SourceError


@dataclass(frozen=True)
class EmbedColumn:
    """A function for `datasets.Dataset.map`, batched or not, that puts the embedding of `column` in `output`.

    A detector, by default the shipped one, embeds a source's highest-scoring contract, without torch.
    An `encoder` embeds its longest. A source that cannot be read gets None.
    """

    model: str | Path | None = None
    encoder: str | Path | None = None
    column: str = "source"
    output: str = "embedding"
    # `datasets` caches by this object's fields, so they must change when the weights do.
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        folder = Path(self.encoder or self.model or SHIPPED_MODEL)
        stamps = [
            (path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.*"))
        ]
        object.__setattr__(self, "digest", hashlib.sha256(repr(stamps).encode()).hexdigest())

    def __call__(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        cells = rows[self.column]
        return {self.output: list(map(self._cell, cells)) if isinstance(cells, list) else self._cell(cells)}

    def embed(self, source: Source) -> np.ndarray:
        """
        Raises:
            SourceError: The source has no contract to embed.
        """
        opened = _open(self.model, self.encoder, self.digest)
        candidates = find_candidates(source)
        if isinstance(opened, Detector):
            return opened.embed_highest(candidates)
        windows = [
            opened.builder.windows(opened.builder.settings.passages(item.tracing)) for item in candidates
        ]
        longest = max(windows, key=lambda found: sum(window.slots for window in found))
        return opened.embed([longest])[0].cpu().numpy()

    def _cell(self, text: str | None) -> np.ndarray | None:
        try:
            return self.embed(source_of_text("", text or ""))
        except SourceError:
            return None


@lru_cache(maxsize=2)
def _open(model: str | Path | None, encoder: str | Path | None, digest: str) -> Any:
    """Once in each process."""
    if encoder is None:
        return Detector.load(model)

    import torch

    from casper.encoder.model import GraphEncoder

    return GraphEncoder.load(encoder).requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu")
