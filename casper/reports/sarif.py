"""SARIF 2.1.0, for code scanning services and editors. It lists what is flagged or was not assessed."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from casper.detection.result import NOT_ASSESSED, Result
from casper.reports.baseline import finding_key
from casper.reports.records import FORMAT_VERSION, to_record
from casper.reports.summary import CLEAR, severity
from casper.version import __version__
from dfg import Step
from dfg.text import encode

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROLES = {"deposit": "Money comes in", "record": "It is recorded", "payout": "Money goes out"}

Json = dict[str, Any]


def write_sarif(results: Iterable[Result], stream: TextIO) -> None:
    artifacts = _Artifacts()
    findings = [_finding(result, artifacts) for result in results if severity(result) != CLEAR]
    rules = [_rule(name) for name in sorted({finding["ruleId"] for finding in findings})]
    run = {
        "tool": {"driver": {"name": "CASPER", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",  # the standard requires it, even where regions are whole lines
        "newlineSequences": ["\r\n", "\n", "\r"],
        "artifacts": artifacts.embedded,
        "results": findings,
    }
    json.dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, stream, indent=1)
    stream.write("\n")


def _rule(verdict: str) -> Json:
    if verdict == NOT_ASSESSED:
        title, advice = "Contract was not assessed", "Mend the cause that the message names, and scan again."
    else:
        title = f"Contract is flagged as {verdict}"
        advice = "Follow the code flow from the deposit to the payout. A verdict is an estimate about code."
    return {
        "id": verdict,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}. {advice}"},
        "help": {"text": advice},
        "defaultConfiguration": {"level": _level(verdict)},
    }


def _level(verdict: str) -> str:
    return "warning" if verdict == NOT_ASSESSED else "error"


def _finding(result: Result, artifacts: "_Artifacts") -> Json:
    def location(step: Step) -> Json:
        region = {"startLine": step.line, "endLine": step.end_line, "snippet": {"text": step.text}}
        return {
            "physicalLocation": {"artifactLocation": artifacts.locate(result, step.file), "region": region},
            "message": _message(f"{_ROLES.get(step.role, step.role)}, in {step.function}."),
        }

    # The contract's own line, since its evidence may lie in a dependency that a review does not show.
    place = {
        "artifactLocation": artifacts.locate(result, result.file),
        "region": {"startLine": result.line or 1},
    }
    record = to_record(result)
    identity = json.dumps([*finding_key(record), result.id, result.contract])
    score = "" if result.probability is None else f" (probability {result.probability:.3f})"
    finding = {
        "ruleId": result.verdict,
        "level": _level(result.verdict),
        "message": _message(f"{result.contract or result.id}: {result.verdict}{score}. {result.reason}"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {f"casper/v{FORMAT_VERSION}": hashlib.sha256(identity.encode()).hexdigest()},
        "properties": record,
    }
    if result.in_baseline is not None:
        finding["baselineState"] = "unchanged" if result.in_baseline else "new"
    if result.evidence:
        # The deposit and the record lead to the first payout. Other payouts are related, not later steps.
        end = next((i for i, step in enumerate(result.evidence, 1) if step.role == "payout"), None)
        steps = [{"location": location(step), "kinds": [step.role]} for step in result.evidence[:end]]
        finding["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
        others = result.evidence[len(steps) :]
        finding["relatedLocations"] = [{"id": i, **location(step)} for i, step in enumerate(others, 1)]
    return finding


def _message(text: str) -> Json:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[][\\]", r"\\\g<0>", text))}


class _Artifacts:
    """Names files by URI. The text of a flagged one that is not on disk goes into the log."""

    def __init__(self) -> None:
        self.embedded: list[Json] = []
        self._indices: dict[tuple[str, str], int] = {}

    def locate(self, result: Result, file: str | None) -> Json:
        source = result.source
        if source and source.on_disk:
            return {"uri": _uri_of_path(file or result.id)}
        if file is None or source is None:
            return {"uri": _uri_of_label(file or result.id)}
        uri = _uri_of_label(file if source.is_project_file or file == result.id else f"{result.id}/{file}")
        if not result.flagged:
            return {"uri": uri}
        text = encode(source.files[file]).decode(errors="replace")
        index = self._indices.setdefault((uri, text), len(self.embedded))
        if index == len(self.embedded):
            self.embedded.append({"location": {"uri": uri}, "contents": {"text": text}})
        return {"uri": uri, "index": index}


def _uri_of_path(name: str) -> str:
    """Relative to the current folder where it can be, which is how services match it to a repository."""
    path = Path(name)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_uri() if path.is_absolute() else quote(encode(path.as_posix()))


def _uri_of_label(label: str) -> str:
    """A path from inside a download must not lead a viewer to a file of the reader's."""
    parts = [part for part in re.split(r"[/\\]", label) if part not in ("", ".", "..")]
    return quote(encode("/".join(parts) or "source"))
