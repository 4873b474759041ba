"""The result of a scan. Every report is drawn from it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Any

from casper.sources import Source
from dfg import Step

if TYPE_CHECKING:
    from casper.graph import AccountGraph

NOT_ASSESSED = "not_assessed"


@dataclass(frozen=True, kw_only=True)
class Result:
    """One verdict. `docs/scanning.md` describes the fields that `to_dict` gives.

    Attributes:
        source: The text that `file` and the evidence point into, for reports that show it.
        transactions: What `history` was worked out from. The HTML report plots `history["address"]` in it.
    """

    id: str
    contract: str | None = None
    file: str | None = None
    line: int | None = None
    verdict: str = NOT_ASSESSED
    probability: float | None = None
    scheme: str | None = None
    reason: str
    evidence: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    similar: list[dict[str, Any]] = field(default_factory=list)
    fingerprint: str | None = None
    history: dict[str, Any] | None = None
    chain: str | None = None
    source_sha256: str | None = None
    model: str
    threshold: float
    in_baseline: bool | None = None
    source: Source | None = field(default=None, repr=False, compare=False)
    transactions: "AccountGraph | None" = field(default=None, repr=False, compare=False)

    @property
    def flagged(self) -> bool:
        return self.probability is not None and self.probability >= self.threshold

    def to_dict(self) -> dict[str, Any]:
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.compare}
        return values | {"evidence": list(map(asdict, self.evidence))}


def deciding_contract(
    probabilities: Sequence[float], has_gaps: Sequence[bool], threshold: float
) -> tuple[int, bool]:
    """Which of a source's contracts gives its verdict, and whether the source is assessed.

    The highest score decides. Below the threshold, a contract that was not wholly read withholds the verdict.
    """
    highest = max(range(len(probabilities)), key=probabilities.__getitem__)
    if probabilities[highest] < threshold and any(has_gaps):
        return list(has_gaps).index(True), False
    return highest, True
