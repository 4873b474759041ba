"""The value flow of a contract: where money enters, and the facts of each payment."""

from dataclasses import asdict, dataclass
from typing import Any

from dfg.analysis import Analysis, Sources
from dfg.chance import Chance
from dfg.constants import Constants
from dfg.deposits import deposit_runs, find_inlets
from dfg.factors import Factors, exceeds_one
from dfg.funds import Fund, bounding_edges, trace_funds
from dfg.money import MoneyFlow, follow_money
from dfg.occurrences import Flow
from dfg.origins import Origin
from dfg.parties import Party, trace_parties
from dfg.paths import Paths, marks_of
from dfg.steps import Routes, Step, step_at
from dfg.text import SourceError
from dfg.transfers import Transfer
from dfg.triggers import Triggers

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
        trigger: Who can cause it: `anyone`, `participant`, `owner` or `nobody`.
        entry_points: The functions whose call can lead to it.
        link: What ties it to a deposit: its `amount`, the `balance`, a `record` that a deposit wrote,
            the same `call`, or None.
        path: The statements from that deposit to the payment, which is the last.
    """

    asset: str
    receivers: list[str]
    amount: list[str]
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


def value_flow(source: Sources | Analysis) -> list[ValueFlow]:
    """The value flow of each deployable contract in one file's text, or in a `{path: text}` mapping.

    Raises:
        SourceError: A file is binary, or past the limit of size or nesting.
    """
    analysis = Analysis.of(source)
    deployable = filter(analysis.program.is_deployable, analysis.program.contracts)
    return [contract_value_flow(follow_money(analysis, contract)) for contract in deployable]


def contract_value_flow(money: MoneyFlow) -> ValueFlow:
    edges = sum(len(flow.edges) for flow in money.linked.flows)
    if edges * sum(map(len, money.transfers.values())) > MAX_SEARCH:
        raise SourceError(f"in {money.contract.name}, payments times data-flow edges exceed {MAX_SEARCH:,}")
    triggers = Triggers(money)
    facts = _Facts(money, triggers)
    deposits = [
        Deposit(inlet.asset, inlet.by_owner, step_at("deposit", inlet.flow, inlet.offset))
        for inlet in facts.inlets
    ]
    payments = [
        facts.payment(flow, transfer)
        for flow in money.functions
        for transfer in money.transfers[flow]
        if not transfer.is_deposit
    ]
    contract = money.contract
    return ValueFlow(contract.name, contract.unit.file.path, list(dict.fromkeys(deposits)), payments)


class _Facts:
    def __init__(self, money: MoneyFlow, triggers: Triggers) -> None:
        self._money = money
        self._triggers = triggers
        self.inlets = find_inlets(money, triggers)
        self._runs = deposit_runs(money, self.inlets)
        self._parties = trace_parties(money, triggers, self._runs)
        paths = Paths(money.linked)
        paths.add(bounding_edges(money))
        self._funds = trace_funds(money, paths, self.inlets, self._parties)
        self._routes = Routes(money, paths, self.inlets, self._runs)
        constants = Constants(money)
        self._chance = Chance(money, constants)
        # Tokens bought at a rate are no multiple of the ether paid, so each asset has its own factors.
        factors = Factors(money, constants)
        self._multiples = {
            asset: factors.multiples(
                item for inlet in self.inlets if inlet.asset == asset for item in inlet.amount
            )
            for asset in ("coin", "token")
        }

    def payment(self, flow: Flow, transfer: Transfer) -> Payment:
        trigger = self._triggers.at(flow, transfer.call.node.start)
        receivers = Party(marks_of(self._parties, transfer.receiver)) or Party.UNKNOWN
        callers = set(self._money.linked.callers_of([flow]))
        entry_points = [
            entry.function.name for entry in self._money.entries if entry in callers and entry.function
        ]
        return Payment(
            transfer.asset,
            [str(party.name).lower() for party in receivers],
            self._amount(flow, transfer, receivers),
            trigger.name.lower(),
            list(dict.fromkeys(entry_points)),
            *self._routes.find(flow, transfer),
        )

    def _amount(self, flow: Flow, transfer: Transfer, receivers: Party) -> list[str]:
        amount, funds = transfer.amount, Fund(marks_of(self._funds, transfer.amount))
        if Fund.CURRENT in funds and flow not in self._runs:  # the price of a deposit, paid back later
            funds = funds & ~Fund.CURRENT | Fund.RECORDED
        depositors = {Fund.CURRENT: Party.CALLER, Fund.RECORDED: _PARTICIPANTS, Fund.POOLED: Party(0)}
        held_by = [party for fund, party in depositors.items() if fund in funds]
        facts = {
            "own_deposit": any(receivers & party for party in held_by),
            "others_deposits": any(receivers & ~party for party in held_by),
            "owner_funding": Fund.FUNDING in funds,
            "balance": Fund.BALANCE in funds or transfer.asset == "all",
            "elapsed_time": not self._chance.timed.isdisjoint(amount),
            "chance": not self._chance.decided.isdisjoint(
                [*amount, *transfer.receiver, transfer.call.result]
            ),
            "factor_above_one": exceeds_one(self._multiples.get(transfer.asset, {}), amount),
            "argument": bool(self._money.origin_of(amount) & Origin.INPUT),
        }
        return [name for name, holds in facts.items() if holds]
