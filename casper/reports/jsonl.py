"""One JSON object for each result, written as it arrives."""

import json
from collections.abc import Iterable
from typing import TextIO

from casper.detection.result import Result


def write_jsonl(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        stream.write(json.dumps(result.to_dict()) + "\n")
