"""Everything that is traced through a contract once, for its payments and its features to draw on."""

from functools import cached_property

from dfg.chance import Chance
from dfg.constants import Constants
from dfg.deposits import deposit_runs, find_inlets
from dfg.factors import ABOVE_ONE, Factors
from dfg.funds import bounding_edges, trace_funds
from dfg.money import MoneyFlow
from dfg.occurrences import Occurrence
from dfg.parties import trace_parties
from dfg.paths import Paths
from dfg.triggers import Triggers


class Tracing:
    """Each part is worked out when first needed, since most contracts move no money."""

    def __init__(self, money: MoneyFlow) -> None:
        self.money = money
        self.triggers = Triggers(money)
        self.inlets = find_inlets(money, self.triggers)
        self.runs = deposit_runs(money, self.inlets)

    @cached_property
    def parties(self) -> dict[Occurrence, int]:
        return trace_parties(self.money, self.triggers, self.runs)

    @cached_property
    def paths(self) -> Paths:
        """The data flow, with the ties that checks make."""
        return self.money.paths.with_edges(list(bounding_edges(self.money)))

    @cached_property
    def funds(self) -> dict[Occurrence, int]:
        return trace_funds(self.money, self.paths, self.inlets, self.parties)

    @cached_property
    def constants(self) -> Constants:
        return Constants(self.money)

    @cached_property
    def chance(self) -> Chance:
        return Chance(self.money, self.constants)

    @cached_property
    def multiples(self) -> dict[str, dict[Occurrence, float]]:
        """By asset, because tokens bought at a rate are no multiple of the ether paid."""
        factors = Factors(self.money, self.constants)
        return {
            asset: factors.multiples(
                item for inlet in self.inlets if inlet.asset == asset for item in inlet.amount
            )
            for asset in ("coin", "token")
        }

    @cached_property
    def multiplied(self) -> set[Occurrence]:
        """The occurrences that are more than a deposit."""
        return {item for found in self.multiples.values() for item in found if found[item] > ABOVE_ONE}
