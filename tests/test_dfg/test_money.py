import pytest
from samples import CASES, in_function, read

import dfg
from dfg.origins import Origin


def money_of(source):
    analysis = dfg.Analysis(source)
    return dfg.follow_money(analysis, analysis.program.contracts[-1])


def payments(money):
    found = [item for transfers in money.transfers.values() for item in transfers if not item.is_deposit]
    return [(item.asset, money.origin_of(item.receiver), money.origin_of(item.amount)) for item in found]


@pytest.mark.parametrize(
    ("statement", "asset"),
    [
        ("payable(msg.sender).transfer(msg.value);", "coin"),
        ("if (!msg.sender.send(msg.value)) throw;", "coin"),
        ("msg.sender.call.gas(5).value(msg.value)();", "coin"),
        ('(bool ok, ) = msg.sender.call{gas: 5, value: msg.value}("");', "coin"),
        ("assembly { pop(call(gas(), caller(), callvalue(), 0, 0, 0, 0)) }", "coin"),
        ("token.transfer(msg.sender, msg.value);", "token"),
        ("SafeERC20.safeTransfer(token, msg.sender, msg.value);", "token"),
    ],
)
def test_spellings_of_a_payment(statement, asset):
    assert payments(money_of(in_function(statement))) == [(asset, Origin.CALLER, Origin.DEPOSIT)]


def test_struct_fields_keep_their_own_origins():
    money = money_of(read(CASES / "postfix_binding.sol"))
    assert payments(money) == [("coin", Origin.STORED_CALLER, Origin.STORED_DEPOSIT)]


def test_tokens_pulled_in_are_a_deposit():
    body = "token.transferFrom(msg.sender, address(this), a); held = a; }"
    body += "function out() public { token.transfer(o, held);"
    [(_, _, amount)] = payments(money_of(in_function(body, "uint held;")))
    assert amount & Origin.STORED_DEPOSIT


def test_a_shared_helper_does_not_mix_origins():
    source = """library M { function add(uint a, uint b) internal returns (uint) { return a + b; } }
        contract C { using M for uint;
          function f() public payable { msg.value.add(1); msg.sender.transfer(now.add(1)); } }"""
    assert payments(money_of(source)) == [("coin", Origin.CALLER, Origin.CLOCK)]


def test_money_functions_are_found_wherever_they_lie():
    money = money_of(read(CASES / "logic_after_512.sol"))
    assert len(money.functions) == 41
    assert [flow.function.name for flow in money.money_functions] == ["join"]


def test_records_callers_and_modifiers_count_and_dead_code_does_not():
    source = """contract C { uint rate; uint unrelated;
        modifier paid { require(msg.value > 0); _; }
        function setRate(uint r) public { rate = r; }
        function idle() public { unrelated++; }
        function dead() internal { msg.sender.transfer(1); }
        function pay() internal { msg.sender.transfer(rate); }
        function outer() public paid { pay(); } }"""
    assert [flow.function.name for flow in money_of(source).money_functions] == [
        "paid",
        "setRate",
        "pay",
        "outer",
    ]
