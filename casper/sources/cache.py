"""Keeps explorers' replies on disk, so that an address is asked for once."""

import hashlib
import json
import logging
import os
import time
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from casper.output import open_atomically

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
FOLDER_VARIABLE = "CASPER_CACHE"


class ReplyCache:
    """An entry that is old, damaged or of another format counts as absent."""

    def __init__(self) -> None:
        self._folder = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("casper")) / "replies"
        self._is_writable = True

    def get(self, request: str) -> Any:
        try:
            entry = json.loads(self._path(request).read_bytes())
            is_fresh = entry["format_version"] == FORMAT_VERSION and time.time() < entry["expires"]
            return entry["reply"] if is_fresh else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, request: str, reply: Any, seconds: float) -> None:
        if not self._is_writable:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with open_atomically(self._path(request)) as stream:
                entry = {"format_version": FORMAT_VERSION, "expires": time.time() + seconds, "reply": reply}
                json.dump(entry, stream)
        except OSError as error:
            self._is_writable = False
            logger.warning("warning: replies are not cached (%s); set %s to a folder", error, FOLDER_VARIABLE)

    def _path(self, request: str) -> Path:
        return self._folder / f"{hashlib.sha256(request.encode()).hexdigest()}.json"
