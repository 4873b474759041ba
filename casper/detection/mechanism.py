"""States a contract's mechanism: who is paid, how much and from what, and what other income there is."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from casper.detection.amounts import Amounts, Ingredients
from casper.detection.payouts import Payout
from casper.detection.principal import Principal
from casper.detection.quantities import Quantities
from dfg import Tracing
from dfg.guards import Trigger
from dfg.occurrences import Call, Flow, Occurrence, Value
from dfg.origins import Origin
from dfg.parties import Party, is_external, is_keyed
from dfg.paths import is_transient, marks_of
from dfg.payments import contract_payments
from dfg.records import subscripts
from dfg.syntax import Variable

PAYS_NOTHING = "pays nothing"

_DEPOSITS = (Origin.DEPOSIT | Origin.STORED_DEPOSIT).value
_TOKEN_CALLS = {"balanceOf", "transfer", "transferFrom"}
_NO_PRODUCT = ["with no product"]


class Mechanism:
    """A trait such as "grows with time" means little alone, so the facts are traits and pairs of them."""

    def __init__(self, tracing: Tracing) -> None:
        self.tracing = tracing
        self._money = tracing.money
        self._principal = Principal(tracing)
        self.payouts = [Payout(tracing, *found) for found in contract_payments(tracing)]

    def facts(self) -> set[str]:
        if not self.payouts:
            return {PAYS_NOTHING}
        facts = {*self._income, *self._writes()}
        facts.update(f"at least {count} payments" for count in (2, 4, 8, 16) if len(self.payouts) >= count)
        for traits in set(self._credits()):
            facts.update(self._combined("credit", traits))
        return facts.union(*map(self.payout_facts, self.payouts))

    def payout_facts(self, payout: Payout) -> list[str]:
        traits = frozenset(self._traits(payout))
        return self._combined("payout", traits) if payout.to_participant else [f"fee: {t}" for t in traits]

    def _combined(self, subject: str, traits: frozenset[str]) -> list[str]:
        facts = [f"{subject}: {trait}" for trait in traits]
        facts += [f"{fact} with {income}" for fact in facts for income in self._income]
        return facts + [f"{subject}: {first} & {second}" for first, second in combinations(sorted(traits), 2)]

    @cached_property
    def _quantities(self) -> Quantities:
        return Quantities(self.tracing)

    @cached_property
    def _ingredients(self) -> dict[Payout, Ingredients]:
        telling = {
            "from another contract's answer": set(self._calls_out),
            "with interest": self._principal.gains,
        }
        amounts = Amounts(self._money.paths, self._quantities, telling)
        return {payout: amounts.ingredients(payout.transfer.amount) for payout in self.payouts}

    @cached_property
    def _calls_out(self) -> dict[Occurrence, tuple[Flow, Call]]:
        """The calls to other contracts that are no transfer, by their results."""
        money = self._money
        transfers = {item.call for found in money.transfers.values() for item in found}
        return {
            call.result: (flow, call)
            for flow in money.functions
            for call in flow.calls
            if call.receiver and all(item.kind != "unknown" for item in call.receiver)
            if is_external(call, money) and call not in transfers
            if call.callee.text not in _TOKEN_CALLS and not money.arithmetic.operation(call.node)
        }

    @cached_property
    def _income(self) -> set[str]:
        """Where money comes from, and whether it may be put to work elsewhere or drawn for."""
        tracing = self.tracing
        facts = {"draws"} if tracing.chance.decided else set()
        for inlet in tracing.inlets:
            kind = "funding" if inlet.by_owner else "deposit" if inlet.amount else "unrecorded income"
            facts.add(f"{kind} in {inlet.asset}")
        for payout in self.payouts:
            payment = payout.payment
            if payout.on_deposit and not payout.to_participant:
                facts.add(f"a fee of {self._principal.share(payment.asset, payout.transfer.amount)}")
            elif payout.on_deposit and payment.receivers == ["caller"] and self._is_other_token(payout):
                facts.add("sells a token")
        for flow, call in self._calls_out.values():
            if tracing.triggers.at(flow, call.node.start) < Trigger.OWNER:
                given = self._money.origin_of([item for argument in call.arguments for item in argument])
                facts.add(f"calls out {self._moment(flow)}, with deposits {bool(given & _DEPOSITS)}")
        return facts

    def _moment(self, flow: Flow) -> str:
        return "on deposit" if flow in self.tracing.runs else "later"

    def _writes(self) -> Iterator[str]:
        for flow in self._money.money_functions:
            for item in flow.occurrences:
                if item.written and item.variable and item.variable.shared:
                    who = "owner" if item in self.tracing.triggers.owner_only else "anyone"
                    place = (
                        f"{'an entry' if is_keyed(item) else 'a total'}, paying {item in self._money.paying}"
                    )
                    yield f"{who} writes {self._quantities.kind([item])} {self._moment(flow)} to {place}"

    def _credits(self) -> Iterator[frozenset[str]]:
        """Where participants withdraw, the scheme is in the writes to the entries that they draw on."""
        drawn_on = set().union(
            *(found.variables for payout, found in self._ingredients.items() if payout.to_participant)
        )
        for flow in self._money.money_functions:
            for node in flow.nodes if drawn_on else ():
                entry = flow.occurrence(node.children[0]) if node.kind == "assign" else None
                if entry and is_keyed(entry) and entry.variable in drawn_on:
                    operands = self._money.arithmetic.operands(flow, node.children[1])
                    if value := [item for item in operands if item.variable is not entry.variable]:
                        yield frozenset(self._credit_traits(flow, entry, value))

    def _credit_traits(self, flow: Flow, entry: Occurrence, value: Value) -> Iterator[str]:
        tracing, paths = self.tracing, self._money.paths
        holders = Party(marks_of(tracing.parties, subscripts(entry, paths)))
        yield from [f"for {party.name}" for party in holders] or ["for a slot"]
        yield from self._quantities.products(paths.upstream(value, within=is_transient)) or _NO_PRODUCT
        yield f"of {self._quantities.kind(value)}"
        yield self._moment(flow)
        yield f"by {tracing.triggers.at(flow, entry.start).name}"
        yield "adds" if entry.variable in flow.accumulated else "sets"
        if entry in tracing.chance.decided:
            yield "by chance"
        yield from (
            self._principal.share(asset, [entry]) for asset in {inlet.asset for inlet in tracing.inlets}
        )
        if flow.loops_at(entry.start):
            yield "in a loop"

    def _traits(self, payout: Payout) -> Iterator[str]:
        payment, place = payout.payment, payout.transfer.call.node.start
        ingredients = self._ingredients[payout]
        yield from (f"to {receiver}" for receiver in payment.receivers)
        yield from (f"from {source}" for source in payment.amount)
        yield from (f"from only {payment.amount}", f"by {payment.trigger}", f"linked by {payment.link}")
        yield self._moment(payout.flow)
        yield "in another token" if self._is_other_token(payout) else f"in {payment.asset}"
        yield self._principal.share(payment.asset, payout.transfer.amount)
        if payment.factor and payment.factor > 3:
            yield "manyfold"
        if payout.flow.loops_at(place):
            yield "in a loop"
        if not payment.amount and ingredients.is_settled:
            yield "a set amount"
        if payout.is_listed:
            yield "to a listed address"
        if payout.to_participant:
            yield from ingredients.traits
            yield from ingredients.products or _NO_PRODUCT
            yield from self._principal.traits(payout, ingredients.variables)
            for flow in self._principal.transaction(payout.flow):
                yield from (f"if {kind}" for kind in self._quantities.comparisons(flow))

    def _is_other_token(self, payout: Payout) -> bool:
        """Whether it pays in a token that nobody deposits."""
        transfer = payout.transfer
        return transfer.asset == "token" and self._deposited_tokens.isdisjoint(self._tokens(transfer.call))

    @cached_property
    def _deposited_tokens(self) -> set[Variable | str]:
        return {
            token
            for inlet in self.tracing.inlets
            for transfer in self._money.transfers[inlet.flow]
            if transfer.call.node.start == inlet.offset and not inlet.by_owner
            for token in self._tokens(transfer.call)
        }

    def _tokens(self, call: Call) -> set[Variable | str]:
        """The state, or written addresses, that a token call may be made on."""
        subject = [item for item in call.receiver if item.kind != "unknown"] or call.arguments[0]
        return {
            item.variable or item.name
            for item in self._money.paths.upstream(subject, within=is_transient)
            if item.kind in ("state", "constant", "field", "literal")
        }
