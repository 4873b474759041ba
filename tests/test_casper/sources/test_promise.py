"""What could not be read is never called clean, and what can be read is not refused."""

import json
from random import Random

import pytest
from samples import CASES, EXAMPLES, SOLIDITY_FILES, damaged, read
from scanning import DOUBLER, ESCROW, results_of, shipped_detector, write, zipped

from casper.sources.contracts import find_candidates
from casper.sources.source import Source
from dfg import parse

PONZIS = [
    EXAMPLES / "doubler.sol",
    *(CASES / f"{name}.sol" for name in ("postfix_binding", "no_pragma_2016")),
]
OPENZEPPELIN = "@openzeppelin/contracts"


def gaps(source):
    return [gap for candidate in find_candidates(Source("a", {"a": source})) for gap in candidate.gaps]


@pytest.mark.parametrize(
    "source",
    [
        'import "./Unused.sol"; contract C {}',
        'import "./Base.sol"; contract Base {} contract C is Base {}',
        'import {Ownable as Owned} from "./Ownable.sol"; contract C is Owned {}',
        f'import "{OPENZEPPELIN}/governance/Governor.sol"; contract C is Governor {{}}',
        'import {Owned} from "solmate/auth/Owned.sol"; contract C is Owned {}',
        'import "./Vault.sol"; contract C { function f(Vault v) public { Vault(v).poke(); } }',
        'import "./T.sol"; contract C is Ownable { function f() public onlyOwner { owner(); _check(); } }',
    ],
)
def test_an_absence_that_hides_no_payout_is_no_gap(source):
    assert gaps(source) == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ('import {Queue as Ownable} from "./Queue.sol"; contract C is Ownable {}', "Queue"),
        (
            f'import "{OPENZEPPELIN}/proxy/ERC1967/ERC1967Proxy.sol"; contract C is ERC1967Proxy {{}}',
            "ERC1967Proxy",
        ),
        (f'import "{OPENZEPPELIN}/security/PullPayment.sol"; contract C is PullPayment {{}}', "PullPayment"),
        ('import {pay} from "./Pay.sol"; contract C is Ownable { function f() public { pay(); } }', "pay"),
        ('import "./Pay.sol"; contract C is Ownable { function f() public { pay(); } }', "pay"),
        ('import "./Pay.sol"; using Pay for address; contract C { function f() public {} }', "Pay"),
    ],
)
def test_an_absence_that_could_hide_one_is(source, name):
    [gap] = gaps(source)
    assert gap.startswith(f"it uses {name}, which is not in the input; add")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# @version 0.3.10\nowner: address\n", "Vyper"),
        ("0x" + "6080604052" * 20 + "\n", "bytecode"),
        ("<!DOCTYPE html><html><body>contract</body></html>", "web page"),
        (DOUBLER.encode("utf-16"), "save it as UTF-8"),
        ("library L {}", "scan the contract that uses it"),
        (ESCROW + " " * 4_000_000, "over the limit of 4,000,000 bytes"),
    ],
    ids=range(6),
)
def test_the_reason_names_the_cause(content, cause, tmp_path):
    write(tmp_path, {"input.txt": content})
    [result] = results_of(tmp_path / "input.txt")
    assert (result.verdict, cause in result.reason) == ("not_assessed", True)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"/* \xff\xfe\0 caf\xe9 */"])
def test_marks_line_ends_and_stray_bytes_change_nothing(start, line_end, tmp_path):
    write(tmp_path, {"a.sol": DOUBLER, "b.sol": start + DOUBLER.encode().replace(b"\n", line_end)})
    clean, saved = (
        (result.probability, result.fingerprint, [(step.line, step.text) for step in result.evidence])
        for result in results_of(tmp_path)
    )
    assert saved == clean


@pytest.mark.parametrize("path", PONZIS, ids=lambda path: path.name)
def test_a_ponzi_cut_anywhere_inside_is_never_clean(path):
    source = read(path)
    contract = parse(source).contracts[-1]
    for end in Random(0).sample(range(contract.start + 1, contract.end), 60):
        assert shipped_detector().scan(source[:end]).verdict != "not_ponzi", source[:end]


@pytest.mark.parametrize("seed", range(4))
def test_a_mutated_source_gets_a_sound_result(seed):
    rng = Random(seed)
    for _ in range(40):
        source = damaged(read(rng.choice(SOLIDITY_FILES)), rng)
        result = shipped_detector().scan(source)
        assert "analysis failed" not in result.reason, source
        assert (result.probability is None) == (result.verdict == "not_assessed")
        assert result.verdict != "not_ponzi" or not result.warnings
        assert all(step.text in source for step in result.evidence)


def test_a_download_with_any_value_replaced_gets_a_result():
    def mutated(value):
        if not isinstance(value, dict | list) or not value or rng.random() < 0.15:
            return rng.choice([None, 5, "", "{", [], [5], {}, {"a": None}, True])
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutated(value[key])
        return value

    rng = Random(0)
    saved = {
        "format_version": 1,
        "address": "a",
        "chain": 1,
        "replies": {"a": json.loads(read(CASES / "proxy.json"))},
    }
    texts = [
        *map(read, sorted((CASES / "source_shapes").iterdir())),
        read(CASES / "proxy.json"),
        json.dumps(saved),
    ]
    for _ in range(300):
        text = json.dumps(mutated(json.loads(rng.choice(texts))))
        result = shipped_detector().scan(text)
        assert (result.verdict != "not_ponzi", "analysis failed" in result.reason) == (True, False), text


def test_a_cut_or_corrupted_container_never_stops_the_next_input(tmp_path):
    rng = Random(0)
    whole = {
        "a.zip": zipped({"a.sol": DOUBLER}),
        "a.jsonl": json.dumps({"id": "a", "source": DOUBLER}).encode(),
        "a.csv": f'id,source\na,"{DOUBLER}"'.encode(),
        "a.json": (CASES / "remapped.json").read_bytes(),
    }
    write(tmp_path, {"next.sol": "contract Next {}"})
    for name, data in list(whole.items()) * 40:
        at = rng.randrange(len(data))
        is_cut = rng.random() < 0.5
        write(tmp_path, {name: data[:at] + (b"" if is_cut else bytes([data[at] ^ 0xFF]) + data[at + 1 :])})
        *first, last = results_of(tmp_path / name, tmp_path / "next.sol")
        assert (bool(first), last.contract) == (True, "Next")
        assert not is_cut or all(result.verdict != "not_ponzi" for result in first)
