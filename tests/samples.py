"""Sources for the tests."""

from pathlib import Path
from random import Random

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests" / "cases"
DATA = ROOT.parent / "shared" / "data"
SOLIDITY_FILES = sorted([*EXAMPLES.glob("*.sol"), *CASES.glob("*.sol")])

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not in ../shared/data")


def read(path):
    return path.read_bytes().decode()


def in_function(body, state="", pragma="^0.8.0"):
    header = f"pragma solidity {pragma};" if pragma else ""
    return (
        f"{header} contract C {{ {state} function f(uint a, uint b, uint c) public payable {{\n{body}\n}} }}"
    )


def damaged(source, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(source))
        source = (
            source[:start]
            + rng.choice(["", "{", ")", '"', ".", " is "])
            + source[start + rng.randrange(20) :]
        )
    return source


def generated_contract(seed, ponzi):
    """A queue or a refund, among random statements that make each contract its own family."""
    rng = Random(seed)

    def term(depth):
        if depth == 0:
            return rng.choice(["pot", "owed[head]", "line.length", "(head)"])
        return f"({term(depth - 1)} {rng.choice('+-*/%&|^')} {term(rng.randrange(depth))})"

    filler = " ".join(f"pot {rng.choice(['=', '+=', '-='])} {term(3)};" for _ in range(5))
    money = (
        "line.push(msg.sender); owed.push(msg.value * 2); "
        "while (this.balance > owed[head]) { line[head].transfer(owed[head]); head++; }"
        if ponzi
        else "require(msg.value > pot); msg.sender.transfer(msg.value - pot);"
    )
    state = "address[] line; uint[] owed; uint head; uint pot;"
    return (
        f"contract C{seed} {{ {state} function pay() payable {{ {money} }} function mix() {{ {filler} }} }}"
    )


def generated_rows(count, start=0):
    return [
        {"id": f"row{seed}", "source": generated_contract(seed, seed % 2), "label": seed % 2}
        for seed in range(start, start + count)
    ]
