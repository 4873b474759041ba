"""What the value flow says of each graph node, as bits."""

from dfg import Tracing
from dfg.factors import ABOVE_ONE
from dfg.funds import Fund
from dfg.guards import Trigger
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin
from dfg.parties import Party

# A role is a node's `Origin` bits and these. Plain integers, because arithmetic on flags is slow.
SHARED, WRITTEN, PAYING, RECORDED, POOLED, FUNDING, REFERRER, OWNER, MULTIPLE, DRAWN, OWNER_ONLY = (
    max(Origin).value << shift for shift in range(1, 12)
)
ROLE_BITS = OWNER_ONLY.bit_length()

_FUNDS = {Fund.RECORDED.value: RECORDED, Fund.POOLED.value: POOLED, Fund.FUNDING.value: FUNDING}
_PARTIES = {Party.REFERRER.value: REFERRER, Party.OWNER.value: OWNER, Party.FIXED_ADDRESS.value: OWNER}
_OF_FUNDS, _OF_PARTIES = (
    [sum({role for bit, role in table.items() if bits & bit}) for bits in range(2 * max(flags).value)]
    for table, flags in ((_FUNDS, Fund), (_PARTIES, Party))
)


def roles_in(tracing: Tracing, flow: Flow) -> dict[Occurrence, int]:
    money, funds, parties, drawn = tracing.money, tracing.funds, tracing.parties, tracing.chance.decided
    coin, token = tracing.multiples.values()
    return {
        item: money.origins.get(item, 0)
        | _OF_FUNDS[funds.get(item, 0)]
        | _OF_PARTIES[parties.get(item, 0)] * _may_be_address(item)
        | SHARED * (item.variable is not None and item.variable.shared)
        | WRITTEN * item.written
        | PAYING * (item in money.paying)
        | MULTIPLE * (coin.get(item, 0) > ABOVE_ONE or token.get(item, 0) > ABOVE_ONE)
        | DRAWN * (item in drawn)
        | OWNER_ONLY * (tracing.triggers.at(flow, item.start) >= Trigger.OWNER)
        for item in flow.occurrences
    }


def _may_be_address(item: Occurrence) -> bool:
    """Every argument has a party, whatever its type."""
    if item.variable is None:
        return item.kind in ("literal", "builtin")
    return any(part.text.startswith("address") for part in item.variable.type.walk())
