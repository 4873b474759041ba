"""What a contract's history may do to the verdict on its code."""

from dataclasses import replace
from typing import Any

import numpy as np

from casper.detection.detector import Detector
from casper.detection.fusion import FEWEST_DEPOSITORS, HISTORY_ALONE_THRESHOLD, Fusion, has_enough_depositors
from casper.detection.result import Result
from casper.graph.profile import profiles
from casper.graph.study import Study
from casper.graph.summary import summarise

_TASK = "ponzi"


def weigh(
    code: Result, detector: Detector, fusion: Fusion, study: Study, address: str, chain: str | None
) -> Result:
    """The result with its `history`, and with the fused verdict where the history can be relied on."""
    facts, profile = summarise(study, address), profiles(study.graph, [address])
    obstacle, alone, fused = _obstacle(facts, profile, detector, chain), None, None
    if obstacle is None:
        alone = round(fusion.history.probabilities(profile).item(), 6)
        sides = np.array([code.probability, alone], float)
        probability = round(fusion.stack.probabilities(*sides).item(), 6)
        if code.probability is None:
            fused = _without_code(code, probability, facts["summary"])
        elif (fused := _with_code(code, probability, detector)) is None:
            obstacle = "it cannot clear code that was read with warnings or only in part"
    result = fused or code
    history = facts | {
        "probability": alone,
        "code_probability": code.probability,
        "weighed": fused is not None,
        "model": fusion.name,
    }
    if fused and code.probability is not None:
        history["summary"] = f"{facts['summary'][:-1]}; the code alone scores {code.probability:.3f}."
    notes = [f"The history is shown and not weighed: {obstacle}."] if obstacle else []
    return replace(result, history=history, transactions=study.graph, warnings=[*result.warnings, *notes])


def _obstacle(
    facts: dict[str, Any], profile: np.ndarray, detector: Detector, chain: str | None
) -> str | None:
    if detector.task != _TASK or detector.classes:
        return f"it tells only of Ponzi schemes, and this model's task is {detector.task}"
    if facts["warnings"]:
        return "; ".join(facts["warnings"])
    if chain not in (None, "ethereum"):
        return f"the model of histories knows only Ethereum's amounts, and this is on {chain}"
    return (
        None if has_enough_depositors(profile).item() else f"fewer than {FEWEST_DEPOSITORS} accounts paid in"
    )


def _without_code(code: Result, probability: float, summary: str) -> Result | None:
    """A history can flag code that was not read, and can never clear it."""
    if probability < max(code.threshold, HISTORY_ALONE_THRESHOLD):
        return None
    return replace(
        code,
        verdict=_TASK,
        probability=probability,
        reason=f"Its code was not assessed, and its history alone resembles a Ponzi's: {summary}",
        warnings=list(dict.fromkeys([code.reason, *code.warnings])),
    )


def _with_code(code: Result, probability: float, detector: Detector) -> Result | None:
    """None where the history would clear code that was not wholly read."""
    fused = replace(code, probability=probability)
    if fused.flagged == code.flagged:
        return fused
    # The evidence, or the reason to clear it, is what a scan gives with the threshold on the other side.
    again = replace(detector, threshold=np.inf if code.flagged else 0).scan_all(filter(None, [code.source]))
    other = next((item for item in again if (item.contract, item.line) == (code.contract, code.line)), None)
    if other is None or other.probability is None or (code.flagged and code.warnings):
        return None
    reason = (
        f"{other.reason[:-1]}, and its history raises the score past the threshold."
        if fused.flagged
        else "Its code alone would be flagged, and its history lowers the score below the threshold."
    )
    explained = {name: getattr(other, name) for name in ("verdict", "scheme", "evidence", "similar")}
    return replace(fused, reason=reason, **explained)
