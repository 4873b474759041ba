"""Embeddings as a column of a table."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from casper.detection.detector import SHIPPED_MODEL
from casper.embedding.embedder import Embedder
from casper.sources.texts import source_of_text


@dataclass(frozen=True)
class EmbedColumn:
    """A function for `datasets.Dataset.map`, batched or not, that puts the embedding of `column` in `output`.

    `model` and `encoder` are as `Embedder` takes them. A source that cannot be read gets None.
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
        sources = (source_of_text("", text or "") for text in (cells if isinstance(cells, list) else [cells]))
        found = [row.embedding for row in _open(self.model, self.encoder, self.digest).embed_all(sources)]
        return {self.output: found if isinstance(cells, list) else found[0]}


@lru_cache(maxsize=2)
def _open(model: str | Path | None, encoder: str | Path | None, digest: str) -> Embedder:
    """Once in each process."""
    return Embedder(model, encoder)
