"""The weak augmentation."""

import string
from dataclasses import dataclass
from random import Random

from dfg.collection import collection_paused
from dfg.syntax import Function, Variable
from solidity_aug.edits import apply
from solidity_aug.outline import Outline, rename_use


@dataclass(frozen=True)
class RenameVariables:
    """Gives each variable a new random name (eq. 7-8).

    Public state variables and struct fields keep theirs: they are part of the contract's interface.
    """

    @collection_paused()
    def __call__(self, source: str, rng: Random) -> str:
        outline = Outline(source)
        variables: list[tuple[Variable, Function | None]] = [
            (variable, None)
            for scope in outline.scopes
            for variable in scope.variables
            if "public" not in variable.keywords
        ]
        for function in outline.functions:
            variables += [
                (item, function) for item in function.parameters + function.results + function.locals
            ]
        edits = []
        for variable, owner in variables:
            if variable.name and variable.name not in outline.pinned:
                name = _new_name(rng, outline.taken)
                edits += outline.rename_declaration(variable, name, owner)
                edits += [rename_use(node, name) for node in outline.uses[variable]]
        return apply(outline.file, edits)


def _new_name(rng: Random, taken: set[str]) -> str:
    # No keyword, type or opcode is a few letters and a capital.
    while True:
        name = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 4))) + rng.choice(
            string.ascii_uppercase
        )
        if name not in taken:
            taken.add(name)
            return name
