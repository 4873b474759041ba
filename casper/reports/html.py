"""One HTML file that works offline. The page's script draws it from the data that is written here."""

import base64
import gzip
import hashlib
import io
import json
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import Any, TextIO

from casper.detection.result import Result
from casper.errors import InputError
from casper.escaping import printable
from casper.reports.records import to_record
from casper.reports.summary import Summary, severity
from dfg.text import MAX_BYTES, encode

_DATA_PLACE = "<!-- data -->"


def write_html(results: Iterable[Result], stream: TextIO) -> None:
    before, after = _page().split(_DATA_PLACE)
    stream.write(before)
    summary, blobs = Summary(), _Blobs(stream)
    rows = [_row(result, blobs) for result in summary.counting(results)]
    # With no `<` in it, nothing from an input can end the element or open another.
    data = json.dumps({"summary": str(summary), "results": rows}).replace("<", "\\u003c")
    stream.write(f'<script type="application/json" id="data">{data}</script>{after}')


def _page() -> str:
    page, style, script = (
        (files("casper.reports") / "page" / f"report.{suffix}").read_text(encoding="utf-8")
        for suffix in ("html", "css", "js")
    )
    # The page's policy lets only this script run, and nothing load.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, script=script, script_digest=digest)


class _Blobs:
    """Sources and pictures, written once each as they arrive. The page unpacks only the one on show."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._names: dict[bytes, str] = {}

    def add(self, data: bytes) -> str:
        digest = hashlib.sha256(data).digest()
        if digest not in self._names:
            name = self._names[digest] = f"blob{len(self._names)}"
            packed = base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()
            self._stream.write(f'<script type="text/plain" id="{name}">{packed}</script>\n')
        return self._names[digest]


def _row(result: Result, blobs: _Blobs) -> dict[str, Any]:
    texts = {path: encode(text) for path, text in (result.source.files if result.source else {}).items()}
    shown = [[path, blobs.add(data)] for path, data in texts.items() if len(data) <= MAX_BYTES]
    return to_record(result) | {"severity": severity(result), "files": shown} | _plot(result, blobs)


def _plot(result: Result, blobs: _Blobs) -> dict[str, str]:
    if result.history is None or result.transactions is None:
        return {}
    from casper.graph.plot import plot_history  # matplotlib is slow to import

    picture = io.BytesIO()
    try:
        notes = list(map(printable, result.history.get("warnings", ())))
        plot_history(result.transactions, result.history["address"], notes).savefig(picture, format="png")
    except InputError as error:
        return {"no_plot": str(error)}
    return {"plot": blobs.add(picture.getvalue())}
