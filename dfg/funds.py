"""Whose money each value stands for."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntFlag
from functools import partial

from dfg.arithmetic import COMPARISONS
from dfg.deposits import Inlet
from dfg.money import MoneyFlow
from dfg.occurrences import Edge, Occurrence
from dfg.origins import MONEY, Origin
from dfg.parties import is_keyed
from dfg.paths import CHOOSING, Paths
from dfg.records import is_own_record
from dfg.syntax import Variable

_DEPOSIT = Origin.DEPOSIT.value
_INPUT = Origin.INPUT.value
_NOT_LOCAL = CHOOSING | {"argument"}


class Fund(IntFlag):
    CURRENT = 1  # this transaction's deposit
    RECORDED = 2  # a deposit, in the record of whoever made it
    POOLED = 4  # a deposit that was added to a common sum, or credited to someone else
    FUNDING = 8  # what an owner paid in
    BALANCE = 16


_DEPOSITS = (Fund.CURRENT | Fund.RECORDED).value


def bounding_edges(money: MoneyFlow) -> Iterator[Edge]:
    """Edges to the values that a check ties to money, although nothing is assigned to them.

    They are an argument that is compared with money or taken from it, as in `withdraw(amount)`,
    and a price that a deposit must equal.
    """
    prices: dict[Variable, Occurrence] = {}
    for flow in money.functions_with({item for item, bits in money.origins.items() if bits & MONEY}):
        for operation in money.arithmetic.operations(flow).values():
            if not (operation.operator in COMPARISONS or operation.operator == "-"):
                continue
            left, right = (
                money.arithmetic.operands(flow, side) for side in (operation.left, operation.right)
            )
            for held, tied in ((left, right), (right, left))[: 1 if operation.operator == "-" else 2]:
                source = next((item for item in held if money.origins.get(item, 0) & MONEY), None)
                if source is None or money.origin_of(tied) & MONEY:
                    continue
                is_price = operation.operator in ("==", "!=") and money.origins[source] & _DEPOSIT
                for item in money.paths.upstream(tied, _NOT_LOCAL, _is_local):
                    if item in flow.parameters and money.origins.get(item, 0) & _INPUT:
                        yield source, item, "bounds"
                    elif is_price and item.variable and item.variable.shared:
                        prices.setdefault(item.variable, source)
    for flow in money.functions if prices else ():
        for item in flow.occurrences:
            if item.variable in prices and item.variable and not item.written:
                yield prices[item.variable], item, "bounds"


def trace_funds(
    money: MoneyFlow, paths: Paths, inlets: list[Inlet], parties: dict[Occurrence, int]
) -> dict[Occurrence, int]:
    """The `Fund` bits of every occurrence that has any."""
    seeds: dict[Occurrence, int] = defaultdict(int)
    for inlet in inlets:
        for item in inlet.amount:
            seeds[item] |= (Fund.FUNDING if inlet.by_owner else Fund.CURRENT).value
    conversions: dict[Occurrence, Callable[[int], int]] = {
        item: _recorded if is_keyed(item) else _pooled for item in paths.stored
    }
    holding = money.function_of
    seeds |= {item: Fund.BALANCE.value for item in money.reads_of(Origin.BALANCE) if item in holding}

    def by_write(item: Occurrence, bits: int) -> int:
        is_own = bits & _DEPOSITS and is_own_record(item, holding[item], money.paths, parties)
        return _recorded(bits) if is_own else _pooled(bits)

    conversions |= {item: partial(by_write, item) for item in holding if item.written and is_keyed(item)}
    return paths.spread(seeds, conversions)


def _is_local(item: Occurrence) -> bool:
    return item.kind in ("local", "parameter")


def _recorded(bits: int) -> int:
    return bits & ~_DEPOSITS | Fund.RECORDED.value if bits & _DEPOSITS else bits


def _pooled(bits: int) -> int:
    return bits & ~_DEPOSITS | Fund.POOLED.value if bits & _DEPOSITS else bits
