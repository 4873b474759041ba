"""What the value flow says of each graph node, as bits."""

from dfg import Tracing
from dfg.funds import Fund
from dfg.occurrences import Occurrence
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


def roles_of(tracing: Tracing, items: list[Occurrence]) -> list[int]:
    origins, paying, funds, parties = (
        tracing.money.origins,
        tracing.money.paying,
        tracing.funds,
        tracing.parties,
    )
    drawn, owner_only, multiplied = tracing.chance.decided, tracing.triggers.owner_only, tracing.multiplied
    roles = []
    for item in items:
        role = origins.get(item, 0)
        if item in funds:
            role |= _OF_FUNDS[funds[item]]
        if (party := _OF_PARTIES[parties.get(item, 0)]) and _may_be_address(item):
            role |= party
        if item.variable and item.variable.shared:
            role |= SHARED
        if item.written:
            role |= WRITTEN
        if item in paying:
            role |= PAYING
        if item in multiplied:
            role |= MULTIPLE
        if item in drawn:
            role |= DRAWN
        if item in owner_only:
            role |= OWNER_ONLY
        roles.append(role)
    return roles


def _may_be_address(item: Occurrence) -> bool:
    """Every argument has a party, whatever its type."""
    if item.variable is None:
        return item.kind in ("literal", "builtin")
    type_ = item.variable.type
    if not type_.children:
        return type_.text.startswith("address")
    return any(part.text.startswith("address") for part in type_.walk())
