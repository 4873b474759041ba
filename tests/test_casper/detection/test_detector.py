import hashlib
import json
import shutil

import numpy as np
import pytest
from samples import CASES, DATA, EXAMPLES, SOLIDITY_FILES, needs_data, read

from casper import Detector, InputError
from casper.detection.detector import SHIPPED_MODEL
from casper.encoder.folder import PRETRAINED_ENCODER
from casper.evaluation.disguise import disguise
from casper.sources import Source, read_sources
from casper.sources.contracts import find_candidates

DOUBLER, ESCROW = read(EXAMPLES / "doubler.sol"), read(EXAMPLES / "escrow.sol")


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


def describe(detector, source):
    return detector.read(find_candidates(Source("", {"": source}))[0]).description


def features(detector, source):
    return describe(detector, source).features.tolist()


def test_a_verdict_with_its_evidence(detector):
    result = detector.scan(read(CASES / "logic_after_512.sol"))
    assert (result.contract, result.verdict) == ("Club", "ponzi")
    assert [(item.role, item.line, item.function) for item in result.evidence] == [
        ("deposit", 91, "join"),
        ("record", 91, "join"),
        ("payout", 94, "join"),
    ]
    assert result.evidence[-1].text == "line[i].transfer(owed[i]);"
    assert result.source_sha256 == hashlib.sha256((CASES / "logic_after_512.sol").read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("postfix_binding", "ponzi"), ("no_pragma_2016", "ponzi"), ("bytes_crlf", "not_ponzi")],
)
def test_the_cases_get_their_verdicts(detector, name, verdict):
    assert detector.scan(read(CASES / f"{name}.sol")).verdict == verdict


def test_quotes_are_cut_by_bytes():
    payout = Detector.load(threshold=0).scan(read(CASES / "bytes_crlf.sol")).evidence[-1]
    assert (payout.line, payout.text) == (6, "to.transfer(msg.value);")


def test_the_highest_contract_decides_unless_one_is_named(detector):
    both = ESCROW + DOUBLER.replace("pragma solidity ^0.4.24;", "")
    assert detector.scan(both).contract == "Doubler"
    assert detector.scan(both, "Escrow").probability == detector.scan(ESCROW).probability
    assert detector.scan(both, "Absent").verdict == "not_assessed"
    assert detector.scan({"a.sol": ESCROW, "b.sol": DOUBLER}).evidence[0].file == "b.sol"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        ("// contract C {}", "only comments"),
        ("\x89PNG\0\0", "binary"),
        ("Dear reader, this contract is fine.", "not Solidity"),
        ("@external\ndef pay():\n    send(msg.sender, self.balance)\n", "not Solidity"),
        ("0x6080604052348015600f57", "not Solidity"),
        ("interface I { function f() external; }", "no deployable"),
        ("contract Owned {} abstract contract Main is Owned {}", "no deployable"),
        ('import "./Queue.sol"; contract Club is Queue {}', "Queue"),
        ('import "./L.sol"; contract C { function f() public payable { Pay.out(msg.value); } }', "Pay"),
        ('import "./L.sol"; contract C { function f() public payable { payOut(msg.value); } }', "payOut"),
        ("contract P { address to; function () payable { to.delegatecall(msg.data); } }", "proxy"),
        ("contract P { address to; function join() payable { to.delegatecall(msg.data); } }", "proxy"),
        (ESCROW.replace("seller.transfer(", "seller.transfer(("), "does not parse"),
        (ESCROW + "contract Main { function f() public { if (", "does not parse"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_never_clean(detector, source, cause):
    result = detector.scan(source)
    assert (result.verdict, result.probability) == ("not_assessed", None)
    assert cause in result.reason


@pytest.mark.parametrize("target", ["address(this)", "to"])
def test_batches_and_upgrades_are_not_proxies(detector, target):
    source = (
        f"contract C {{ function run(address to) public payable {{ {target}.delegatecall(msg.data); }} }}"
    )
    assert detector.scan(source).warnings == []


def test_a_gap_does_not_hide_a_ponzi(detector):
    result = detector.scan(DOUBLER.replace("contract Doubler", "contract Doubler is Missing"))
    assert result.verdict == "ponzi"
    assert "Missing" in result.warnings[0]


def test_a_well_known_base_need_not_be_given(detector):
    assert (
        detector.scan(ESCROW.replace("contract Escrow", "contract Escrow is Ownable")).verdict == "not_ponzi"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.1 ether", "0.1 trx"),
        ("^0.4.24;", '^0.5.8; import "./Other.sol";'),
        ("\n", "  // a note\r\n"),
        ("uint public next;", "uint public next; uint idle; function rest() public { idle++; }"),
    ],
)
def test_units_pragmas_imports_comments_and_idle_code_change_nothing(detector, old, new):
    assert detector.scan(DOUBLER.replace(old, new)).probability == detector.scan(DOUBLER).probability


@pytest.mark.parametrize("path", SOLIDITY_FILES, ids=lambda path: path.name)
def test_a_disguise_changes_nothing_that_the_model_reads(detector, path):
    plain, disguised = describe(detector, read(path)), describe(detector, disguise(read(path)))
    assert plain.features.tolist() == disguised.features.tolist()
    assert plain.embedding.tolist() == disguised.embedding.tolist()


def test_sparse_features_ignore_the_order_of_functions(detector):
    head, release, cancel = ESCROW.rstrip().removesuffix("}").split("function ")
    assert features(detector, f"{head}function {cancel}function {release}}}") == features(detector, ESCROW)


def test_the_score_equals_a_plain_dot_product(detector):
    description = describe(detector, DOUBLER)
    classifier, space = detector.classifier, detector.classifier.space
    sparse = np.isin(space.features, description.features) * space.rarity
    for block in range(4):
        inside = space.features >> np.uint64(62) == block
        sparse[inside] /= np.linalg.norm(sparse[inside])
    score = np.concatenate([(description.embedding - space.mean) * space.scale, sparse]) @ classifier.weights
    assert detector.scan(DOUBLER).probability == pytest.approx(
        1 / (1 + np.exp(-score - classifier.bias)), abs=1e-5
    )


def test_embed(detector):
    both = detector.embed([DOUBLER, ESCROW])
    assert both.shape == (2, 256)
    assert np.array_equal(both[1:], detector.embed([ESCROW]))
    assert not np.allclose(both[0], both[1])


@pytest.mark.parametrize("key", ["inputs_version", "format_version", "kind"])
def test_a_model_made_for_other_inputs_is_refused(key, tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    manifest = json.loads((folder / "casper.json").read_text())
    (folder / "casper.json").write_text(json.dumps(manifest | {key: 99}))
    with pytest.raises(InputError, match=f"{key} 99"):
        Detector.load(folder)


@pytest.mark.parametrize(
    "name", ["casper.json", "encoder.onnx", "classifier.safetensors", "schemes.safetensors", "tokenizer.json"]
)
def test_a_damaged_model_is_refused(name, tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        Detector.load(folder)


def test_shipped_models_are_small_and_hold_no_paths():
    contents = [
        path.read_bytes() for folder in (SHIPPED_MODEL, PRETRAINED_ENCODER) for path in folder.iterdir()
    ]
    assert sum(map(len, contents)) <= 25_000_000
    assert not any(b"site-packages" in content or b"model.py" in content for content in contents)


@needs_data
def test_real_contracts_are_assessed(detector):
    rows = list(read_sources([DATA / "reviewed.parquet"]))[::4]
    results = list(detector.scan_all(rows))
    assert [result.id for result in results] == [row.id for row in rows]
    assert sum(result.probability is not None for result in results) >= 0.98 * len(rows)
