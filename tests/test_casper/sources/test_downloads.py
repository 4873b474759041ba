import json

import pytest
from samples import CASES, read
from scanning import (
    DOUBLER,
    ESCROW,
    HARMLESS_QUEUE,
    QUEUE,
    club,
    etherscan_reply,
    results_of,
    shipped_detector,
    standard_json,
    verdicts_of,
    write,
)

SHAPES = [*sorted((CASES / "source_shapes").iterdir()), CASES / "remapped.json"]
FILES = {"Club.sol": club(), "Queue.sol": QUEUE}
STANDARD = json.loads(standard_json(FILES))


def scan(value):
    return shipped_detector().scan(value if isinstance(value, str) else json.dumps(value))


@pytest.mark.parametrize("path", SHAPES, ids=lambda path: path.name)
def test_every_shape_gives_the_club_with_its_evidence_in_the_queue(path):
    [result] = results_of(path)
    assert (result.id, result.contract, result.verdict) == (str(path), "Club", "ponzi")
    for step in result.evidence:
        lines = result.source.files[step.file].splitlines()
        assert step.text in lines[step.line - 1]
        assert (step.function, "abstract contract Queue {" in lines[: step.line]) == ("join", True)


def test_downloads_in_a_folder_or_a_table_get_one_result_each(write_rows):
    assert verdicts_of(CASES / "source_shapes") == [("Club", "ponzi")] * 6
    rows = [{"id": path.name, "source": read(path)} for path in SHAPES]
    assert verdicts_of(write_rows(rows)) == [("Club", "ponzi")] * 7


@pytest.mark.parametrize(
    "value",
    [
        STANDARD,
        "\ufeff{" + json.dumps(STANDARD, indent=1).replace("\n", "\r\n") + "}\r\n",
        {"_format": "hh-sol-build-info-1", "input": STANDARD, "output": {}},
        STANDARD | {"settings": {"compilationTarget": {"Club.sol": "Club"}}},
        etherscan_reply(standard_json(FILES), "Club")["result"],
        {"contractName": "Club", "abi": [], "bytecode": "0x60", "source": QUEUE + club("")},
        {
            "name": "Club",
            "file_path": "Club.sol",
            "source_code": club(),
            "language": "solidity",
            "additional_sources": [{"file_path": "Queue.sol", "source_code": QUEUE}],
        },
    ],
    ids=["standard", "double braces", "build-info", "metadata", "bare result", "truffle", "blockscout rest"],
)
def test_other_shapes(value):
    result = scan(value)
    assert (result.contract, result.verdict) == ("Club", "ponzi")


def test_the_deployed_contract_is_the_one_named_in_the_file_named():
    assert scan(etherscan_reply(ESCROW + DOUBLER, "Escrow")).verdict == "not_ponzi"
    twins = standard_json(
        {"a/C.sol": DOUBLER.replace("Doubler", "C"), "b/C.sol": ESCROW.replace("Escrow", "C")}
    )
    assert scan(etherscan_reply(twins, "C", ContractFileName="b/C.sol")).verdict == "not_ponzi"
    assert scan(etherscan_reply(twins, "C")).file == "a/C.sol"


def test_remappings_choose_between_files_and_nothing_else_does():
    files = {
        "Club.sol": club('import "@kit/Queue.sol";'),
        "a/Queue.sol": HARMLESS_QUEUE,
        "b/Queue.sol": QUEUE,
    }
    assert scan(standard_json(files, remappings=["@kit/=b/"])).verdict == "ponzi"
    assert scan(standard_json(files, remappings=["@kit/=a/"])).verdict == "not_ponzi"
    assert "several files define" in scan(standard_json(files)).reason


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_solidity/blockscout_unverified.json", "not verified"),
        ("no_solidity/etherscan_unverified.json", "not verified"),
        ("no_solidity/sourcify_404.json", "not verified"),
        ("no_solidity/vyper.json", "Vyper"),
        ("proxy.json", "0x" + "d" * 40),
        ("transactions/replies/rate_limit.json", "rate limit"),
        ("transactions/replies/empty.json", "no contract's source"),
    ],
)
def test_cases_that_cannot_be_read(name, cause):
    [result] = results_of(CASES / name)
    assert (result.verdict, result.probability) == ("not_assessed", None)
    assert cause in result.reason
    assert "; " in result.reason


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (json.dumps(STANDARD)[:-40], "cut off"),
        ({"abi": [], "bytecode": "0x6080"}, "bytecode"),
        (STANDARD | {"language": "Yul"}, "Yul"),
        ({"sources": {"a.sol": {"content": ESCROW}, "b.sol": {"urls": ["b.sol"]}}}, "does not hold"),
        ({"sources": {"a.sol": {"content": 5}}}, "damaged"),
        ({"match": "match", "address": "0x", "chainId": "1"}, "fields=sources"),
        (etherscan_reply(ESCROW, "Escrow", Proxy="1", Implementation=""), "proxy"),
        ([{"SourceCode": ESCROW}, {"SourceCode": DOUBLER}], "2 contracts"),
        ({"format_version": 99, "address": "", "chain": 1, "replies": {}}, "source format 1"),
    ],
    ids=range(9),
)
def test_unusable_json_says_why(value, cause):
    result = scan(value)
    assert (result.verdict, cause in result.reason) == ("not_assessed", True)


def test_a_cut_download_in_a_folder_is_reported_and_other_json_is_not(tmp_path):
    write(tmp_path, {"a.json": json.dumps(STANDARD)[:-40], "abi.json": "[1, 2]", "tsconfig.json": "{/**/}"})
    assert verdicts_of(tmp_path) == [(None, "not_assessed")]


def test_a_saved_source_that_is_cut_or_emptied_is_reported_in_a_folder(tmp_path):
    saved = json.dumps({"format_version": 1, "address": "0x" + "c" * 40, "chain": 1, "replies": {}})
    write(tmp_path, {"a.source.json": saved, "b.source.json": saved[:-2], "c.sol": ESCROW})
    assert verdicts_of(tmp_path) == [(None, "not_assessed"), (None, "not_assessed"), ("Escrow", "not_ponzi")]


def test_dfg_reads_every_file_of_a_download_and_augment_does_not_pick_one(run, tmp_path, caplog):
    files = {"Empty.sol": "pragma solidity ^0.8.0;", "Broken.sol": "contract B { function (", **FILES}
    write(tmp_path, {"a.json": standard_json(files)})
    status, output, _ = run("dfg", tmp_path / "a.json")
    assert (status, "queue" in {node["name"] for node in json.loads(output)["nodes"]}) == (0, True)
    assert "Broken.sol does not parse at line 1" in caplog.text
    status, output, errors = run("augment", tmp_path / "a.json", "--level", "weak")
    assert (status, output, "holds several files" in errors) == (2, "", True)
