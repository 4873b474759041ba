"""Recognises the calls that move money, directly or through a wrapper."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from dfg.analysis import LinkedFlow
from dfg.occurrences import Call, Flow, Value
from dfg.syntax import Node, Variable, unwrapped

_COIN_WRAPPERS = {"sendValue", "safeTransferETH", "safeTransferAVAX", "safeTransferBNB", "safeTransferFTM"}
_TOKEN_PAYMENTS = {"transfer", "safeTransfer"}
_TOKEN_PULLS = {"transferFrom", "safeTransferFrom"}
_ENCODERS = {"encodeWithSelector", "encodeWithSignature", "encodeCall", "call"}
_SELECTORS = {
    "transfer": ("0xa9059cbb", "transfer(address,uint256)"),
    "transferFrom": ("0x23b872dd", "transferFrom(address,address,uint256)"),
}


@dataclass(frozen=True, eq=False)
class Transfer:
    """A call that moves money. An empty amount with `asset` "all" is the whole balance.

    Attributes:
        payer: Whose tokens `transferFrom` moves. It is empty when the contract pays.
    """

    call: Call
    asset: str  # coin, token or all
    payer: Value
    receiver: Value
    amount: Value

    @property
    def is_deposit(self) -> bool:
        """Whether tokens are moved to the contract itself."""
        return self.asset == "token" and is_itself(self.receiver)


def is_itself(value: Value) -> bool:
    return any(item.name == "this" for item in value)


def find_transfers(linked: LinkedFlow, entries: Collection[Flow]) -> dict[Flow, list[Transfer]]:
    """Each function's transfers. One whose receiver and amount are a wrapper's arguments is its caller's."""
    found: dict[Flow, list[Transfer]] = {flow: [] for flow in linked.flows}
    pending = [
        (flow, transfer, call)
        for flow in linked.flows
        for call in flow.calls
        if (transfer := _transfer_in(call, is_internal=call in linked.callees)) and _moves_something(transfer)
    ]
    # A wrapper known by its name counts only if its code shows no transfer, or there would be two.
    moves_money = set(linked.callers_of({flow for flow, _, _ in pending}))
    pending = [item for item in pending if linked.callees.get(item[2]) not in moves_money]
    seen = set()
    for flow, transfer, innermost in pending:
        positions = [
            flow.copied_parameter(value) for value in (transfer.payer, transfer.receiver, transfer.amount)
        ]
        is_wrapped = positions[1] is not None and (positions[2] is not None or transfer.asset == "all")
        if flow in entries or not is_wrapped:
            found[flow].append(transfer)
        for caller, call in linked.callers[flow] if is_wrapped else ():
            if (call, innermost) not in seen and _moves_something(
                outer := _at_call(transfer, positions, flow, call)
            ):
                seen.add((call, innermost))
                pending.append((caller, outer, innermost))
    for transfers in found.values():
        transfers.sort(key=lambda transfer: transfer.call.node.start)
    return found


def _moves_something(transfer: Transfer) -> bool:
    return [item.name for item in transfer.amount] != ["0"]


def _at_call(transfer: Transfer, positions: list[int | None], wrapper: Flow, call: Call) -> Transfer:
    assert wrapper.function is not None
    passed = call.passed_to(wrapper.function)
    payer, receiver, amount = (
        passed[position] if position is not None and position < len(passed) else inner
        for position, inner in zip(
            positions, (transfer.payer, transfer.receiver, transfer.amount), strict=True
        )
    )
    return replace(transfer, call=call, payer=payer, receiver=receiver, amount=amount)


def _transfer_in(call: Call, *, is_internal: bool) -> Transfer | None:
    name, arguments = call.callee.text, call.arguments
    if call.sent is not None:
        return Transfer(call, "coin", [], call.receiver, call.sent)
    if name in ("selfdestruct", "suicide") and call.callee.target is None and len(arguments) == 1:
        return Transfer(call, "all", [], arguments[0], [])
    if call.callee.kind == "opcode" and name == "call" and len(arguments) == 7:
        return Transfer(call, "coin", [], arguments[1], arguments[2])
    if call.callee.kind != "member" or call.callee.children[0].text == "super":
        return None
    if name in _ENCODERS and arguments:
        return _encoded_transfer(call)
    if is_internal and name in ("send", "transfer", "transferFrom"):
        return None  # the contract's own ledger
    if name in ("send", "transfer", *_COIN_WRAPPERS) and len(arguments) == 1:
        return Transfer(call, "coin", [], call.receiver, arguments[0])
    if name in _COIN_WRAPPERS and len(arguments) == 2:
        return Transfer(call, "coin", [], *arguments)
    if name == "transferToken" and len(arguments) == 2 and call.callee.target is None:  # Tron's TRC-10
        return Transfer(call, "token", [], call.receiver, arguments[0])
    # Called on its library, a wrapper takes the token first. On the token, an extra argument is data.
    on_library = all(item.kind == "unknown" for item in call.receiver)
    has_extra = len(arguments) == (3 if name in _TOKEN_PAYMENTS else 4)
    return _token_transfer(call, name, arguments[1:] if on_library and has_extra else arguments)


def _token_transfer(call: Call, name: str, arguments: list[Value]) -> Transfer | None:
    if name in _TOKEN_PAYMENTS and len(arguments) in (2, 3):
        return Transfer(call, "token", [], *arguments[:2])
    if name in _TOKEN_PULLS and len(arguments) in (3, 4):
        return Transfer(call, "token", *arguments[:3])
    return None


def _encoded_transfer(call: Call) -> Transfer | None:
    """A token call by its selector: built with `abi.encode...`, or before 0.5 by `call` itself."""
    selector = unwrapped(call.node.children[1])
    if isinstance(selector.target, Variable):
        selector = selector.target.value
    name = next((name for name in _SELECTORS if any(_spells(node, name) for node in selector.walk())), "")
    arguments = call.arguments[1:]
    if call.callee.text == "encodeCall" and len(arguments) == 1:
        elements = call.node.children[2].children
        arguments = [
            [item for item in arguments[0] if part.start <= item.start < part.end] for part in elements
        ]
    return _token_transfer(call, name, arguments)


def _spells(node: Node, name: str) -> bool:
    return node.text == name if node.kind == "member" else node.text.strip("\"'") in _SELECTORS[name]
