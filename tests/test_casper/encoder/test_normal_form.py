import pytest
from samples import in_function

from casper.encoder.passages import passages
from casper.encoder.roles import DRAWN, FUNDING, MULTIPLE, OWNER_ONLY, POOLED, RECORDED
from casper.sources import Source
from casper.sources.contracts import find_candidates

STATE = "uint total; address boss = msg.sender; mapping(address => uint) held; event Paid(uint a);"
MATH = "library M { function plus(uint x, uint y) internal pure returns (uint) { return x + y; } }"


def passage(body, state=""):
    source = in_function(body, f"using M for uint; {STATE} {state}", "^0.4.24") + MATH
    return passages(find_candidates(Source("", {"": source}))[0].tracing, "money")[0]


def written(body, state=""):
    return " ".join(passage(body, state).tokens).partition("{ ")[2].removesuffix(" }")


def test_what_a_function_becomes():
    assert written("if (now > a) msg.sender.transfer(held[msg.sender] * 150 / 100);") == (
        "if localNumber < clock { caller payCoin ( stateMap [ caller ] * hundreds / whole ) ; }"
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("total += a;", "total = total.plus(a);"),
        ("total += 1;", "total++;"),
        ("require(a >= b);", "if (a < b) throw;"),
        ('require(a == b, "no");', "if (!(a == b)) { revert(); }"),
        ("boss.transfer(a);", "boss.call.value(a)();"),
        ("boss.transfer(a);", "address(boss).send(uint(a)); emit Paid(a); Paid(b);"),
        ("total = a * 5 / 100;", "total = a * RATE / 1000;"),
        ("total = 1 days;", "total = 7200;"),
        ("while (a < b) { a++; }", "for (; b > a; a++) {}"),
    ],
)
def test_spellings_of_one_thing_agree(first, second):
    assert written(first) == written(second, "uint constant RATE = 7;") != ""


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("total += a;", "total -= a;"),
        ("total = total + a;", "total = b + a;"),
        ("total = a * (b + c);", "total = a * b + c;"),
        ("total = a * 150;", "total = a * 50;"),
        ("require(a == b);", "if (a == b) throw;"),
    ],
)
def test_different_things_differ(first, second):
    assert written(first) != written(second)


@pytest.mark.parametrize(
    ("body", "role"),
    [
        ("held[msg.sender] = msg.value; boss.transfer(held[msg.sender]);", RECORDED),
        ("total += msg.value; boss.transfer(total);", POOLED),
        ("require(msg.sender == boss); total += msg.value;", FUNDING),
        ("require(msg.sender == boss); total = a;", OWNER_ONLY),
        ("total = msg.value * 2;", MULTIPLE),
        ("total = block.difficulty;", DRAWN),
    ],
)
def test_nodes_carry_the_value_flow(body, role):
    assert any(found & role for found in passage(body).roles)
    assert not any(found & role for found in passage("boss.transfer(msg.value);").roles)


@pytest.mark.parametrize(
    "body", ["a = " + "b * (" * 60 + "c" + ")" * 60 + ";", "if (a > b) {" * 90 + "}" * 90]
)
def test_nesting_below_the_limit_is_written(body):
    assert len(passage(body).tokens) > 180
