import io
import json
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import CASES, EXAMPLES, ROOT, read
from scanning import write, zipped
from tqdm import tqdm

from solidity_aug import augment

DOUBLER, ESCROW = EXAMPLES / "doubler.sol", EXAMPLES / "escrow.sol"


@pytest.fixture
def scan(run):
    def scan(*arguments):
        status, output, _ = run("scan", *arguments, "--format", "jsonl")
        return status, [json.loads(line) for line in output.splitlines()]

    return scan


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
    assert sorted(re.findall(r"^(\w+) +[\d.]+ +(\w+)", finished.stdout, re.MULTILINE)) == [
        ("not_ponzi", "Crowdfund"),
        ("not_ponzi", "Escrow"),
        ("ponzi", "DailyYield"),
        ("ponzi", "Doubler"),
    ]
    assert finished.stdout in read(ROOT / "README.md")


def test_a_scan_of_one_file_imports_nothing_that_it_does_not_need():
    code = (
        f"import sys; from casper.cli.main import main; main(['scan', {str(DOUBLER)!r}]); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT
    ).stdout.split()
    assert "onnxruntime" in loaded
    assert not {"torch", "pyarrow", "matplotlib", "urllib.request", "platformdirs"}.intersection(loaded)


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
        (["scan", "absent.sol"], "absent.sol does not exist"),
        (["scan", "rows.csv"], "no `source` column"),
        (["scan", DOUBLER, "--chain", "moon"], "not a known chain"),
        (["scan", DOUBLER, "--baseline", "absent.json"], "absent.json cannot be read"),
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


def test_a_bad_input_does_not_stop_the_others(scan, tmp_path):
    write(
        tmp_path, {"cut.csv": 'id,source\na,contract A {}\nb,"cut', "other.csv": "x,y", "a.tgz": b"\x1f\x8b"}
    )
    status, results = scan(
        *(tmp_path / name for name in ("absent", "cut.csv", "other.csv", "a.tgz")), DOUBLER
    )
    absent, first_row, *unread, last = results
    causes = ["does not exist", "rest of the input", "no `source` column", "unpack it"]
    assert all(cause in result["reason"] for cause, result in zip(causes, [absent, *unread], strict=True))
    assert (first_row["verdict"], last["verdict"]) == ("not_ponzi", "ponzi")
    assert status == 1


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "id_"),
    [
        (DOUBLER.read_bytes(), "stdin"),
        ((CASES / "source_shapes/sourcify.json").read_bytes(), "stdin"),
        (zipped({"src/a.sol": read(DOUBLER)}), "stdin/src/a.sol"),
        (f'Title\nID;Source\na;"{read(DOUBLER)}"'.encode(), "a"),
        (json.dumps({"id": "a", "source": read(DOUBLER)}).encode(), "a"),
        (json.dumps([{"id": "a", "source": read(DOUBLER)}], indent=1).encode(), "a"),
        (as_parquet([{"id": "a", "source": read(DOUBLER)}]), "a"),
    ],
    ids=["solidity", "download", "zip", "csv", "jsonl", "json", "parquet"],
)
def test_standard_input_is_known_by_its_content(data, id_, scan, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert [(result["id"], result["verdict"]) for result in scan("-")[1]] == [(id_, "ponzi")]


def test_output_never_replaces_an_input(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"rows.csv": "id,source\na,contract A {}", "in/a.sol": read(ESCROW), "in/remappings.txt": "a=b"}
    write(tmp_path, files | {"saved/a.json": read(CASES / "proxy.json")})
    (tmp_path / "link").symlink_to("rows.csv")
    for _ in range(2):  # an earlier report in the folder is no input
        assert run("scan", "saved", "--output", "saved/report.json")[:2] == (2, "")
        assert len(json.loads(read(tmp_path / "saved/report.json"))["results"]) == 1
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for output in (*files, "link", "saved/a.json", "saved/report.json"):
        errors = run(
            "scan", "rows.csv", "in", "saved", "--baseline", "saved/report.json", "--output", output
        )[2]
        assert "choose another --output" in errors
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_long_scan_shows_progress_on_a_terminal(run, monkeypatch):
    init = tqdm.__init__
    monkeypatch.setattr(tqdm, "__init__", lambda *given, **named: init(*given, **named | {"delay": 0}))
    assert "Scanning" not in run("scan", EXAMPLES)[2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert re.search(r"Scanning.* 0/4", run("scan", EXAMPLES)[2])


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
