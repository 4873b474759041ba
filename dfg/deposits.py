"""Where money enters a contract."""

from dataclasses import dataclass

from dfg.guards import Trigger
from dfg.money import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin, token_deposit
from dfg.triggers import Triggers


@dataclass(frozen=True, eq=False)
class Inlet:
    """A place that takes money. A payable function that never reads the amount has no `amount`.

    Attributes:
        by_owner: Whether only an owner can pay in here, which is funding and no deposit.
    """

    asset: str  # coin or token
    flow: Flow
    offset: int
    amount: list[Occurrence]
    by_owner: bool


def find_inlets(money: MoneyFlow, triggers: Triggers) -> list[Inlet]:
    inlets, deposit = [], Origin.DEPOSIT.value

    def add(asset: str, flow: Flow, offset: int, amount: list[Occurrence]) -> None:
        if (trigger := triggers.at(flow, offset)) < Trigger.NOBODY:
            inlets.append(Inlet(asset, flow, offset, amount, trigger == Trigger.OWNER))

    for flow in money.functions:
        for item, origin in money.built_ins[flow]:
            if origin == deposit:
                add("token" if item.name == "msg.tokenvalue" else "coin", flow, item.start, [item])
        for transfer in money.transfers[flow]:
            # Tokens that go straight from the caller to someone else are paid in and out at once.
            if transfer.is_deposit or money.origin_of(transfer.payer) & Origin.CALLER:
                add("token", flow, transfer.call.node.start, token_deposit(transfer, money.paths))
    reading = set(money.linked.callers_of({inlet.flow for inlet in inlets if inlet.asset == "coin"}))
    # Before 0.4 there was no `payable`, and the fallback took ether without it.
    is_old = not any(flow.function and "payable" in flow.function.keywords for flow in money.entries)
    for flow in money.entries:
        function = flow.function
        assert function is not None and function.body is not None
        by_default = is_old and function.kind == "fallback" and _predates_payable(flow)
        if flow not in reading and ("payable" in function.keywords or by_default):
            add("coin", flow, function.body.start, [])
    return inlets


def _predates_payable(flow: Flow) -> bool:
    assert flow.function is not None
    contract = flow.function.contract
    return contract is not None and (contract.unit.version or 0) < 4


def deposit_runs(money: MoneyFlow, inlets: list[Inlet]) -> dict[Flow, Inlet]:
    """The functions that run in a transaction which brings a deposit, each with a place that takes it."""
    linked, entries = money.linked, money.entries
    taking: dict[Flow, Inlet] = {}
    for inlet in inlets:
        for flow in () if inlet.by_owner or inlet.flow in taking else linked.callers_of([inlet.flow]):
            taking.setdefault(flow, inlet)
    runs = {flow: inlet for flow, inlet in taking.items() if flow in entries}
    for flow in linked.called_from(runs):  # each comes after one of its callers
        runs |= {
            callee: runs[flow]
            for call in flow.calls
            if (callee := linked.callees.get(call)) and callee not in runs
        }
    return runs | {
        inlet.flow: inlet for inlet in reversed(inlets) if inlet.flow in runs and not inlet.by_owner
    }
