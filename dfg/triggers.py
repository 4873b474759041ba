"""Who can make a contract reach each point of its code."""

from itertools import count

from dfg.guards import Guards, Trigger
from dfg.money import MoneyFlow
from dfg.occurrences import Flow
from dfg.origins import is_deployment
from dfg.syntax import Variable, unwrapped

# Each round costs a pass over the contract, so a longer chain of appointments is not followed.
_MOST_ROUNDS = 8


class Triggers:
    def __init__(self, money: MoneyFlow) -> None:
        self._money = money
        # Each variable is taken to be the owner's until a write that others can reach is found.
        opened: set[Variable] = set()
        for round_ in count():
            self._guards = Guards(money, opened)
            self._entered = self._enter_functions()
            if not (more := self._written_by_others()):
                break
            opened = opened | (more if round_ < _MOST_ROUNDS else self._guards.trusted)

    def at(self, flow: Flow, offset: int) -> Trigger:
        return max(self._entered.get(flow, Trigger.NOBODY), self._guards.of(flow).at(offset))

    def _enter_functions(self) -> dict[Flow, Trigger]:
        linked = self._money.linked
        roots = [*self._money.entries, *(flow for flow in linked.flows if flow.function is None)]
        entered = {flow: Trigger.OWNER if is_deployment(flow) else Trigger.ANYONE for flow in roots}
        for flow in (pending := list(entered)):
            demands = self._guards.of(flow)
            for call in flow.calls:
                trigger = max(entered[flow], demands.at(call.node.start))
                if (callee := linked.callees.get(call)) and trigger < entered.get(callee, Trigger.NOBODY):
                    entered[callee] = trigger
                    pending.append(callee)
        return entered

    def _written_by_others(self) -> set[Variable]:
        return {
            variable
            for flow in self._money.functions
            for source, target, kind in flow.edges
            if kind == "stores" and (variable := target.variable) and variable in self._guards.trusted
            if self.at(flow, source.start) < Trigger.OWNER and not _only_erases(flow, variable)
        }


def _only_erases(flow: Flow, variable: Variable) -> bool:
    """Anyone may give up a role, which appoints nobody."""
    values = flow.assigned.get(variable, [])
    return bool(values) and all(unwrapped(value).text in ("false", "0") for value in values)
