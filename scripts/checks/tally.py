"""Counts the outcomes of the checks, and prints them beside their targets."""

import logging
from collections import Counter, defaultdict

logger = logging.getLogger(__name__)

TARGETS = {
    "Expression shapes equal to solc's": 0.999,
    "Name bindings equal to solc's": 0.999,
    **{f"Views that compile, {level}": 0.99 for level in ("weak", "medium", "strong")},
    **{f"Views that differ from the original, {level}": 0.95 for level in ("weak", "medium", "strong")},
    **{f"Views that act as the original, {level}": 1.0 for level in ("weak", "strong")},
    **{f"Value-flow facts unchanged, {level}": 0.99 for level in ("weak", "strong")},
    "Sources analysed without an exception": 1.0,
    "Ponzis whose payout function is reached from a deposit": 0.95,
}


class Tally:
    """A measure without a target is there to show what the others rest on."""

    def __init__(self) -> None:
        self._outcomes: dict[str, Counter[bool]] = defaultdict(Counter)

    def add(self, measure: str, passed: bool, detail: str = "") -> None:
        self._outcomes[measure][passed] += 1
        if not passed and measure in TARGETS:
            logger.info("%s: not %s", measure, detail)

    def share(self, measure: str) -> float:
        return self._outcomes[measure][True] / self._outcomes[measure].total()

    def missed(self) -> list[str]:
        return [name for name in self._outcomes if name in TARGETS and self.share(name) < TARGETS[name]]

    def table(self) -> str:
        lines = ["| Check | Count | Share | Target |", "|---|---|---|---|"]
        for name, outcomes in sorted(
            self._outcomes.items(), key=lambda item: (item[0] not in TARGETS, item[0])
        ):
            target = f"{100 * TARGETS[name]:g}%" if name in TARGETS else ""
            lines.append(
                f"| {name} | {outcomes[True]:,} of {outcomes.total():,} | {self.share(name):.3%} | {target} |"
            )
        return "\n".join(lines)
