"""Finds the history that belongs to each result of a scan."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from casper.detection.detector import Detector
from casper.detection.fusion import Fusion
from casper.detection.result import Result
from casper.detection.weighing import weigh
from casper.errors import InputError
from casper.graph.building import is_merged_graph
from casper.graph.history.reading import list_files
from casper.graph.history.saved import read_coverage
from casper.graph.study import Study, UnknownContract, open_study
from casper.sources.addresses import CHAINS, chain_name
from casper.sources.labels import cell

logger = logging.getLogger(__name__)

_ADDRESS = re.compile(r"0x[0-9a-f]{40}(?![0-9a-f])")


@dataclass(frozen=True)
class Histories:
    """Contracts' transactions, ready to be added to verdicts on their code.

    Attributes:
        chain: Known only for what `casper fetch` saved.
    """

    study: Study
    chain: str | None
    fusion: Fusion

    @classmethod
    def read(cls, *paths: str | Path) -> "Histories":
        """Read exports of transactions, or folders of them.

        Raises:
            InputError: A file cannot be read, or the files do not show whose history they are.
        """
        given = list(map(Path, paths))
        if any(map(is_merged_graph, given)):
            raise InputError("a merged graph has no order of transactions; give the contract's own exports")
        try:
            study = open_study(given)
        except UnknownContract:
            raise InputError(
                "the transactions do not show whose history they are; give one contract's exports, "
                "or add a CSV that lists the contracts under `address`"
            ) from None
        chains = (chain_name(found.chain) for found in map(read_coverage, list_files(given)) if found)
        return cls(study, next(chains, None), Fusion.load())

    def add_to(self, result: Result, detector: Detector, address: str | None = None) -> Result:
        """One result of `detector`, with its history.

        Args:
            address: The contract's. By default, the one that the result names, or else the only one here.

        Raises:
            InputError: The transactions are those of another address or chain.
        """
        address = address.strip().lower() if address else _address_of(result)
        notes = []
        if address is None:
            if len(self.study.targets) > 1:
                raise InputError(
                    f"the transactions are of {self._owners}, and the source does not name its address; "
                    "put the address in its file's name, or give only its own history"
                )
            address = self.study.targets[0]
            notes = [f"The source names no address, so it is taken to be the code of {address}."]
        if address not in self.study.targets:
            raise InputError(
                f"the transactions are of {self._owners}, not of {address}; give that contract's own history"
            )
        if not self._is_same_chain(result):
            raise InputError(
                f"the transactions are from {self.chain} and the source is from {result.chain}; "
                "fetch both with the same --chain"
            )
        result = weigh(result, detector, self.fusion, self.study, address, self.chain or _chain_of(result))
        return replace(result, warnings=[*result.warnings, *notes])

    def apply(self, results: Iterable[Result], detector: Detector) -> Iterator[Result]:
        """Each result, with its history if that is here. Among several results, only an address finds one.

        Raises:
            InputError: No result has its history here. With several results, that shows only after the last.
        """
        rest = iter(results)
        first = list(islice(rest, 2))
        if len(first) == 1:
            return iter([self.add_to(first[0], detector)])
        return self._by_address(chain(first, rest), detector)

    def _by_address(self, results: Iterator[Result], detector: Detector) -> Iterator[Result]:
        known, used = set(self.study.targets), set()
        for result in results:
            if (address := _address_of(result)) in known and self._is_same_chain(result):
                used.add(address)
                yield self.add_to(result, detector)
            else:
                yield result
        if not used:
            raise InputError(
                f"the transactions are of {self._owners}, which no result names; scan that contract alone, "
                "or give its address as a row's `id`"
            )
        if unused := sorted(known - used):
            logger.warning("warning: %d histories belong to no result, such as %s", len(unused), unused[0])

    def _is_same_chain(self, result: Result) -> bool:
        return self.chain is None or _chain_of(result) in (None, self.chain)

    @property
    def _owners(self) -> str:
        first, *others = self.study.targets
        return f"{first} and {len(others):,} more" if others else first


def _address_of(result: Result) -> str | None:
    """From its id, file name or `address` cell. A project's file gives several results, so it names none."""
    source = result.source
    if source and source.is_project_file:
        return None
    names = [re.split(r"[/\\]", result.id)[-1].lower(), (source and cell(source, "address")) or ""]
    return next((found[0] for found in map(_ADDRESS.search, names) if found), None)


def _chain_of(result: Result) -> str | None:
    """In one spelling, since a table's cell may hold a name or an id."""
    text = (result.chain or "").strip().lower()
    return {str(number): name for name, number in CHAINS.items()}.get(text, text) or None
