import pytest
from samples import SOLIDITY_FILES, read
from scanning import DOUBLER, ESCROW

from casper.detection.fingerprint import fingerprint
from casper.sources import Source
from casper.sources.contracts import find_candidates
from solidity_aug import augment


def fingerprints(source):
    return [fingerprint(candidate) for candidate in find_candidates(Source("a", {"a": source}))]


@pytest.mark.parametrize("path", SOLIDITY_FILES, ids=lambda path: path.name)
def test_variable_names_do_not_count(path):
    assert fingerprints(augment(read(path), "weak", 0)) == fingerprints(read(path))


@pytest.mark.parametrize(
    ("old", "new", "is_copy"),
    [
        ("Doubler", "Tripler", True),
        ("Entry", "Seat", True),
        ("* 2", "* 3", True),
        ("0.1 ether", "5 finney", True),
        ("uint ", "uint256 ", True),
        ("\n", " // a note\r\n\t", True),
        ("^0.4.24;", "0.4.25; library Unused { function f() internal {} }", True),
        ("* 2", "/ 2", False),
        ("queue[next].account.transfer", "owner.transfer", False),
        ("Entry(msg.sender,", "Entry(owner,", False),
        ("next += 1;", "", False),
    ],
)
def test_what_makes_a_copy(old, new, is_copy):
    assert old in DOUBLER
    assert (fingerprints(DOUBLER.replace(old, new)) == fingerprints(DOUBLER)) == is_copy


def test_function_names_and_order_do_not_count_and_which_variable_is_paid_does():
    head, first, second = ESCROW.rstrip().removesuffix("}").split("function ")
    assert fingerprints(f"{head}function x{second}function y{first}}}") == fingerprints(ESCROW)
    assert fingerprints(ESCROW.replace("seller.transfer", "buyer.transfer")) != fingerprints(ESCROW)
