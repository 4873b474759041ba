import csv
import io
import json
import re
from dataclasses import replace
from urllib.parse import unquote

import jsonschema
import pytest
from samples import CASES, EXAMPLES, ROOT, read
from scanning import DOUBLER, ESCROW, QUEUE, club, results_of, standard_json, write

from casper.reports.records import CSV_COLUMNS, write_csv, write_jsonl
from casper.reports.table import write_table

SCHEMA = json.loads(read(ROOT / "docs" / "result.schema.json"))
SARIF_SCHEMA = ROOT / "tests/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
COPY = DOUBLER.replace("Doubler", "Tripler").replace("* 2", "* 3")
HOSTILE_ID = '=HYPERLINK("x");\x1b[2J\n[a](b){0}\udcff'
ROWS = [
    {"id": "clean", "source": ESCROW},
    {"id": HOSTILE_ID, "source": "def f(): pass"},
    {"id": "first", "source": DOUBLER},
    {"id": "second", "source": COPY},
]


@pytest.fixture
def report(run, write_rows):
    return lambda format_, *options, rows=ROWS: run("scan", write_rows(rows), "--format", format_, *options)[
        :2
    ]


def test_the_table_is_worst_first_with_copies_together(report):
    status, text = report("table")
    assert (status, re.findall(r"^(\w+) ", text, re.MULTILINE)[1:-1]) == (
        1,
        ["ponzi", "not_assessed", "not_ponzi"],
    )
    assert re.search(r"payout   (first|second):20  queue\[next\].account.transfer", text)
    assert re.search(r"copy     (first \(Doubler\)|second \(Tripler\))", text)
    assert text.endswith("4 results: 2 ponzi (1 distinct), 1 not_assessed, 1 not_ponzi\n")
    assert "\x1b" not in text


def test_colour_is_for_a_terminal_that_wants_it(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    for no_color in ("", "1"):
        monkeypatch.setenv("NO_COLOR", no_color)
        write_table(results_of(EXAMPLES / "doubler.sol") * 13, terminal := Terminal())
        assert ("\x1b[1;31mponzi" in terminal.getvalue()) == (not no_color)
        assert "and 2 more" in terminal.getvalue()


def test_json_jsonl_and_csv_hold_the_same_records_in_order(report):
    records = [json.loads(line) for line in report("jsonl")[1].splitlines()]
    assert [record["id"] for record in records] == [row["id"] for row in ROWS]
    for record in records:
        jsonschema.validate(record, SCHEMA)
    assert set(CSV_COLUMNS) == set(SCHEMA["properties"]) == set(records[0])

    whole = json.loads(report("json")[1])
    assert (whole["results"], whole["copies"]) == (records, {records[2]["fingerprint"]: [2, 3]})
    assert whole["summary"]["verdicts"] == {"ponzi": 2, "not_assessed": 1, "not_ponzi": 1}

    rows = list(csv.DictReader(io.StringIO(report("csv")[1])))
    assert [row["verdict"] for row in rows] == [record["verdict"] for record in records]
    assert json.loads(rows[2]["evidence"]) == records[2]["evidence"]
    assert (float(rows[2]["probability"]), rows[1]["probability"]) == (records[2]["probability"], "")
    assert rows[1]["id"] == "'" + r'=HYPERLINK("x");\x1b[2J\n[a](b){0}\udcff'


def test_every_field_is_in_the_manual():
    manual = read(ROOT / "docs" / "scanning.md")
    assert [name for name in CSV_COLUMNS if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("writer", [write_jsonl, write_csv])
def test_a_record_is_written_before_the_next_is_asked_for(writer):
    def results():
        for count in range(3):
            assert stream.getvalue().count("Escrow") == count
            yield result

    stream, [result] = io.StringIO(), results_of(EXAMPLES / "escrow.sol")
    writer(results(), stream)
    assert stream.getvalue().count("Escrow") == 3


@pytest.mark.parametrize("format_", ["json", "jsonl", "csv", "sarif"])
def test_a_baseline_takes_what_it_has_shown_out_of_the_exit_status(format_, report, tmp_path):
    def again(rows):
        status, text = report("jsonl", "--baseline", tmp_path / "earlier", rows=rows)
        return status, [json.loads(line)["in_baseline"] for line in text.splitlines()]

    report(format_, "--output", tmp_path / "earlier", rows=ROWS[:3])
    assert again(ROWS[1:]) == (0, [True, True, True])
    other_scheme = {"id": "first", "source": read(EXAMPLES / "daily_yield.sol")}
    assert again([ROWS[2], other_scheme]) == (1, [True, False])
    assert again([{"id": HOSTILE_ID, "source": "def g(): pass"}]) == (2, [False])
    assert "(in the baseline)" in report("table", "--baseline", tmp_path / "earlier")[1]


def test_a_contract_that_was_clean_in_the_baseline_is_new_once_flagged(report, tmp_path):
    report("json", "--output", tmp_path / "earlier", rows=ROWS[:1])
    assert report("json", "--baseline", tmp_path / "earlier", "--threshold", 0, rows=ROWS[:1])[0] == 1


def test_a_baseline_that_a_spreadsheet_saved_again(report, tmp_path):
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([["Last week"], [], *csv.reader(io.StringIO(report("csv")[1]))])
    write(tmp_path, {"earlier.csv": "\ufeff" + text.getvalue()})
    assert report("table", "--baseline", tmp_path / "earlier.csv")[0] == 0


@pytest.mark.parametrize(
    "text", ["", "VERDICT ID", '{"verdict": "ponzi", "format_version": 99}', '{"results": [']
)
def test_an_unusable_baseline_is_refused(text, run, tmp_path):
    write(tmp_path, {"earlier": text})
    status, output, errors = run("scan", EXAMPLES, "--baseline", tmp_path / "earlier")
    assert (status, output, "report in format 1" in errors) == (2, "", True)


@pytest.fixture
def sarif(run, write_rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    download = standard_json({"/etc/Club.sol": club('import "../../Queue.sol";'), "/Queue.sol": QUEUE})
    write(tmp_path, {"my src/Club.sol": club(), "my src/Queue.sol": QUEUE, "download.json": download})
    run("scan", "download.json", "--output", "earlier.sarif")
    inputs = [tmp_path / "my src", "download.json", write_rows(ROWS), EXAMPLES, CASES / "proxy.json"]
    return json.loads(run("scan", *inputs, "--format", "sarif", "--baseline", "earlier.sarif")[1])


@pytest.mark.skipif(not SARIF_SCHEMA.exists(), reason="no SARIF schema; run: npm install --prefix tests")
def test_sarif_passes_its_schema(sarif):
    validator = jsonschema.Draft7Validator(json.loads(read(SARIF_SCHEMA)))
    validator.validate(sarif)
    del sarif["runs"][0]["results"][0]["message"]
    assert not validator.is_valid(sarif)


def test_sarif_leads_from_the_deposit_to_the_payout(sarif, tmp_path):
    [run] = sarif["runs"]
    on_disk, downloaded, unread, *others = run["results"]
    assert on_disk["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "my%20src/Club.sol"}
    for finding in (on_disk, downloaded):
        steps = finding["codeFlows"][0]["threadFlows"][0]["locations"]
        assert [step["kinds"] for step in steps] == [["deposit"], ["record"], ["payout"]]
        for place in (step["location"]["physicalLocation"] for step in steps):
            file, region = place["artifactLocation"], place["region"]
            is_embedded = finding is downloaded
            text = (
                run["artifacts"][file["index"]]["contents"]["text"]
                if is_embedded
                else read(tmp_path / unquote(file["uri"]))
            )
            assert region["snippet"]["text"] in text.splitlines()[region["startLine"] - 1]
    assert run["columnKind"] == "unicodeCodePoints"
    assert run["artifacts"][0]["location"] == {"uri": "download.json/etc/Club.sol"}
    assert (downloaded["baselineState"], unread["baselineState"], unread["level"]) == (
        "unchanged",
        "new",
        "warning",
    )
    assert r"\[a\](b){{0}}" in unread["message"]["text"]
    assert {finding["ruleId"] for finding in others} == {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }


def test_text_for_reports_is_no_part_of_a_result():
    [result] = results_of(EXAMPLES / "escrow.sol")
    assert result == replace(result, source=None)
    assert "contract Escrow" not in repr(result) + json.dumps(result.to_dict())
