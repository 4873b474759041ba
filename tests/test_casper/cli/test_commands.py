import json
import re
import subprocess
import sys

import pytest
from samples import CASES, EXAMPLES, ROOT, read

from solidity_aug import augment

DOUBLER, ESCROW = EXAMPLES / "doubler.sol", EXAMPLES / "escrow.sol"


@pytest.fixture
def scan(run):
    def scan(*arguments):
        status, output, _ = run("scan", *arguments, "--format", "jsonl")
        return status, [json.loads(line) for line in output.splitlines()]

    return scan


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def without_training_packages(*arguments):
    blocked = ["torch", "transformers", "datasets", "accelerate", "sklearn", "scipy", "onnx", "pandas"]
    code = f"import sys, runpy; sys.modules.update(dict.fromkeys({blocked}))\n"
    code += "runpy.run_module('casper', None, '__main__')"
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT
    )


def test_the_readme_shows_the_real_scan_and_it_needs_no_torch():
    finished = without_training_packages("scan", "examples/")
    assert (finished.returncode, finished.stderr) == (1, "")
    assert finished.stdout in read(ROOT / "README.md")
    assert re.findall(r"^(\w+) +[\d.]+ +(\w+)", finished.stdout, re.MULTILINE) == [
        ("not_ponzi", "Crowdfund"),
        ("ponzi", "DailyYield"),
        ("ponzi", "Doubler"),
        ("not_ponzi", "Escrow"),
    ]


def test_training_without_its_extra_says_how_to_get_it(table, tmp_path):
    finished = without_training_packages("train", table, "--output", tmp_path)
    assert (finished.returncode, finished.stderr.count("\n")) == (2, 1)
    assert "pip install '.[train]'" in finished.stderr


def test_unreadable_files_do_not_stop_the_others(scan, tmp_path):
    write(
        tmp_path,
        {"a.sol": "", "b.sol": bytes(range(256)), "c.sol": "import os\nprint(1)", "d.SOL": read(ESCROW)},
    )
    (tmp_path / "e.sol").symlink_to("nowhere")
    status, results = scan(tmp_path)
    assert [result["verdict"] for result in results] == [*["not_assessed"] * 3, "not_ponzi", "not_assessed"]
    assert status == 2
    assert scan(tmp_path, DOUBLER)[0] == 1
    assert scan(ESCROW)[0] == 0


def test_a_folder_is_a_project(scan, tmp_path):
    base = read(DOUBLER).replace("contract Doubler", "abstract contract Queue")
    main = 'import "./I.sol"; import "pkg/Queue.sol"; contract Club is Queue {}'
    write(tmp_path, {"src/Club.sol": main, "src/I.sol": "interface I {}", "node_modules/pkg/Queue.sol": base})
    [result] = scan(tmp_path)[1]
    assert (result["contract"], result["verdict"]) == ("Club", "ponzi")
    assert result["evidence"][0]["file"].endswith("node_modules/pkg/Queue.sol")


def test_a_file_brings_its_relative_imports(scan, tmp_path):
    write(tmp_path, {"Club.sol": 'import "./q/Q.sol"; contract Club is Doubler {}', "q/Q.sol": read(DOUBLER)})
    [result] = scan(tmp_path / "Club.sol")[1]
    assert (result["contract"], result["verdict"]) == ("Club", "ponzi")


def test_a_folder_with_nothing_deployable_is_not_clean(scan, tmp_path):
    write(tmp_path, {"I.sol": "interface I {}"})
    status, results = scan(tmp_path)
    assert (status, [result["verdict"] for result in results]) == (2, ["not_assessed"])


def test_rows_keep_their_order_and_ids(scan, write_rows):
    rows = [
        {"id": "z", "source": read(DOUBLER), "chain": "tron"},
        {"id": "a", "source": None},
        {"id": "z", "source": read(ESCROW)},
    ]
    found = [(result["id"], result["verdict"], result["chain"]) for result in scan(write_rows(rows))[1]]
    assert found == [("z", "ponzi", "tron"), ("a", "not_assessed", None), ("z", "not_ponzi", None)]


def test_threshold(scan):
    status, [result] = scan(ESCROW, "--threshold", 0)
    assert (status, result["verdict"], result["threshold"]) == (1, "ponzi", 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scan", DOUBLER, "absent.sol"], "absent.sol does not exist"),
        (["scan", DOUBLER, "rows.csv"], "no `source` column"),
        (["scan", "."], "no .sol files"),
        (["scan", DOUBLER, "--threshold", "nan"], "threshold"),
        (["scan", DOUBLER, "--model", "."], "not a CASPER detector"),
        (["scan", DOUBLER, "--output", "no/report"], "cannot be written"),
        (["dfg", "absent.sol"], "absent.sol"),
        (["augment", "rows.csv", "--level", "weak"], "not Solidity"),
        (["pretrain", DOUBLER, "--output", "run", "--batch-size", 1], "batch_size"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"rows.csv": "id,code\n1,x\n"})
    status, output, errors = run(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_output_is_whole_and_never_an_input(run, tmp_path):
    write(tmp_path, {"rows.csv": 'id,source\na,contract A {}\nb,"cut', "report": "earlier"})
    assert run("scan", tmp_path / "rows.csv", "--output", tmp_path / "rows.csv")[0] == 2
    assert run("scan", tmp_path / "rows.csv", "--output", tmp_path / "report")[0] == 2
    assert {path.name: path.read_text()[:7] for path in tmp_path.iterdir()} == {
        "rows.csv": "id,sour",
        "report": "earlier",
    }
    assert run("scan", ESCROW, "--output", tmp_path / "report")[:2] == (0, "")
    assert "Escrow" in (tmp_path / "report").read_text()


def test_ids_cannot_drive_the_terminal(run, write_rows):
    output = run("scan", write_rows([{"id": "\x1b[2J\nponzi", "source": read(ESCROW)}]))[1]
    assert "\\x1b[2J\\nponzi" in output
    assert "\x1b" not in output


def test_dfg(run):
    graph = json.loads(run("dfg", DOUBLER, "--format", "json")[1])
    names = {node["id"]: (node["name"], node["line"]) for node in graph["nodes"]}
    assert (("owed", 20), ("transfer", 20)) in {
        (names[edge["source"]], names[edge["target"]]) for edge in graph["edges"]
    }
    [flow] = graph["value_flow"]
    assert [payment["receivers"] for payment in flow["payments"]] == [["owner"], ["earlier_caller"]]
    assert run("dfg", DOUBLER, "--format", "dot", "--only", "data")[1].count("->") == len(graph["edges"])
    value = run("dfg", DOUBLER, "--format", "dot", "--only", "value")[1]
    assert ("Value flow of Doubler" in value, "Data flow" in value) == (True, False)


def test_augment_keeps_line_ends(run):
    path = CASES / "bytes_crlf.sol"
    assert run("augment", path, "--level", "weak", "--seed", 4)[:2] == (0, augment(read(path), "weak", 4))
