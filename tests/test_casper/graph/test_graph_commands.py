import csv
import io
import json
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from histories import CONTRACTS, ETHER, PEOPLE, TARGET, TRANSACTION_CASES, etherscan_api, random_history
from listing import BEFORE, class_totals, features_of, listed_paths, messages
from samples import CASES, DATA, ROOT, needs_data

from casper.graph import FEATURE_NAMES, build_graph, read_history
from casper.graph.adapters import HFAug, MFAug, TMFAug
from casper.graph.money import participants
from casper.graph.plot import plot_history

CALLS = random_history(0)
TRACES = TRANSACTION_CASES / "traces.csv"
GOVERNMENTAL = "0xf45717552f12ef7cb65e95476f217ea008167ae3"


@pytest.fixture
def folder(tmp_path):
    etherscan_api(CALLS, tmp_path)
    return tmp_path


@pytest.fixture
def records(run):
    def records(*arguments):
        status, output, errors = run("graph", *arguments, "--format", "jsonl")
        assert status == 0, errors
        return [json.loads(line) for line in output.splitlines()]

    return records


def test_paths(folder, records):
    assert records("paths", folder, "--address", TARGET.upper()) == [
        {
            "address": TARGET,
            **class_totals(listed_paths(CALLS, TARGET, BEFORE["position"])),
            "in_wei": sum(call.moved for call in CALLS if call.receiver == TARGET),
            "out_wei": sum(call.moved for call in CALLS if call.sender == TARGET),
            "order": "position",
            "incomplete": False,
            "warnings": [],
        }
    ]


def test_the_default_targets(folder, records):
    assert [record["address"] for record in records("paths", TRACES)] == [TARGET]
    assert [record["address"] for record in records("paths", folder)] == CONTRACTS
    (folder / "contracts.csv").write_text(f"address,history\n{CONTRACTS[1]},capped\n{TARGET},complete\n")
    listed = [(record["address"], record["incomplete"]) for record in records("paths", folder)]
    assert listed == [(CONTRACTS[1], True), (TARGET, False)]


def test_a_capped_history_is_whole_up_to_its_cap(folder, records):
    (folder / "contracts.csv").write_text(f"address,history,complete_until\n{TARGET},capped,1700352000.0\n")
    assert "--as-of 2023-11-19T00:00:00" in records("paths", folder)[0]["warnings"][0]
    assert not records("paths", folder, "--as-of", "2023-11-19T00:00:00")[0]["incomplete"]
    assert records("paths", folder, "--as-of", "2023-11-19T00:00:01")[0]["incomplete"]


def test_a_date_as_cut_off_covers_its_whole_day(folder, records):
    (record,) = records("features", folder, "--address", TARGET, "--as-of", "2023-11-18")
    early = [call for call in CALLS if call.timestamp < 1700352000]
    assert 0 < len(early) < len(CALLS)
    assert [record[name] for name in FEATURE_NAMES] == pytest.approx(features_of(early, TARGET))
    assert "nothing had happened" in records("paths", folder, "--as-of", "2023")[0]["warnings"][0]


def test_without_timestamps_the_lifetime_is_missing(records):
    (record,) = records("features", TRACES)
    assert (record["in_total"], record["out_total"], record["lifetime_days"]) == (20, 3, None)
    (record,) = records("features", TRACES, "--augment", "tmfaug")
    assert (record["p1_lifetime_days"], record["log_p11"]) == (None, np.log(2))


@pytest.mark.parametrize(("method", "adapter"), [("tmfaug", TMFAug), ("mfaug", MFAug), ("hfaug", HFAug)])
def test_the_command_and_the_adapter_agree(method, adapter, folder, records):
    fitted = adapter(build_graph(read_history(folder))).fit()
    rows = [
        [r[name] for name in fitted.get_feature_names_out()]
        for r in records("features", folder, "--augment", method)
    ]
    assert rows == fitted.transform(CONTRACTS).tolist()


def test_every_output_format_has_the_exact_wei(run):
    outputs = {name: run("graph", "paths", TRACES, "--format", name)[1] for name in ("table", "json", "csv")}
    assert "20,000,000,000,000,000,000" in outputs["table"]
    assert json.loads(outputs["json"])[0]["in_wei"] == 20 * ETHER
    assert next(csv.DictReader(io.StringIO(outputs["csv"])))["in_wei"] == str(20 * ETHER)


def test_the_plot_shows_each_account_in_order_of_joining(folder):
    gains = {}
    for call in messages(CALLS):
        if call.wei and (call.sender == TARGET) != (call.receiver == TARGET):
            other, gain = (call.receiver, call.wei) if call.sender == TARGET else (call.sender, -call.wei)
            gains[other] = gains.get(other, 0) + gain
    graph = build_graph(read_history(folder))
    assert [(account.address, account.gain_wei) for account in participants(graph, TARGET)] == list(
        gains.items()
    )

    over_time, by_account = plot_history(graph, TARGET).axes
    bars = sorted(tuple(tip) for lines in by_account.collections for _, tip in lines.get_segments())
    assert bars == [(number, gain / ETHER) for number, gain in enumerate(gains.values(), 1)]
    received = sum(call.moved for call in CALLS if call.receiver == TARGET) / ETHER
    assert over_time.lines[0].get_ydata()[-1] == pytest.approx(received)


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_plot_files(suffix, start, run, tmp_path):
    assert run("graph", "plot", TRACES, "--output", tmp_path / f"plot.{suffix}")[0] == 0
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["paths", "--address", "0x" + "9" * 40], "in none of the transactions"),
        (["paths", "--address", PEOPLE[0]], "not a contract"),
        (["paths", "--address", "0xcc"], "not an address"),
        (["paths", "--order", "block"], "must be one of"),
        (["paths", "missing.csv"], "does not exist"),
        (["features", "--keep", "0.2"], "--keep goes with --augment tmfaug or mfaug"),
        (["plot"], "choose it with --address"),
        (["plot", "--output", "plot.txt"], "ending in .png"),
    ],
)
def test_misuse_is_named(arguments, cause, folder, run):
    status, output, errors = run("graph", *arguments, folder)
    assert (status, output) == (2, "")
    assert cause in errors


def test_the_output_never_replaces_a_file_of_an_input_folder(folder, run):
    before = (folder / "txlist.json").read_bytes()
    assert run("graph", "paths", folder, "--output", folder / "txlist.json")[0] == 2
    assert (folder / "txlist.json").read_bytes() == before


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())


def test_imports_stay_light():
    heavy = {"torch", "sklearn", "scipy", "matplotlib"}
    assert not modules_after("import casper.cli.main") & {*heavy, "casper.graph", "pyarrow", "urllib.request"}
    used = modules_after("import casper.graph.records, casper.graph.history.fetching")
    assert not used & {*heavy, "casper.detection"}


@needs_data
def test_governmental_is_the_same_in_its_exports_and_in_the_table(records):
    exports = sorted((DATA / "history").glob("governmental_*.csv"))
    (record,) = records("paths", *exports, "--order", "timestamp")
    assert record["in_wei"] == record["out_wei"] > 2900 * ETHER  # it was emptied
    every = {row["address"]: row for row in records("paths", DATA / "history", "--order", "timestamp")}
    assert every[GOVERNMENTAL] == record
    assert (len(every), sum(row["incomplete"] for row in every.values())) == (298, 5)
    assert round(sum(row["p11"] + row["p12"] for row in every.values()), -6) == 217_000_000
    assert all(row["in_wei"] >= row["out_wei"] for row in every.values())


@needs_data
def test_features_agree_with_the_authors_where_the_transfers_are_the_same(records):
    theirs = {row["address"]: row for row in pq.read_table(DATA / "graph" / "nodes.parquet").to_pylist()}
    pairs = [(row, theirs.get(row["address"], {})) for row in records("features", DATA / "history")]
    pairs = [
        (a, b)
        for a, b in pairs
        if b.get("clean") and (a["in_count"], a["out_count"]) == (b["N_inv"], b["N_return"])
    ]
    assert len(pairs) > 150
    names = {
        "in_total": "V_inv",
        "out_max": "V_maxreturn",
        "in_gini": "V_Gini_inv",
        "out_gini": "V_Gini_return",
    }
    for ours, published in pairs:
        assert [ours[name] for name in names] == pytest.approx(
            [published[n] for n in names.values()], abs=1e-4
        )


@needs_data
def test_mfaug_on_the_papers_graph(records):
    rows = records("features", DATA / "graph", "--augment", "mfaug")
    paths = sum(np.expm1(row["log_p11"]) + np.expm1(row["log_p12"]) for row in rows)
    assert (len(rows), round(paths, -7)) == (382, 7_070_000_000)


def test_an_export_with_only_its_header_says_so(run, tmp_path):
    header = (CASES / "transactions" / "web_csv" / "internal.csv").read_text().splitlines()[0]
    (tmp_path / "empty.csv").write_text(header + "\n")
    status, _, errors = run("graph", "paths", tmp_path / "empty.csv")
    assert (status, "hold no transactions" in errors) == (2, True)
