"""Chooses the contracts of a source that are judged, and notes what could not be read of each."""

from dataclasses import dataclass, replace
from functools import cached_property

from casper.sources.gaps import PROXY, find_gaps
from casper.sources.languages import why_not_solidity
from casper.sources.resolver import MOST_SOURCE_BYTES
from casper.sources.source import Source
from dfg import Analysis, MoneyFlow, SourceError, Tracing, follow_money, parse
from dfg.program import Program
from dfg.syntax import Contract, Unit


class Unreadable(SourceError):
    """There is nothing to judge. The message says why, and what to do next."""


class NothingDeployable(Unreadable):
    """The source is sound, and holds only interfaces, libraries or abstract contracts."""


@dataclass(frozen=True)
class Candidate:
    """A contract to score.

    Attributes:
        gaps: What could not be read and might hold a payout. A contract with gaps is never called clean.
        source: Where its code is. Behind a proxy, this is not the source that was asked about.
        lineage: The contract and its known ancestors.
    """

    money: MoneyFlow
    gaps: list[str]
    source: Source
    lineage: list[Contract]

    @cached_property
    def tracing(self) -> Tracing:
        return Tracing(self.money)

    @property
    def name(self) -> str:
        return self.money.contract.name


def find_candidates(source: Source) -> list[Candidate]:
    """The named contract; in a project, each deployable one; otherwise those that no other inherits from.

    For a proxy, they are those of its logic, and the proxy too if it has payments of its own.

    Raises:
        SourceError: There is nothing to judge. The message says why.
    """
    if not source.logic:
        return _own_candidates(source)
    found, unread = [], []
    for part in source.with_logic():
        try:
            found += _own_candidates(part)
        except SourceError as error:
            subject = "its own code" if part is source else f"its logic at {part.id}"
            unread.append(f"it is a proxy, and {subject} was not read: {explain(error)}")
    if not found:
        raise Unreadable(unread[0])
    telling = [
        item for item in found if item.gaps or not item.source.logic or any(item.money.transfers.values())
    ]
    return [replace(item, gaps=unread + item.gaps) for item in telling or found]


def explain(error: SourceError) -> str:
    """The cause and the next step. The analysis itself gives only causes."""
    if isinstance(error, Unreadable):
        return str(error)
    return (
        f"{error}; {'if it is Solidity, save it as UTF-8' if 'UTF-8' in str(error) else 'review it by hand'}"
    )


def _own_candidates(source: Source) -> list[Candidate]:
    if source.problem:
        raise Unreadable(source.problem)
    if len(source.files) > 1 and sum(map(len, source.files.values())) > MOST_SOURCE_BYTES:
        raise SourceError(f"its files together are over the limit of {MOST_SOURCE_BYTES:,} bytes")
    if source.is_project_file and len(source.files) > 1:
        # Most files of a project have nothing deployable, and their imports need not be parsed.
        _choose(Program([parse(source.files[source.id], source.id)]), source)
    analysis = Analysis(source.files, source.links)
    program = analysis.program
    # Where the input does not say which contract is deployed, a broken file may have hidden it.
    searched = [] if source.contract else _searched_units(program, source)
    candidates = []
    for contract in _choose(program, source):
        money = follow_money(analysis, contract)
        gaps = [gap for gap in find_gaps(program, money, searched) if gap != PROXY or not source.logic]
        candidates.append(Candidate(money, gaps, source, program.lineage(contract)))
    return candidates


def _searched_units(program: Program, source: Source) -> list[Unit]:
    return program.units[:1] if source.has_main_file and not source.contract else program.units


def _choose(program: Program, source: Source) -> list[Contract]:
    units = _searched_units(program, source)
    deployable = [item for unit in units for item in unit.contracts if program.is_deployable(item)]
    if not deployable:
        _check_is_solidity(units, source)
    if source.contract:
        return _named(deployable, source.contract)
    if not source.is_project_file:
        heirs = [contract for unit in units for contract in unit.contracts]
        inherited = {base for contract in heirs for base in program.lineage(contract)[1:]}
        deployable = [contract for contract in deployable if contract not in inherited]
    if not deployable:
        raise NothingDeployable(
            "the source has no deployable contract, only interfaces, libraries or abstract code; "
            "scan the contract that uses it"
        )
    return deployable


def _check_is_solidity(units: list[Unit], source: Source) -> None:
    if not any(unit.file.code.strip() for unit in units):
        has_text = any(unit.file.data.strip() for unit in units)
        cause = "the source holds only comments" if has_text else "the source is empty"
        raise Unreadable(f"{cause}; save or download it again")
    if broken := next((unit for unit in units if unit.errors), None):
        line = broken.file.line(broken.errors[0][0])
        raise Unreadable(
            why_not_solidity(source.files[broken.file.path])
            or f"the source is not Solidity, or is broken at line {line}; check that it is whole and compiles"
        )


def _named(deployable: list[Contract], qualified: str) -> list[Contract]:
    path, _, name = qualified.rpartition(":")
    named = [contract for contract in deployable if contract.name == name]
    if not named:
        raise Unreadable(
            f"the source has no deployable contract named {name}; check the name, and that no file is missing"
        )
    return [contract for contract in named if contract.unit.file.path == path] or named
