"""What a function's checks demand of its caller."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

from dfg.money import MoneyFlow
from dfg.occurrences import Flow, Occurrence
from dfg.origins import Origin, is_caller
from dfg.paths import is_transient
from dfg.syntax import EMPTY, Node, Variable, unwrapped

# Depth is spent on statements, conditions and calls together, so that all fit in Python's stack.
_DEEPEST, _CALL_DEPTH = 150, 25
# OpenZeppelin's checks, which are often used with their definitions left out of the input.
_STANDARD_CHECKS = {"onlyOwner", "onlyRole", "_checkOwner", "_checkRole"}
_ASSERTIONS = {"require", "assert"}
_FROM_OUTSIDE = (Origin.CALLER | Origin.INPUT).value
_COMPOUND = {"block", "if", "for", "do", "try", "clause"}


class Trigger(IntEnum):
    """From the widest group to the narrowest.

    An owner is an address that only the deployer and other owners can appoint. A participant is one
    that the contract has on record, where others can write.
    """

    ANYONE = 0
    PARTICIPANT = 1
    OWNER = 2
    NOBODY = 3


ANYONE, PARTICIPANT, OWNER, NOBODY = Trigger  # looking a member up on its class is slow


class Demands:
    """Who the caller must be: from each offset on, at each way out, and at each `_` of a modifier."""

    def __init__(self) -> None:
        self.offsets, self.triggers = [0], [ANYONE]
        self.returns: list[tuple[Trigger, Node]] = []
        self.placeholders: list[Trigger] = []

    def note(self, offset: int, trigger: Trigger) -> None:
        if trigger is not self.triggers[-1]:
            self.offsets.append(max(offset, self.offsets[-1]))
            self.triggers.append(trigger)

    def at(self, offset: int) -> Trigger:
        return self.triggers[bisect_right(self.offsets, offset) - 1]


_NO_DEMANDS = Demands()
_NO_DEMANDS.returns, _NO_DEMANDS.placeholders = [(ANYONE, EMPTY)], [ANYONE]


@dataclass(slots=True)
class _Context:
    """Where a condition is read. In a call such as `isAdmin(x)`, `callers` hold the caller's address."""

    flow: Flow
    depth: int
    callers: frozenset[int] | None = None

    def deeper(self) -> "_Context":
        return _Context(self.flow, self.depth + 1, self.callers)


class Guards:
    """Reads the checks, given the variables that anyone can write.

    Attributes:
        trusted: The other variables that were found to decide who may call.
    """

    def __init__(self, money: MoneyFlow, opened: Collection[Variable]) -> None:
        self._money = money
        self._opened = opened
        self._calls = {call.node: (call, callee) for call, callee in money.linked.callees.items()}
        self._demands: dict[Flow, Demands] = {}
        self._answers: dict[tuple[Flow, bool, frozenset[int]], Trigger] = {}
        self.trusted: set[Variable] = set()

    def of(self, flow: Flow, depth: int = 0) -> Demands:
        if flow not in self._demands:
            self._demands[flow] = _NO_DEMANDS  # ends recursion
            if flow.function and flow.function.body and depth < _DEEPEST:
                demands, trigger, context = Demands(), ANYONE, _Context(flow, depth)
                for modifier in flow.function.modifiers:
                    demands.note(modifier.start, trigger)
                    trigger = max(trigger, self._after_call(modifier, context))
                demands.returns.append((self._run(flow.function.body, trigger, demands, context), EMPTY))
                self._demands[flow] = demands
        return self._demands[flow]

    def _run(self, node: Node, trigger: Trigger, demands: Demands, context: _Context) -> Trigger:
        """Note what holds at a statement, and return what holds after it."""
        if node is EMPTY:
            return trigger
        demands.note(node.start, trigger)
        parts = node.children
        context = context.deeper() if node.kind in _COMPOUND else context
        match node.kind:
            case "expression":
                if parts[0].kind == "call" and (after := self._after_call(parts[0], context)) > trigger:
                    return after
            case "block":
                for statement in parts:
                    trigger = self._run(statement, trigger, demands, context)
            case "if":
                ends = []
                for condition, body in zip(parts[::2], parts[1::2], strict=False):
                    demands.note(condition.start, trigger)
                    inside = max(trigger, self._implied(condition, True, context))
                    ends.append(self._run(body, inside, demands, context))
                    trigger = max(trigger, self._implied(condition, False, context))
                return min(
                    [*ends, self._run(parts[-1] if len(parts) % 2 else EMPTY, trigger, demands, context)]
                )
            case "for" | "do" | "try" | "clause":
                for part in parts:
                    self._run(part, trigger, demands, context)
            case "return":
                demands.returns.append((trigger, parts[0]))
                return NOBODY
            case "revert" | "throw":
                return NOBODY
            case "placeholder":
                demands.placeholders.append(trigger)
        return trigger

    def _after_call(self, node: Node, context: _Context) -> Trigger:
        callee, *arguments = node.children
        if callee.text in _ASSERTIONS and arguments:  # built in, or an old contract's own
            return self._implied(arguments[0], True, context)
        if node not in self._calls:
            return OWNER if callee.text in _STANDARD_CHECKS else ANYONE
        flow = self._calls[node][1]
        demands = self.of(flow, context.depth + 2)
        if flow.function and flow.function.kind == "modifier":
            return min(demands.placeholders, default=NOBODY)
        return min(trigger for trigger, _ in demands.returns)

    def _implied(self, node: Node, holds: bool, context: _Context) -> Trigger:
        """Who the caller must be, for a condition to hold or to fail."""
        node = unwrapped(node)
        if node.text in ("<", "<=", ">=") or context.depth >= _DEEPEST:
            return ANYONE
        context = context.deeper()
        match node.kind, node.text:
            case "literal", "true" | "false":
                return ANYONE if (node.text == "true") == holds else NOBODY
            case "prefix", "!":
                return self._implied(node.children[0], not holds, context)
            case "binary", "&&" | "||":
                sides = [self._implied(side, holds, context) for side in node.children]
                return max(sides) if (node.text == "&&") == holds else min(sides)
            case "binary", "==" | "!=" | ">":
                return self._compared(node, (node.text == "==") == holds, context)
        if node in self._calls:
            return self._answer(node, holds, context)
        if isinstance(node.target, Variable) and node.target.kind == "local":
            values = context.flow.assigned.get(node.target, [])
            return self._implied(values[0], holds, context) if len(values) == 1 else ANYONE
        return self._listed(node, context) if holds else ANYONE

    def _answer(self, node: Node, holds: bool, context: _Context) -> Trigger:
        call, flow = self._calls[node]
        assert flow.function is not None
        passed = enumerate(call.passed_to(flow.function))
        callers = frozenset(
            i for i, value in passed if len(value) == 1 and self._is_caller(value[0], context)
        )
        if (key := (flow, holds, callers)) not in self._answers:
            self._answers[key] = ANYONE
            inner = _Context(flow, context.depth + _CALL_DEPTH, callers)
            returns = self.of(flow, context.depth + 2).returns
            self._answers[key] = min(
                max(before, self._implied(value, holds, inner)) for before, value in returns
            )
        return self._answers[key]

    def _compared(self, node: Node, are_equal: bool, context: _Context) -> Trigger:
        left, right = map(unwrapped, node.children)
        if right.kind == "literal" and right.text in ("true", "false", "0"):
            return self._implied(left, are_equal == (right.text == "true"), context)
        for caller, other in ((left, right), (right, left)) if are_equal and node.text != ">" else ():
            if self._is_caller(context.flow.occurrence(caller), context):
                if item := context.flow.occurrence(other):
                    return self._deciders(item)
                return OWNER if other.kind == "literal" else ANYONE
        return ANYONE

    def _listed(self, node: Node, context: _Context) -> Trigger:
        """For a flag that is looked up by the caller, such as `admins[msg.sender]`."""
        item = context.flow.occurrence(node)
        while item and node.kind in ("index", "member"):
            if any(self._is_caller(context.flow.occurrence(key), context) for key in node.children[1:]):
                return self._deciders(item)
            node = node.children[0]
        return ANYONE

    def _deciders(self, item: Occurrence) -> Trigger:
        """The owner, if a value comes only from constants and the owner's variables."""
        if item.kind != "state" and self._money.origins.get(item, 0) & _FROM_OUTSIDE:
            return ANYONE
        variables = {step.variable for step in self._money.paths.upstream([item], within=is_transient)}
        if any(variable in self._opened for variable in variables):
            return PARTICIPANT
        self.trusted.update(variable for variable in variables if variable and variable.shared)
        return OWNER

    def _is_caller(self, item: Occurrence | None, context: _Context) -> bool:
        if item is None:
            return False
        if context.callers is not None and (position := context.flow.copied_parameter([item])) is not None:
            return position in context.callers
        return is_caller(self._money.origins.get(item, 0))
