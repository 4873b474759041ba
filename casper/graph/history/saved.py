"""The file that `casper fetch` writes: the one table, with how far the download got in its metadata."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from casper.errors import InputError
from casper.graph.history.table import Gap
from casper.output import open_atomically

FORMAT_VERSION = 1
_KEY = b"casper.download"


@dataclass
class Coverage:
    """What a saved history covers.

    Attributes:
        resume_from: For each kind of row, the block at which the next fetch starts.
        crowded_blocks: Blocks with more rows than the explorer gives out.
        stopped: Why the last fetch did not reach the end, or None.
    """

    address: str
    chain: int
    explorer: str
    resume_from: dict[str, int] = field(default_factory=lambda: {"external": 0, "internal": 0})
    crowded_blocks: list[int] = field(default_factory=list)
    stopped: str | None = None

    @property
    def gap(self) -> Gap | None:
        if self.stopped:
            return Gap(f"its download stopped: {self.stopped}; run `casper fetch` again to resume")
        if self.crowded_blocks:
            blocks = ", ".join(map(str, self.crowded_blocks))
            return Gap(f"the explorer does not give every row of block {blocks}; use an export of traces")
        return None


def save_history(path: Path, coverage: Coverage, table: pa.Table) -> None:
    metadata = {_KEY: json.dumps({"format_version": FORMAT_VERSION, **asdict(coverage)})}
    with open_atomically(path) as stream:
        pq.write_table(table.replace_schema_metadata(metadata), stream.buffer)


def read_coverage(path: Path) -> Coverage | None:
    """None if `casper fetch` did not write the file."""
    try:
        stored = (pq.read_schema(path).metadata or {}).get(_KEY)
    except pa.ArrowException:
        return None
    if stored is None:
        return None
    try:
        fields = json.loads(stored)
        if fields.pop("format_version") == FORMAT_VERSION:
            return Coverage(**fields)
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise InputError(f"{path} is not in download format {FORMAT_VERSION}; remove it and fetch again")
