"""Who can make a contract reach each point of its code."""

from functools import cached_property
from itertools import count

from dfg.guards import ANYONE, NOBODY, OWNER, Guards, Trigger
from dfg.money import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import is_deployment
from dfg.syntax import Variable, unwrapped
from dfg.text import MAX_BYTES

# Each round costs a pass over the contract, so a longer chain of appointments is not followed.
_MOST_ROUNDS = 8


class Triggers:
    """Nothing is worked out until it is asked for, since many contracts move no money."""

    def __init__(self, money: MoneyFlow) -> None:
        self._money = money

    def at(self, flow: Flow, offset: int) -> Trigger:
        return self._settled.at(flow, offset)

    @cached_property
    def owner_only(self) -> set[Occurrence]:
        """The occurrences that only an owner can reach, or nobody."""
        found: set[Occurrence] = set()
        for flow in self._money.linked.flows:
            if self._settled.entered.get(flow, NOBODY) >= OWNER:
                found.update(flow.occurrences)
                continue
            demands = self._settled.guards.of(flow)
            ends = [*demands.offsets[1:], MAX_BYTES]
            for trigger, start, end in zip(demands.triggers, demands.offsets, ends, strict=True):
                if trigger >= OWNER:
                    found.update(flow.between(start, end))
        return found

    @cached_property
    def _settled(self) -> "_Round":
        # Each variable is taken to be the owner's until a write that others can reach is found.
        opened: set[Variable] = set()
        for number in count():
            round_ = _Round(self._money, opened)
            if not (more := round_.written_by_others()):
                break
            opened = opened | (more if number < _MOST_ROUNDS else round_.guards.trusted)
        return round_


class _Round:
    """Who can enter each function, given the variables that anyone can write."""

    def __init__(self, money: MoneyFlow, opened: set[Variable]) -> None:
        self._money, self.guards, linked = money, Guards(money, opened), money.linked
        roots = [*money.entries, *(flow for flow in linked.flows if flow.function is None)]
        self.entered = entered = {flow: OWNER if is_deployment(flow) else ANYONE for flow in roots}
        for flow in (pending := list(entered)):
            self.guards.of(flow)
            for call in flow.calls:
                if callee := linked.callees.get(call):
                    if (trigger := self.at(flow, call.node.start)) < entered.get(callee, NOBODY):
                        entered[callee] = trigger
                        pending.append(callee)

    def at(self, flow: Flow, offset: int) -> Trigger:
        return max(self.entered.get(flow, NOBODY), self.guards.of(flow).at(offset))

    def written_by_others(self) -> set[Variable]:
        return {
            variable
            for flow in self._money.functions
            for source, target, kind in flow.edges
            if kind == "stores" and (variable := target.variable) and variable in self.guards.trusted
            if self.at(flow, source.start) < OWNER and not _only_erases(flow, variable)
        }


def _only_erases(flow: Flow, variable: Variable) -> bool:
    """Anyone may give up a role, which appoints nobody."""
    values = flow.assigned.get(variable, [])
    return bool(values) and all(unwrapped(value).text in ("false", "0") for value in values)
