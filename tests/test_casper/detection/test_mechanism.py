import pytest

from casper.detection.mechanism import Mechanism
from casper.detection.reason import flag_reason
from casper.sources import Source
from casper.sources.contracts import find_candidates

BANK = """
interface T { function transfer(address, uint) external; function transferFrom(address, address, uint); }
contract C {
    mapping(address => uint) held; mapping(address => uint) since; address[] line; uint reserve; uint rate;
    address boss = msg.sender; T stake; T prize;
    function join(address friend) public payable { held[msg.sender] += msg.value; since[msg.sender] = now;
        %s }
    function take(uint v) public { %s }
    %s
}"""
PAY = "msg.sender.transfer(v);"
INTEREST = "v = held[msg.sender] * (now - since[msg.sender]) / 1 days;"
FUND = "function fund() public payable { require(msg.sender == boss); reserve += msg.value; }"
STAKE = "function put(uint v) public { stake.transferFrom(msg.sender, this, v); }"


def mechanism(join="", take=PAY, more=""):
    return Mechanism(find_candidates(Source("", {"": BANK % (join, take, more)}))[0].tracing)


@pytest.mark.parametrize(
    ("fact", "holds", "fails"),
    [
        (
            "payout: principal kept",
            {"take": INTEREST + PAY},
            {"take": INTEREST + "held[msg.sender] -= v;" + PAY},
        ),
        (
            "payout: principal reduced",
            {"take": INTEREST + "held[msg.sender] -= v;" + PAY},
            {"take": INTEREST + PAY},
        ),
        (
            "payout: principal cleared",
            {"take": "v = held[msg.sender]; delete held[msg.sender];" + PAY},
            {"take": "v = held[msg.sender];" + PAY},
        ),
        (
            "payout: with interest",
            {"take": "v = held[msg.sender] + held[msg.sender] * rate / 100;" + PAY},
            {"take": "v = held[msg.sender] * rate / 100;" + PAY},
        ),
        (
            "payout: with interest",
            {"take": "v = held[msg.sender] * (100 + rate) / 100;" + PAY},
            {"take": "v = held[msg.sender] * (100 - rate) / 100;" + PAY},
        ),
        (
            "payout: from a funded reserve",
            {"take": INTEREST + "reserve -= v;" + PAY, "more": FUND},
            {"take": INTEREST + "reserve -= v;" + PAY},
        ),
        (
            "payout: in another token",
            {"take": "prize.transfer(msg.sender, v);", "more": STAKE},
            {"take": "stake.transfer(msg.sender, v);", "more": STAKE},
        ),
        (
            "a fee of most of a deposit",
            {"join": "boss.transfer(msg.value * 9 / 10);"},
            {"join": "boss.transfer(msg.value / 10);"},
        ),
        (
            "credit: for REFERRER",
            {"join": "held[friend] += msg.value / 10;", "take": "v = held[msg.sender];" + PAY},
            {"take": "v = held[msg.sender];" + PAY},
        ),
        ("funding in coin", {"more": FUND}, {"more": FUND.replace("require(msg.sender == boss);", "")}),
        ("pays nothing", {"take": ""}, {}),
    ],
)
def test_a_fact_tells_two_mechanisms_apart(fact, holds, fails):
    assert fact in mechanism(**holds).facts()
    assert fact not in mechanism(**fails).facts()


@pytest.mark.parametrize(
    ("parts", "sentence"),
    [
        (
            {"take": INTEREST + PAY},
            "In take, it pays the caller an amount that depends on the time passed, "
            "out of the pooled deposits.",
        ),
        (
            {"take": "msg.sender.transfer(held[msg.sender] * 3 / 2);", "more": FUND},
            "In take, it pays the caller up to 1.5 times what they paid in, "
            "out of the pooled deposits and any funding by the owner.",
        ),
        (
            {"join": "line[0].transfer(msg.value); line.push(msg.sender);", "take": ""},
            "In join, it pays earlier depositors a share of what others paid in, out of later deposits.",
        ),
        (
            {"join": "friend.transfer(msg.value / 2);", "take": ""},
            "In join, it pays referrers a share of what others paid in, out of later deposits.",
        ),
    ],
)
def test_the_reason_says_who_how_much_and_from_what(parts, sentence):
    assert flag_reason(mechanism(**parts).payouts) == sentence
