"""Compiles with the solc releases in package.json."""

import gzip
import hashlib
import json
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from dfg.text import SourceText, decode

SERIES = (4, 5, 6, 7, 8)
INSTALL = "npm install --no-package-lock --prefix scripts/checks"

_HERE = Path(__file__).parent
_FILE = "input.sol"
_PRAGMA = re.compile(rb"pragma\s+solidity[^;]*;")
_OUTPUTS = {"*": {"": ["ast"], "*": ["abi", "evm.bytecode.object"]}}


class Build(NamedTuple):
    """`error` is empty if it compiled. `contracts` gives each name's ABI and creation code."""

    error: str
    ast: dict[str, Any]
    contracts: dict[str, tuple[list[Any], str]]


def is_installed() -> bool:
    return all((_HERE / "node_modules" / f"solc{series}").is_dir() for series in SERIES)


class Compiler:
    """Keeps one process for each series, and each build in `cache` if that is given."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def build(self, source: str, series: int) -> Build:
        if self._cache is None:
            return self._compile(source, series)
        path = self._cache / f"{series}-{hashlib.sha256(ascii(source).encode()).hexdigest()}.json.gz"
        if not path.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_bytes(gzip.compress(json.dumps(self._compile(source, series)).encode(), 1))
            partial.replace(path)
        return Build(*json.loads(gzip.decompress(path.read_bytes())))

    def close(self) -> None:
        while self._processes:
            self._processes.popitem()[1].communicate()

    def _compile(self, source: str, series: int) -> Build:
        request = {
            "language": "Solidity",
            "sources": {_FILE: {"content": _without_pins(source)}},
            "settings": {"outputSelection": _OUTPUTS},
        }
        if series not in self._processes:
            command = ["node", "--no-warnings", str(_HERE / "compile.js"), f"solc{series}"]
            self._processes[series] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        process = self._processes[series]
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        if not (line := process.stdout.readline()):
            self._processes.pop(series).communicate()
            return Build("solc stopped without an answer", {}, {})
        reply = json.loads(line)
        if errors := [item for item in reply.get("errors", []) if item["severity"] == "error"]:
            return Build(errors[0]["formattedMessage"], {}, {})
        contracts = {
            name: (output["abi"], output["evm"]["bytecode"]["object"])
            for name, output in reply.get("contracts", {}).get(_FILE, {}).items()
        }
        return Build("", reply["sources"][_FILE]["ast"], contracts)


def _without_pins(source: str) -> str:
    """One release stands for its series, and joined files repeat their licence line. Offsets stay."""
    file = SourceText("", source)
    data = bytearray(file.data.replace(b"SPDX-", b"SPDX "))
    for match in _PRAGMA.finditer(file.code):
        data[match.start() : match.end()] = b" " * len(match[0])
    return decode(bytes(data))
