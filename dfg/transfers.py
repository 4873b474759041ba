"""Recognises the calls that move money."""

from dataclasses import dataclass

from dfg.occurrences import Call, Value

_TOKEN_PAYMENTS = {"transfer", "safeTransfer"}
_TOKEN_PULLS = {"transferFrom", "safeTransferFrom"}


@dataclass(frozen=True, eq=False)
class Transfer:
    """A call that moves money. An empty amount with `asset` "all" is the whole balance."""

    call: Call
    asset: str  # coin, token or all
    receiver: Value
    amount: Value

    @property
    def is_deposit(self) -> bool:
        """Whether tokens are moved to the contract itself."""
        return self.asset == "token" and any(item.name == "this" for item in self.receiver)


def transfer_in(call: Call) -> Transfer | None:
    name, arguments = call.callee.text, call.arguments
    if call.sent is not None:
        return Transfer(call, "coin", call.receiver, call.sent)
    if name in ("selfdestruct", "suicide") and call.callee.target is None and len(arguments) == 1:
        return Transfer(call, "all", arguments[0], [])
    if call.callee.kind == "opcode" and name == "call" and len(arguments) == 7:
        sends_nothing = [item.name for item in arguments[2]] == ["0"]
        return None if sends_nothing else Transfer(call, "coin", arguments[1], arguments[2])
    if call.callee.kind != "member" or call.callee.children[0].text == "super":
        return None
    if name in ("send", "transfer", "sendValue") and len(arguments) == 1:
        return Transfer(call, "coin", call.receiver, arguments[0])
    # A wrapper called on its library takes the token as an extra first argument.
    is_payment = name in _TOKEN_PAYMENTS and len(arguments) in (2, 3)
    if is_payment or (name in _TOKEN_PULLS and len(arguments) in (3, 4)):
        return Transfer(call, "token", arguments[-2], arguments[-1])
    return None
