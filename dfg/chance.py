"""Finds the values that grow with time, and the values and statements that chance decides."""

from collections import Counter

from dfg.constants import Constants
from dfg.money import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin

_HASHES = {"keccak256", "sha3", "sha256", "ripemd160", "blockhash"}
# Oraclize answers any question through its callback; Chainlink's are only for random numbers.
_ORACLE = "__callback"
_RANDOMNESS = {"fulfillRandomness", "fulfillRandomWords", "rawFulfillRandomness", "rawFulfillRandomWords"}
_SHORTEST_PERIOD = 3600
_TIME, _SCRAMBLED = 1, 2  # marks


class Chance:
    """A draw is a block's hash, a random oracle, or the remainder of the clock or of a hash of it.

    Attributes:
        timed: The occurrences that are worked out from the clock, and not by a draw.
        decided: The occurrences that derive from a draw, are picked by one, or run only on its outcome.
    """

    def __init__(self, money: MoneyFlow, constants: Constants) -> None:
        self._money = money
        self._constants = constants
        seeds = dict.fromkeys(money.reads_of(Origin.CLOCK), _TIME)
        draws, flows = money.reads_of(Origin.CHANCE), money.linked.flows
        for flow in flows:
            name = flow.function.name if flow.function else ""
            if name == _ORACLE:
                seeds |= dict.fromkeys(flow.parameters, _SCRAMBLED)
            elif name in _RANDOMNESS:
                draws += flow.parameters
        hashes = [call.result for flow in flows for call in flow.calls if call.callee.text in _HASHES]
        conversions = dict.fromkeys(hashes, _scrambled)
        self._marks = money.paths.spread(seeds, conversions)
        remainders = [
            item for flow in money.functions_with(self._marks.keys()) for item in self._remainders(flow)
        ]
        if drawn_clocks := set(remainders) & set(seeds):
            self._marks = money.paths.spread(
                {item: seeds[item] for item in seeds if item not in drawn_clocks}, conversions
            )
        self.timed = {item for item, bits in self._marks.items() if bits & _TIME}
        draws += remainders
        self.decided = self._reached(draws + self._guarded(self._reached(draws)))

    def _reached(self, starts: list[Occurrence]) -> set[Occurrence]:
        return set(self._money.paths.spread(dict.fromkeys(starts, 1), {}, skipped=()))

    def _remainders(self, flow: Flow) -> list[Occurrence]:
        found = []
        for operation in self._money.arithmetic.operations(flow).values():
            if operation.operator != "%":
                continue
            operands = self._money.arithmetic.operands(flow, operation.left)
            found += [item for item in operands if self._marks.get(item, 0) & _SCRAMBLED]
            # `now % 1 days` and `(now - start) % period` tell the time.
            if len(operands) == 1 and operands[0].kind == "builtin" and operands[0] in self._marks:
                found += operands if (self._constants.value(operation.right) or 0) < _SHORTEST_PERIOD else ()
        return found

    def _guarded(self, drawn: set[Occurrence]) -> list[Occurrence]:
        """The writes and calls in the branches that a draw chooses between, and in what they call."""
        linked, found, called = self._money.linked, [], []
        for flow in self._money.functions_with(drawn):
            guarded: set[Occurrence] = set()
            for node in (node for node in flow.nodes if node.kind == "if"):
                conditions = node.children[:-1:2]
                if any(not drawn.isdisjoint(flow.between(part.start, part.end)) for part in conditions):
                    # A branch that returns also decides whether the rest of the function runs.
                    leaves = any(part.kind == "return" for part in node.walk())
                    guarded.update(flow.between(node.start, flow.nodes[0].end if leaves else node.end))
            found += [item for item in guarded if item.written or item.kind == "call"]
            called += [
                linked.callees[call]
                for call in flow.calls
                if call.result in guarded and call in linked.callees
            ]
        # A helper that other code calls too is not itself a matter of chance.
        exclusive = [flow for flow, count in Counter(called).items() if count == len(linked.callers[flow])]
        return found + [
            item
            for flow in exclusive
            for item in flow.occurrences
            if item.kind == "call" or (item.written and item.kind in ("state", "field"))
        ]


def _scrambled(bits: int) -> int:
    return _SCRAMBLED if bits else 0
