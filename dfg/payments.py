"""The value flow of a contract: where money enters, and the facts of each payment."""

from dataclasses import asdict, dataclass
from typing import Any

from dfg.analysis import Analysis, Sources
from dfg.collection import collection_paused
from dfg.factors import factor_above_one
from dfg.funds import Fund
from dfg.money import follow_money
from dfg.occurrences import Flow
from dfg.origins import Origin
from dfg.parties import Party
from dfg.paths import marks_of
from dfg.steps import Routes, Step, step_at
from dfg.text import SourceError
from dfg.tracing import Tracing
from dfg.transfers import Transfer

# The way to each payment is searched for on its own, and may cross every edge.
MAX_SEARCH = 20_000_000

_PARTICIPANTS = Party.CALLER | Party.EARLIER_CALLER


@dataclass(frozen=True)
class Deposit:
    """A place where money enters. `by_owner` marks funding, which only an owner can pay in."""

    asset: str
    by_owner: bool
    step: Step


@dataclass(frozen=True)
class Payment:
    """A place where money leaves. Each list holds what is so on some way through the code.

    Attributes:
        asset: `coin`, `token`, or `all` for a `selfdestruct`.
        receivers: Of `caller`, `earlier_caller`, `referrer`, `owner`, `fixed_address`, `argument`, `unknown`.
        amount: What it derives from, of `own_deposit`, `others_deposits`, `owner_funding`, `balance`,
            `elapsed_time`, `chance`, `factor_above_one`, `argument`.
        factor: The greatest such factor, or None.
        trigger: Who can cause it: `anyone`, `participant`, `owner` or `nobody`.
        entry_points: The functions whose call can lead to it.
        link: What ties it to a deposit: its `amount`, the `balance`, a `record` that a deposit wrote,
            the same `call`, or None.
        path: The statements from that deposit to the payment, which is the last.
    """

    asset: str
    receivers: list[str]
    amount: list[str]
    factor: float | None
    trigger: str
    entry_points: list[str]
    link: str | None
    path: list[Step]


@dataclass(frozen=True)
class ValueFlow:
    contract: str
    file: str
    deposits: list[Deposit]
    payments: list[Payment]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@collection_paused()
def value_flow(source: Sources | Analysis) -> list[ValueFlow]:
    """The value flow of each deployable contract in one file's text, or in a `{path: text}` mapping.

    Raises:
        SourceError: A file is binary, or past the limit of size or nesting.
    """
    analysis = Analysis.of(source)
    deployable = filter(analysis.program.is_deployable, analysis.program.contracts)
    return [contract_value_flow(Tracing(follow_money(analysis, contract))) for contract in deployable]


def contract_value_flow(tracing: Tracing) -> ValueFlow:
    contract = tracing.money.contract
    payments = [payment for _, _, payment in contract_payments(tracing)]
    return ValueFlow(contract.name, contract.unit.file.path, contract_deposits(tracing), payments)


def contract_deposits(tracing: Tracing) -> list[Deposit]:
    return list(
        dict.fromkeys(
            Deposit(inlet.asset, inlet.by_owner, step_at("deposit", inlet.flow, inlet.offset))
            for inlet in tracing.inlets
        )
    )


def contract_payments(tracing: Tracing) -> list[tuple[Flow, Transfer, Payment]]:
    money = tracing.money
    found = [
        (flow, item) for flow in money.functions for item in money.transfers[flow] if not item.is_deposit
    ]
    if not found:
        return []
    if len(found) * sum(len(flow.edges) for flow in money.linked.flows) > MAX_SEARCH:
        raise SourceError(f"in {money.contract.name}, payments times data-flow edges exceed {MAX_SEARCH:,}")
    routes = Routes(tracing)
    return [(flow, transfer, _payment(tracing, routes, flow, transfer)) for flow, transfer in found]


def _payment(tracing: Tracing, routes: Routes, flow: Flow, transfer: Transfer) -> Payment:
    money = tracing.money
    receivers = Party(marks_of(tracing.parties, transfer.receiver)) or Party.UNKNOWN
    entries = sorted(money.entries.keys() & money.linked.callers_of([flow]), key=money.entries.__getitem__)
    entry_points = [entry.function.name for entry in entries if entry.function]
    factor = factor_above_one(tracing.multiples.get(transfer.asset, {}), transfer.amount)
    route = routes.find(flow, transfer)
    return Payment(
        transfer.asset,
        [str(party.name).lower() for party in receivers],
        _amount(tracing, flow, transfer, receivers, factor),
        factor,
        tracing.triggers.at(flow, transfer.call.node.start).name.lower(),
        list(dict.fromkeys(entry_points)),
        route.link,
        routes.steps(flow, transfer, route),
    )


def _amount(
    tracing: Tracing, flow: Flow, transfer: Transfer, receivers: Party, factor: float | None
) -> list[str]:
    amount, funds, chance = transfer.amount, Fund(marks_of(tracing.funds, transfer.amount)), tracing.chance
    if Fund.CURRENT in funds and flow not in tracing.runs:  # the price of a deposit, paid back later
        funds = funds & ~Fund.CURRENT | Fund.RECORDED
    depositors = {Fund.CURRENT: Party.CALLER, Fund.RECORDED: _PARTICIPANTS, Fund.POOLED: Party(0)}
    held_by = [party for fund, party in depositors.items() if fund in funds]
    facts = {
        "own_deposit": any(receivers & party for party in held_by),
        "others_deposits": any(receivers & ~party for party in held_by),
        "owner_funding": Fund.FUNDING in funds,
        "balance": Fund.BALANCE in funds or transfer.asset == "all",
        "elapsed_time": not chance.timed.isdisjoint(amount),
        "chance": not chance.decided.isdisjoint([*amount, *transfer.receiver, transfer.call.result]),
        "factor_above_one": factor is not None,
        "argument": bool(tracing.money.origin_of(amount) & Origin.INPUT),
    }
    return [name for name, holds in facts.items() if holds]
