"""The medium augmentation."""

import math
from dataclasses import dataclass
from random import Random

from dfg.collection import collection_paused
from dfg.syntax import Function, Variable
from solidity_aug.edits import Edit, apply
from solidity_aug.outline import Outline

_DEFAULTS = {"bool": "true", "address": "address(0)", "string": '""', "bytes": '""'}


@dataclass(frozen=True)
class StubFunctionBodies:
    """Replaces function bodies with a return of simple values (eq. 5-6). Constructors and modifiers stay.

    Attributes:
        share: The part of the functions to replace. The paper replaces all, which erases the payout logic.
    """

    share: float = 0.3

    def __post_init__(self) -> None:
        if not 0 < self.share <= 1:
            raise ValueError(f"share must be above 0 and at most 1, not {self.share}")

    @collection_paused()
    def __call__(self, source: str, rng: Random) -> str:
        outline = Outline(source)
        bodies = [
            (function, function.body)
            for function in outline.functions
            if function.body and function.body.children and _can_be_stubbed(function)
        ]
        chosen = rng.sample(bodies, math.ceil(self.share * len(bodies)))
        return apply(
            outline.file, [Edit(body.start, body.end, _stub(owner, outline)) for owner, body in chosen]
        )


def _can_be_stubbed(function: Function) -> bool:
    # A pointer to storage or calldata has no default value.
    returns_pointer = any(result.keywords & {"storage", "calldata"} for result in function.results)
    return function.kind not in ("constructor", "modifier") and not returns_pointer


def _stub(function: Function, outline: Outline) -> str:
    declarations, values = [], []
    for result in function.results:
        value = _literal(result) or result.name
        if not value:
            value = "result"
            while value in outline.taken or value in values:
                value += "_"
            declarations.append(f"{outline.file.quote(result.type.start, result.end)} {value};")
        values.append(value)
    returned = f" ({', '.join(values)})" if len(values) > 1 else "".join(f" {value}" for value in values)
    return " ".join(["{", *declarations, f"return{returned};", "}"])


def _literal(result: Variable) -> str | None:
    name = result.type.text if result.type.kind == "elementary" else ""
    return _DEFAULTS.get(name) or ("0" if name.startswith(("uint", "int", "byte")) else None)
