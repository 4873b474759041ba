"""Every check that is made on one file which compiles."""

from typing import Any

import dfg
from checks import behaviour, syntax
from checks.compiler import Compiler
from checks.sample import Case
from checks.tally import Tally
from solidity_aug import LEVELS, augment

_MEASURES = {"shapes": "Expression shapes equal to solc's", "bindings": "Name bindings equal to solc's"}


def check_file(case: Case, compiler: Compiler, seed: int, tally: Tally) -> None:
    outcomes = list(syntax.compare(case.source, case.build.ast))
    for kind, difference in outcomes:
        tally.add(_MEASURES[kind], not difference, f"{case.id}, {difference}")
    tally.add(f"Files equal to solc's throughout, 0.{case.series}", not any(found for _, found in outcomes))

    name = behaviour.main_contract(case.source, case.build)
    history = behaviour.run(*case.build.contracts[name], seed) if name else []
    if is_run := any(step.succeeded for step in history):
        tally.add("Contracts run that paid out ether", any(step.paid_out for step in history))
    facts = value_flow_facts(case.source)
    for level in LEVELS:
        view = augment(case.source, level, seed)
        tally.add(f"Views that differ from the original, {level}", view != case.source, case.id)
        if view == case.source:
            continue
        if facts:
            tally.add(f"Value-flow facts unchanged, {level}", value_flow_facts(view) == facts, case.id)
        build = compiler.build(view, case.series)
        tally.add(f"Views that compile, {level}", not build.error, f"{case.id}, {build.error[:200]}")
        if name and is_run and not build.error:
            same = behaviour.run(*build.contracts[name], seed) == history
            tally.add(f"Views that act as the original, {level}", same, case.id)


def value_flow_facts(source: str) -> list[Any]:
    """All that the value flow says, apart from the text and lines that a view changes."""
    facts: list[Any] = []
    for flow in dfg.value_flow(source):
        facts += dict.fromkeys(
            (flow.contract, item.asset, item.by_owner, item.step.function) for item in flow.deposits
        )
        facts += [
            (
                flow.contract,
                item.asset,
                item.receivers,
                item.amount,
                item.trigger,
                item.entry_points,
                item.link,
            )
            for item in flow.payments
        ]
    return facts
