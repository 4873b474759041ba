"""Gives verdicts on sources."""

import hashlib
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from casper.detection.classifier import Classifier
from casper.detection.evidence import find_evidence, rank_payouts
from casper.detection.fingerprint import fingerprint
from casper.detection.reading import Reading
from casper.detection.reason import clear_reason, flag_reason
from casper.detection.result import Result, deciding_contract
from casper.detection.schemes import Schemes
from casper.detection.stream import scan_stream
from casper.encoder.folder import read_manifest, reading
from casper.encoder.inputs import WindowBuilder
from casper.encoder.runtime import ExportedEncoder
from casper.errors import InputError
from casper.sources import Source
from casper.sources.contracts import Candidate, NothingDeployable, explain, find_candidates
from casper.sources.texts import source_of_text
from dfg import SourceError, Sources
from dfg.collection import collection_paused
from dfg.text import encode

if TYPE_CHECKING:
    from casper.detection.progress import Progress

SHIPPED_MODEL = Path(__file__).with_name("model")


@dataclass(frozen=True)
class Detector:
    """A trained model, ready to scan.

    Example:
        >>> Detector.load().scan("contract Jar { function tip() public payable {} }").verdict
        'not_ponzi'
    """

    builder: WindowBuilder
    encoder: ExportedEncoder
    classifier: Classifier
    schemes: Schemes
    task: str
    name: str
    threshold: float
    classes: tuple[str, ...] = ()  # where the task's labels have names: the one that is not flagged first
    folder: Path | None = None

    @classmethod
    def load(cls, folder: str | Path | None = None, threshold: float | None = None) -> "Detector":
        """Open a folder that `casper train` wrote, or the shipped model.

        Raises:
            InputError: The folder is no detector, is damaged, or was made for other inputs.
        """
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        path = SHIPPED_MODEL if folder is None else Path(folder)
        manifest, builder = read_manifest(path, "detector")
        with reading(path):
            threshold = float(manifest["threshold"] if threshold is None else threshold)
            return cls(
                builder,
                ExportedEncoder(path),
                Classifier.load(path),
                Schemes.load(path),
                manifest["task"],
                manifest["name"],
                threshold,
                tuple(manifest["classes"]),
                path.absolute(),
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the same folder, or its own copy of the shipped model."""
        return _reopen, (None if self.folder == SHIPPED_MODEL else self.folder, self.threshold, self.name)

    @property
    def embedding_size(self) -> int:
        return len(self.classifier.space.mean)

    def scan(self, source: Sources, contract: str | None = None) -> Result:
        """Judge Solidity, a download's text or a `{path: text}` mapping. Unread code is `not_assessed`."""
        return self.judge(_as_source(source, contract))[0]

    def scan_all(
        self, sources: Iterable[Source], workers: int | None = 1, progress: "Progress | None" = None
    ) -> Generator[Result, None, None]:
        """A result for each source, in order; in a project, one for each deployable contract.

        Args:
            workers: How many processes judge them. None is one for each core, if the work is worth it.
            progress: Where to keep the results, and to find those of an earlier run.
        """
        return scan_stream(self, sources, workers, progress)

    def embed(self, sources: Iterable[Sources]) -> np.ndarray:
        """The embedding of each source's highest-scoring contract, (N, size).

        Raises:
            SourceError: A source has no contract to embed.
        """
        given = [sources] if isinstance(sources, str) else sources
        rows = [self.embed_source(_as_source(source, None)) for source in given]
        return np.array(rows, np.float32).reshape(len(rows), self.embedding_size)

    @collection_paused()
    def embed_source(self, source: Source) -> np.ndarray:
        return max(map(self.read, find_candidates(source)), key=attrgetter("probability")).embedding

    def read(self, candidate: Candidate) -> Reading:
        return Reading(candidate, self.builder, self.encoder, self.classifier)

    @collection_paused()
    def judge(self, source: Source) -> list[Result]:
        """One result, except for a project's file, which gives one for each deployable contract."""
        try:
            candidates = find_candidates(source)
        except Exception as error:
            is_support = source.is_project_file and isinstance(error, NothingDeployable)
            return [] if is_support else [self.unassessed(source, _cause(error))]
        groups = [[candidate] for candidate in candidates] if source.is_project_file else [candidates]
        results = []
        for group in groups:
            try:
                results.append(self._verdict(source, group))
            except Exception as error:
                results.append(replace(self._about(source, group[0]), reason=_sentence(_cause(error))))
        return results

    def _verdict(self, source: Source, candidates: list[Candidate]) -> Result:
        readings = list(map(self.read, candidates))
        scores = [round(item.probability, 6) for item in readings]
        chosen, assessed = deciding_contract(scores, [bool(item.gaps) for item in candidates], self.threshold)
        candidate, mechanism, score = candidates[chosen], readings[chosen].mechanism, scores[chosen]
        result = self._about(source, candidate)
        if not assessed:
            return replace(result, reason=_sentence(candidate.gaps[0]))
        scored = partial(replace, result, probability=score, fingerprint=fingerprint(candidate))
        if score < self.threshold:
            verdict = self.classes[0] if self.classes else f"not_{self.task}"
            return scored(verdict=verdict, reason=clear_reason(mechanism.payouts))
        description = readings[chosen].description
        ranked, kind = rank_payouts(mechanism, self.classifier), self.schemes.kind(description)
        return scored(
            verdict=kind if self.classes and kind else self.task,
            scheme=None if self.classes else kind,
            reason=flag_reason(ranked),
            evidence=find_evidence(mechanism, ranked),
            similar=self.schemes.similar(description),
        )

    def _about(self, source: Source, candidate: Candidate) -> Result:
        """A result that says where the contract is and what was not read of it, and has no verdict yet."""
        code, contract = candidate.source, candidate.money.contract
        forwarded = [] if code is source else [f"it is a proxy, and this is the code at {code.id}"]
        return replace(
            self.unassessed(source, ""),
            contract=contract.name,
            file=contract.unit.file.path,
            line=contract.unit.file.line(contract.start),
            warnings=list(map(_sentence, [*candidate.gaps, *forwarded, *code.notes])),
            source=code,
        )

    def unassessed(self, source: Source, reason: str) -> Result:
        texts = list(map(encode, source.texts))
        return Result(
            id=source.id,
            contract=source.contract and source.contract.rpartition(":")[2],
            reason=_sentence(reason),
            chain=source.chain,
            source_sha256=hashlib.sha256(b"\0".join(texts)).hexdigest() if texts else None,
            model=self.name,
            threshold=self.threshold,
            source=source,
        )


def _reopen(folder: Path | None, threshold: float, name: str) -> Detector:
    detector = Detector.load(folder, threshold)
    if detector.name != name:
        raise InputError(f"{detector.folder} no longer holds the model {name}; start again")
    return detector


def _cause(error: Exception) -> str:
    if isinstance(error, SourceError):
        return explain(error)
    # A fault of ours on one input must not cost the others their results.
    return f"the analysis failed ({error!r}); please report this input"


def _as_source(source: Sources, contract: str | None) -> Source:
    found = source_of_text("", source) if isinstance(source, str) else Source(next(iter(source), ""), source)
    return replace(found, contract=contract or found.contract, has_main_file=False)


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."
