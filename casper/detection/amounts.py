"""What the amount of a payout is worked out from, anywhere in the contract."""

from operator import or_
from typing import NamedTuple

from casper.detection.quantities import Quantities
from dfg.occurrences import Occurrence, Value
from dfg.paths import Paths
from dfg.syntax import Variable

_SETTLED = {"literal", "constant", "state", "local"}


class Ingredients(NamedTuple):
    """
    Attributes:
        kinds: Those of its occurrences.
        products: As `Quantities` names them.
        traits: The names of the telling sets of occurrences that it draws on.
    """

    variables: set[Variable | None]
    kinds: set[str]
    products: set[str]
    traits: set[str]

    @property
    def is_settled(self) -> bool:
        return self.kinds <= _SETTLED


class Amounts:
    """What lies behind storage is searched once for all the amounts that draw on the same variables."""

    def __init__(self, paths: Paths, quantities: Quantities, telling: dict[str, set[Occurrence]]) -> None:
        self._paths, self._quantities, self._telling = paths, quantities, telling
        self._behind: dict[frozenset[Occurrence], Ingredients] = {}

    def ingredients(self, amount: Value) -> Ingredients:
        near = {trail[0] for trail in self._paths.up_to_storage(amount)}
        if (stored := frozenset(near & self._paths.stored)) not in self._behind:
            self._behind[stored] = self._summed_up(set(self._paths.upstream(list(stored))))
        return Ingredients._make(map(or_, self._summed_up(near), self._behind[stored]))

    def _summed_up(self, items: set[Occurrence]) -> Ingredients:
        return Ingredients(
            {item.variable for item in items},
            {item.kind for item in items},
            self._quantities.products(items),
            {name for name, telling in self._telling.items() if not telling.isdisjoint(items)},
        )
