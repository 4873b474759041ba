from random import Random

import pytest
from checks.files import value_flow_facts
from samples import CASES, EXAMPLES, SOLIDITY_FILES, damaged, read

import dfg
from solidity_aug import augment

ADDRESS = "0x5B38Da6a701c568545dCfcB03FcB875f56beddC4"
OWNED = """address owner = msg.sender; modifier mine { require(msg.sender == owner); _; }
    function handOver(address to) public mine { owner = to; }"""
LEDGER = """mapping(address => uint) paid; address[] members; uint pot;
    function join() public payable { paid[msg.sender] += msg.value; members.push(msg.sender); }"""
SAFE_MATH = """library M {
    function times(uint a, uint b) internal returns (uint) {
        if (a == 0) return 0; uint c = a * b; require(c / a == b); return c; }
    function over(uint a, uint b) internal returns (uint) { return over(a, b, "zero"); }
    function over(uint a, uint b, string memory why) internal returns (uint) {
        require(b > 0, why); return a / b; } }"""


def flow_of(members, before=""):
    return dfg.value_flow(f"{before} contract C {{ {members} }}")[-1]


def payment(members, before=""):
    [found] = flow_of(members, before).payments
    return found


def paying(body, members="", before=""):
    return payment(f"{members} function f(address a, uint n) public payable {{ {body} }}", before)


@pytest.mark.parametrize(
    ("body", "asset"),
    [
        ("msg.sender.send(msg.value);", "coin"),
        ("msg.sender.call.value(msg.value).gas(5)();", "coin"),
        ('payable(tx.origin).call{value: msg.value}("");', "coin"),
        ("assembly { let ok := call(gas, caller, callvalue, 0, 0, 0, 0) }", "coin"),
        ("Address.sendValue(payable(_msgSender()), msg.value);", "coin"),
        ("TransferHelper.safeTransferETH(msg.sender, msg.value);", "coin"),
        ("msg.sender.transferToken(msg.tokenvalue, 1000001);", "token"),
        ("IERC20(a).safeTransfer(msg.sender, msg.value);", "token"),
        ("a.call(abi.encodeWithSelector(0xa9059cbb, msg.sender, msg.value));", "token"),
        ("a.call(abi.encodeWithSelector(IERC20.transfer.selector, msg.sender, msg.value));", "token"),
        ('a.call(abi.encodeWithSignature("transfer(address,uint256)", msg.sender, msg.value));', "token"),
        ('a.call(bytes4(sha3("transfer(address,uint256)")), msg.sender, msg.value);', "token"),
        ('ERC223(a).transfer(msg.sender, msg.value, "");', "token"),
        ("a.call(abi.encodeCall(IERC20.transfer, (msg.sender, msg.value)));", "token"),
    ],
)
def test_spellings_of_a_refund(body, asset):
    found = paying(body)
    assert (found.asset, found.receivers, found.amount) == (asset, ["caller"], ["own_deposit"])


@pytest.mark.parametrize("body", ["selfdestruct(a);", "suicide(a);", "assembly { selfdestruct(a) }"])
def test_selfdestruct_pays_the_balance(body):
    found = paying(body)
    assert (found.asset, found.amount, found.link) == ("all", ["balance"], "balance")


def test_calls_that_move_nothing_are_no_payments():
    members = """function transfer(address to, uint v) public {}
        function run(address to, uint v) internal { to.call{value: v}(""); }
        function f(address a) public { run(a, 0); this.transfer(a, 1);
            a.call(abi.encodeWithSelector(0x1, a, 1)); }"""
    assert flow_of(members).payments == []


def test_a_wrapper_gives_one_payment_at_each_call_with_its_own_facts():
    library = """library W { function safeTransfer(address t, address to, uint v) internal {
        t.call(abi.encodeWithSelector(0xa9059cbb, to, v)); } }"""
    members = f"""{OWNED} address token;
        function give(address to, uint v) internal {{ W.safeTransfer(token, to, v); }}
        function f() public payable {{ give(owner, msg.value); give(msg.sender, now); }}"""
    found = [(item.path[-1].text, item.receivers, item.amount) for item in flow_of(members, library).payments]
    assert found == [
        ("give(owner, msg.value);", ["owner"], ["others_deposits"]),
        ("give(msg.sender, now);", ["caller"], ["elapsed_time"]),
    ]


@pytest.mark.parametrize(
    ("members", "receiver", "expected"),
    [
        (LEDGER, "members[n]", ["earlier_caller"]),
        (OWNED, "owner", ["owner"]),
        ("address last; function g() public { last = msg.sender; }", "last", ["earlier_caller"]),
        ("", "a", ["referrer"]),
        ("", f"address({ADDRESS})", ["fixed_address"]),
        (f"address constant FEES = {ADDRESS};", "FEES", ["fixed_address"]),
        (
            "mapping(address => address) up; function g(address r) public { up[msg.sender] = r; }",
            "up[a]",
            ["referrer"],
        ),
        ("address o = me(); function me() internal returns (address) { return msg.sender; }", "o", ["owner"]),
        ("address o; constructor(address given) { o = given; }", "o", ["owner"]),
        (
            f"{OWNED} function pick(address x) internal returns (address) {{ return owner; }}",
            "pick(msg.sender)",
            ["owner"],
        ),
        (OWNED, "(a == msg.sender ? owner : a)", ["referrer", "owner"]),
        ("Registry r; constructor(Registry given) { r = given; }", "r.holder(msg.sender)", ["unknown"]),
    ],
)
def test_who_receives(members, receiver, expected):
    assert paying(f"{receiver}.transfer(1);", members).receivers == expected


def test_a_receiver_named_with_no_deposit_is_an_argument():
    assert payment("function f(address to) public { to.transfer(1); }").receivers == ["argument"]


def test_each_result_of_a_tuple_keeps_its_own_origin():
    members = "function split(uint v) internal returns (uint, uint) { return (now, v); }"
    body = "(uint when, uint sum) = split(msg.value); msg.sender.transfer(%s);"
    assert paying(body % "when", members).amount == ["elapsed_time"]
    assert paying(body % "sum", members).amount == ["own_deposit"]


@pytest.mark.parametrize(
    ("deposit", "amount", "expected"),
    [
        ("paid[msg.sender] += msg.value;", "paid[msg.sender]", ["own_deposit"]),
        ("paid[a] += msg.value / 10;", "paid[msg.sender]", ["others_deposits"]),
        ("pot += msg.value;", "pot", ["others_deposits"]),
        ("users[msg.sender].sum += msg.value;", "users[msg.sender].sum", ["own_deposit"]),
        ("U storage u = users[msg.sender]; u.sum += msg.value;", "users[msg.sender].sum", ["own_deposit"]),
        ("U storage u = users[a]; u.sum += msg.value;", "users[msg.sender].sum", ["others_deposits"]),
        ("list[paid[msg.sender]].sum += msg.value;", "list[n].sum", ["own_deposit"]),
        ("list[round].sum += msg.value;", "list[n].sum", ["others_deposits"]),
        ("", "address(this).balance / 2", ["balance"]),
        ("", "token.balanceOf(address(this))", ["balance"]),
        ("round = now;", "(now - round) * 5", ["elapsed_time"]),
        ("round = uint(blockhash(block.number - 1));", "round", ["chance"]),
        ("", "uint(keccak256(abi.encode(now))) % 10", ["chance"]),
        ("", "now % 1 days", ["elapsed_time"]),
        ("if (now % 2 == 0) paid[msg.sender] = msg.value;", "paid[msg.sender]", ["own_deposit", "chance"]),
        ("", "msg.sender.balance", []),
        ("if (now % 2 == 0) return; pot = msg.value;", "pot", ["others_deposits", "chance"]),
        ("", "n", ["argument"]),
        ("require(msg.value == round);", "round", ["own_deposit"]),
    ],
)
def test_what_the_amount_derives_from(deposit, amount, expected):
    members = f"""struct U {{ uint sum; }} mapping(address => U) users; U[] list;
        mapping(address => uint) paid; uint pot; uint round;
        function put(address a) public payable {{ {deposit} }}
        function take(uint n) public {{ msg.sender.transfer({amount}); }}"""
    assert payment(members).amount == expected


def test_an_argument_that_a_record_bounds_is_that_deposit():
    found = payment(
        f"{LEDGER} function take(uint n) public {{ paid[msg.sender] -= n; msg.sender.transfer(n); }}"
    )
    assert (found.amount, found.link) == (["own_deposit", "argument"], "amount")


def test_what_only_the_owner_pays_in_is_funding():
    flow = flow_of(f"""{OWNED} uint pot; function fund() public payable mine {{ pot += msg.value; }}
        function take() public {{ msg.sender.transfer(pot); }}""")
    assert [item.by_owner for item in flow.deposits] == [True]
    assert [(item.amount, item.link) for item in flow.payments] == [(["owner_funding"], None)]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("x = v * 2;", True),
        ("x = v * 99 / 100;", False),
        ("x = v + v / 2;", True),
        ("x = v - v / 10;", False),
        ("x = v.times(RATE).over(100);", True),
        ("x = M.over(M.times(v, 5), 100);", False),
        ("x = v.mul(3).div(2);", True),
        ("x = v * 5; x /= 100;", False),
        ("x = v * rate / 100;", True),
        ("x = v * 1 ether / 1000 finney;", False),
        ("x = v * 100 / n;", False),
        ("x = n > 0 ? v * 3 / 4 : v / 2;", False),
        ("x = grown(v);", True),
        ("x = v + n * 2;", False),
        ("x = v + (v >> 1);", True),
        ("x = v << 1;", True),
        ("x = (v << 1) >> 2;", False),
        ("plans.push(Plan(30, 120)); x = v * plans[n].back / 100;", True),
        ("plans.push(Plan({back: 30, term: 120})); x = v * plans[n].back / 100;", False),
    ],
)
def test_a_factor_above_one(steps, expected):
    members = """using M for uint; uint constant RATE = 120; uint rate = 150;
        struct Plan { uint term; uint back; } Plan[] plans;
        function setRate(uint r) public { rate = r; }
        function grown(uint a) internal returns (uint) { return a * 11 / 10; }"""
    found = paying(f"uint v = msg.value; uint x; {steps} msg.sender.transfer(x);", members, SAFE_MATH)
    assert ("factor_above_one" in found.amount) == expected


def test_factors_equal_running_the_arithmetic():
    for seed in range(200):
        rng = Random(seed)
        forms = ["x * {0}", "x / {0}", "x * {0} / {1}", "x + x / {0}", "x - x / {0}", "(x + x * {0}) / {1}"]
        terms = [
            rng.choice(forms).format(rng.randint(2, 9), rng.randint(2, 9)) for _ in range(rng.randint(1, 4))
        ]
        x = 1.0
        for term in terms:
            x = eval(term, {"x": x})
        found = paying(f"uint x = msg.value; {' '.join(f'x = {term};' for term in terms)} a.transfer(x);")
        assert ("factor_above_one" in found.amount) == (x > 1.001), terms


def test_tokens_bought_at_a_rate_are_no_multiple_of_ether():
    assert paying("token.transfer(msg.sender, msg.value * 1000);").amount == ["own_deposit"]


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("PAY", "anyone"),
        ("require(msg.sender == owner); PAY", "owner"),
        ("PAY require(n > 0);", "anyone"),
        ("if (owner != msg.sender) throw; PAY", "owner"),
        ("if (msg.sender != owner) return; PAY", "owner"),
        ("if (msg.sender == owner) { PAY }", "owner"),
        ("if (msg.sender == owner) { n = 1; } PAY", "anyone"),
        ("if (msg.sender == owner) { n = 1; } else { PAY }", "anyone"),
        ("require(msg.sender == owner || n > 0); PAY", "anyone"),
        ("require(n > 0 && msg.sender == owner); PAY", "owner"),
        (f"require(msg.sender == {ADDRESS}); PAY", "owner"),
        ("require(msg.sender == tx.origin); PAY", "anyone"),
        ("require(msg.sender == a); PAY", "anyone"),
        ("require(admins[msg.sender]); PAY", "owner"),
        ("require(isAdmin(msg.sender)); PAY", "owner"),
        ("require(isAdmin(a) && !isAdmin(msg.sender)); PAY", "anyone"),
        ("bool ok = admins[msg.sender] == true; require(ok); PAY", "owner"),
        ("check(); PAY", "owner"),
        ("require(paid[msg.sender] > 0); PAY", "participant"),
        ("require(members[n] == msg.sender); PAY", "participant"),
        ("revert(); PAY", "nobody"),
    ],
)
def test_who_can_trigger(guard, expected):
    members = f"""{OWNED} {LEDGER} mapping(address => bool) admins;
        function appoint(address x) public mine {{ admins[x] = true; }}
        function resign() public {{ admins[msg.sender] = false; }}
        function isAdmin(address x) public returns (bool) {{ return admins[x]; }}
        function check() internal {{ if (!isAdmin(msg.sender)) revert("no"); }}"""
    assert paying(guard.replace("PAY", "a.transfer(1);"), members).trigger == expected


def test_the_widest_way_in_decides_and_an_open_setter_makes_no_owner():
    members = (
        f"{OWNED} function pay() internal {{ owner.transfer(1); }} function g() public mine {{ pay(); }}"
    )
    assert (payment(members).trigger, payment(members).entry_points) == ("owner", ["g"])
    assert payment(members + "function h() public { pay(); }").trigger == "anyone"
    assert payment(members + "function oldName() public { owner = msg.sender; }").trigger == "participant"


def test_token_deposits():
    flow = flow_of("""mapping(address => uint) staked;
        function stake(uint n) public { token.safeTransferFrom(msg.sender, address(this), n);
            staked[msg.sender] = n * 2; }
        function leave() public { token.transfer(msg.sender, staked[msg.sender]); }
        function pass(address to, uint n) public { token.transferFrom(msg.sender, to, n); }""")
    assert [(item.asset, item.step.function) for item in flow.deposits] == [
        ("token", "stake"),
        ("token", "pass"),
    ]
    assert [(item.receivers, item.amount) for item in flow.payments] == [
        (["caller"], ["own_deposit", "factor_above_one"]),
        (["referrer"], ["others_deposits", "argument"]),
    ]


def test_a_helper_that_pulls_tokens_makes_a_deposit_of_each_callers_amount():
    found = payment("""uint pot;
        function pull(uint v) internal { token.transferFrom(msg.sender, address(this), v); }
        function tip(uint n) public { pull(n); }
        function stake(uint n) public { pull(n); pot += n; }
        function take() public { token.transfer(msg.sender, pot); }""")
    assert (found.amount, found.link) == (["others_deposits"], "amount")


def test_the_path_runs_from_the_deposit_through_state_to_the_payment():
    [flow] = dfg.value_flow({"yield.sol": read(EXAMPLES / "daily_yield.sol")})
    path = [(step.role, step.file, step.line) for step in flow.payments[1].path]
    assert path == [
        (role, "yield.sol", line)
        for role, line in (("deposit", 11), ("record", 11), ("compute", 18), ("payout", 21))
    ]


def test_a_fixed_payout_is_linked_by_the_record_of_its_receiver():
    found = payment("""address[] line;
        function () payable { line.push(msg.sender); }
        function next(uint i) public { line[i].transfer(2 ether); }""")
    assert found.link == "record"
    assert [(step.role, step.text) for step in found.path] == [
        ("deposit", "function () payable"),
        ("record", "line.push(msg.sender);"),
        ("payout", "line[i].transfer(2 ether);"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "receivers", "amount"),
    [
        (
            "postfix_binding",
            "!seats[head].who.send(seats[head].paid * 2)",
            ["earlier_caller"],
            ["own_deposit", "factor_above_one"],
        ),
        ("no_pragma_2016", "!last.call.value(share)()", ["earlier_caller"], ["others_deposits"]),
        ("bytes_crlf", "to.transfer(msg.value);", ["referrer"], ["others_deposits"]),
        (
            "logic_after_512",
            "line[i].transfer(owed[i]);",
            ["earlier_caller"],
            ["own_deposit", "factor_above_one"],
        ),
    ],
)
def test_cases(name, text, receivers, amount):
    found = dfg.value_flow(read(CASES / f"{name}.sol"))[-1].payments[0]
    assert (found.path[-1].text, found.receivers, found.amount) == (text, receivers, amount)


@pytest.mark.parametrize("level", ["weak", "strong"])
@pytest.mark.parametrize("path", [*EXAMPLES.glob("*.sol")], ids=lambda path: path.name)
def test_views_keep_the_facts(path, level):
    facts = value_flow_facts(read(path))
    assert facts
    assert all(value_flow_facts(augment(read(path), level, seed)) == facts for seed in range(5))


def test_damaged_sources_give_paths_that_end_in_their_payment():
    rng = Random(1)
    flows = [
        flow for _ in range(400) for flow in dfg.value_flow(damaged(read(rng.choice(SOLIDITY_FILES)), rng))
    ]
    assert {item.path[-1].role for flow in flows for item in flow.payments} == {"payout"}


@pytest.mark.parametrize(
    "link",
    [
        "function f{0}(uint v) internal returns (uint) {{ return f{1}(v) + f{1}(v); }}",
        "function f{0}(uint v) internal returns (bool) {{ require(f{1}(v) && f{1}(v)); return f{1}(v); }}",
        "uint c{0} = c{1} + c{1}; function f{0}(uint v) internal returns (uint) {{ return f{1}(v * c{0}); }}",
    ],
)
def test_long_chains_of_calls_stay_within_the_stack(link):
    members = " ".join(link.format(i, (i + 1) % 1200) for i in range(1200))
    assert paying("a.transfer(f0(msg.value));", members).receivers == ["referrer"]


def test_too_many_payments_are_refused():
    with pytest.raises(dfg.SourceError, match="payments times data-flow edges"):
        paying("n -= 1; a.send(n);" * 2500)
