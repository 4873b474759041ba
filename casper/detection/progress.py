"""Keeps a long scan's results on disk as they come, so that it can go on after a stop."""

import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from casper.detection.result import Result
from casper.errors import InputError
from casper.sources import Source
from casper.version import __version__
from dfg import Step
from dfg.text import encode

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_SECONDS_BETWEEN_SAVES = 1
_TABLE = "CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, results TEXT)"


class Progress:
    """Results by a digest of all that they depend on, so a changed source or model is judged anew."""

    def __init__(self, database: sqlite3.Connection, resumes: bool) -> None:
        self._database, self._resumes = database, resumes
        self._saved_at = time.monotonic()
        self.has_saved = resumes

    def find(self, source: Source, model: str) -> list[Result] | None:
        query = "SELECT results FROM done WHERE key = ?"
        row = self._database.execute(query, [_key(source, model)]).fetchone() if self._resumes else None
        if row is None:
            return None
        parts = source.with_logic()
        return [
            Result(**fields | {"evidence": [Step(**step) for step in fields["evidence"]]}, source=parts[part])
            for part, fields in json.loads(row[0])
        ]

    def add(self, source: Source, model: str, results: list[Result]) -> None:
        parts = source.with_logic()
        stored = json.dumps([(_place(result.source, parts), result.to_dict()) for result in results])
        self._database.execute("INSERT OR REPLACE INTO done VALUES (?, ?)", [_key(source, model), stored])
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._database.commit()
            self._saved_at, self.has_saved = time.monotonic(), True


@contextmanager
def kept_progress(output: Path, resume: bool) -> Iterator[Progress]:
    """The file stays beside `output` only if the scan stops after a save."""
    path = output.with_name(f".{output.name}.progress")
    existed, progress = path.exists(), None
    try:
        with closing(sqlite3.connect(path)) as database:
            if (found := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise InputError(f"{path} has format {found}, from a newer release; upgrade, or delete it")
            database.executescript(f"PRAGMA user_version = {FORMAT_VERSION}; {_TABLE}")
            yield (progress := Progress(database, resume and existed))
    except sqlite3.Error as error:
        raise InputError(
            f"{path} cannot hold the scan's progress ({error}); free some space, or delete it"
        ) from None
    except BaseException:
        if progress and progress.has_saved:
            logger.info("The results so far are kept. Run the same command with --resume to go on.")
        elif not existed:
            path.unlink()
        raise
    path.unlink(missing_ok=True)


def _place(code: Source | None, parts: list[Source]) -> int:
    """By id, since a result from a worker holds a copy of its source."""
    return next((place for place, part in enumerate(parts) if code and part.id == code.id), -1)


def _key(source: Source, model: str) -> bytes:
    digest = hashlib.sha256(f"{__version__} {model}".encode())
    for part in source.with_logic():
        texts = list(map(encode, part.files.values()))
        given = (
            part.id,
            part.contract,
            part.chain,
            part.problem,
            part.project,
            part.has_main_file,
            part.notes,
        )
        digest.update(ascii((given, dict(part.links), list(part.files), list(map(len, texts)))).encode())
        digest.update(b"".join(texts))
    return digest.digest()
