"""Chooses the contracts of a source that are judged, and notes what could not be read of each."""

from dataclasses import dataclass
from functools import cached_property

from casper.sources.gaps import find_gaps
from casper.sources.source import Source
from dfg import Analysis, MoneyFlow, SourceError, Tracing, follow_money
from dfg.program import Program
from dfg.syntax import Contract


class NothingDeployable(SourceError):
    """The source is sound, and holds only interfaces, libraries or abstract contracts."""


@dataclass(frozen=True)
class Candidate:
    """A contract to score.

    Attributes:
        gaps: What could not be read and might hold a payout. A contract with gaps is never called clean.
    """

    money: MoneyFlow
    gaps: list[str]

    @cached_property
    def tracing(self) -> Tracing:
        return Tracing(self.money)

    @property
    def name(self) -> str:
        return self.money.contract.name


def find_candidates(source: Source) -> list[Candidate]:
    """The named contract; in a project, each deployable one; otherwise those that no other inherits from.

    Raises:
        SourceError: There is nothing to judge. The message says why.
    """
    if source.problem:
        raise SourceError(source.problem)
    analysis = Analysis(source.files)
    program = analysis.program
    flows = [follow_money(analysis, contract) for contract in _choose(program, source)]
    return [Candidate(money, find_gaps(program, money)) for money in flows]


def _choose(program: Program, source: Source) -> list[Contract]:
    units = program.units[:1] if source.has_main_file else program.units
    if not any(unit.file.code.strip() for unit in units):
        has_text = any(unit.file.data.strip() for unit in units)
        raise SourceError("the source holds only comments" if has_text else "the source is empty")
    searched = program.units if source.contract else units
    deployable = [item for unit in searched for item in unit.contracts if program.is_deployable(item)]
    if not deployable and (broken := next((unit for unit in units if unit.errors), None)):
        line = broken.file.line(broken.errors[0][0])
        raise SourceError(f"the source is not Solidity, or is broken at line {line}")
    if source.contract:
        if named := [contract for contract in deployable if contract.name == source.contract]:
            return named
        raise SourceError(f"the source has no deployable contract named {source.contract}")
    if not source.project:
        heirs = [contract for unit in units for contract in unit.contracts]
        inherited = {base for contract in heirs for base in program.lineage(contract)[1:]}
        deployable = [contract for contract in deployable if contract not in inherited]
    if not deployable:
        raise NothingDeployable(
            "the source has no deployable contract, only interfaces, libraries or abstract code"
        )
    return deployable
