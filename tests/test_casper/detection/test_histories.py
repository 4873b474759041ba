import json
import subprocess
import sys
from dataclasses import replace

import jsonschema
import numpy as np
import pytest
from histories import OTHER_CONTRACTS, TARGET, doubling, etherscan_api, ledger, person, txlist, write_reply
from samples import DATA, EXAMPLES, ROOT, needs_data, read
from scanning import DOUBLER, ESCROW, shipped_detector

from casper import Histories, InputError
from casper.detection.fusion import SHIPPED_FUSION, Fusion, Stack
from casper.graph import read_history
from casper.graph.history.saved import Coverage, save_history

QUEUE = ledger(doubling([person(number) for number in range(10)]))
OTHER = OTHER_CONTRACTS[0]


@pytest.fixture
def exports(tmp_path):
    folder = tmp_path / "exports"
    folder.mkdir()
    etherscan_api(QUEUE, folder)
    return folder


def sure_of(exports, log_odds):
    """Histories that all get one score, which no code can withstand."""
    histories = Histories.read(exports)
    model = histories.fusion.history
    model = replace(model, weights=[0.0] * len(model.weights), bias=log_odds)
    return replace(histories, fusion=Fusion(model, Stack(1, 3, 0)))


def fused(histories, source, **changes):
    return histories.add_to(replace(shipped_detector().scan(source), **changes), shipped_detector())


def test_a_scan_shows_the_history_and_moves_the_probability(run, exports):
    status, output, _ = run("scan", EXAMPLES / "escrow.sol", "--transactions", exports, "--format", "jsonl")
    record = json.loads(output)
    jsonschema.validate(record, json.loads(read(ROOT / "docs" / "result.schema.json")))
    history = record["history"]
    assert (status, record["verdict"], history["weighed"]) == (0, "not_ponzi", True)
    assert (history["address"], history["accounts_lost"], history["accounts_gained"]) == (TARGET, 5, 5)
    assert history["share_from_later_deposits"] == 0.9
    assert history["code_probability"] == shipped_detector().scan(ESCROW).probability < record["probability"]
    table = run("scan", EXAMPLES / "escrow.sol", "--transactions", exports)[1]
    assert "5 of 10 accounts lost money, and 90% of the payouts came from later deposits" in table
    assert (
        '"plot": "blob'
        in run("scan", EXAMPLES / "escrow.sol", "--transactions", exports, "--format", "html")[1]
    )


def test_it_needs_no_extra(exports):
    blocked = ["torch", "sklearn", "scipy", "torch_geometric"]
    program = f"import sys, runpy; sys.modules.update(dict.fromkeys({blocked}))\n"
    program += "runpy.run_module('casper', None, '__main__')"
    command = [sys.executable, "-c", program, "scan", EXAMPLES / "doubler.sol", "--transactions", exports]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "the code alone scores" in done.stdout, done.stderr


def test_a_history_of_another_address_is_refused(run, exports, tmp_path):
    (source := tmp_path / f"0x{OTHER[2:].upper()}_Doubler.sol").write_text(DOUBLER)
    status, output, error = run("scan", source, "--transactions", exports, "--format", "jsonl")
    assert (status, output) == (2, "")
    assert f"are of {TARGET}, not of {OTHER}" in error


def test_among_several_results_only_an_address_finds_a_history(run, exports, write_rows):
    rows = [{"id": "a", "source": DOUBLER}, {"id": "b", "address": TARGET, "source": DOUBLER}]
    output = run("scan", write_rows(rows), "--transactions", exports, "--format", "jsonl")[1]
    assert [bool(json.loads(line)["history"]) for line in output.splitlines()] == [False, True]
    assert "history  5 of 10" in run("scan", write_rows(rows), "--transactions", exports)[1]
    status, _, error = run("scan", EXAMPLES, "--transactions", exports)
    assert status == 2 and "which no result names" in error


def test_a_source_without_an_address_cannot_choose_among_histories(exports):
    etherscan_api(QUEUE + ledger(doubling([person(1), person(2)]), OTHER), exports)
    histories, result = Histories.read(exports), shipped_detector().scan(DOUBLER)
    with pytest.raises(InputError, match="does not name its address"):
        histories.add_to(result, shipped_detector())
    assert histories.add_to(result, shipped_detector(), OTHER).history["accounts"] == 2


def test_the_report_never_replaces_an_export(run, exports):
    options = ["--transactions", exports, "--output", exports / "txlist.json"]
    assert "is an input" in run("scan", EXAMPLES / "escrow.sol", *options)[2]


def test_a_verdict_that_the_history_changes_is_explained(exports):
    lenient = replace(shipped_detector(), threshold=1.0)
    expected = shipped_detector().scan(DOUBLER)
    unflagged = replace(lenient.scan(DOUBLER), verdict="not_ponzi", probability=0.4, evidence=[], scheme=None)
    raised = sure_of(exports, 10).add_to(unflagged, lenient)
    assert (raised.verdict, raised.evidence, raised.scheme) == ("ponzi", expected.evidence, expected.scheme)
    assert "its history raises" in raised.reason


def test_only_code_that_was_wholly_read_can_be_cleared(exports):
    innocent = sure_of(exports, -10)
    cleared = fused(innocent, DOUBLER)
    assert (cleared.verdict, cleared.evidence, cleared.scheme) == ("not_ponzi", [], None)
    for source in (
        DOUBLER.replace("contract Doubler", "contract Doubler is Missing"),
        DOUBLER + "contract Other is Missing { function f() public payable {} }",
    ):
        kept = fused(innocent, source)
        assert (kept.verdict, kept.probability) == ("ponzi", kept.history["code_probability"])
        assert "cannot clear" in kept.warnings[-2]


@pytest.mark.parametrize(("log_odds", "verdict"), [(-10, "not_assessed"), (2, "not_assessed"), (3, "ponzi")])
def test_a_history_can_flag_unread_code_and_never_clear_it(exports, log_odds, verdict):
    result = fused(sure_of(exports, log_odds), "0x6080604052")
    assert (result.verdict, result.flagged) == (verdict, verdict == "ponzi")
    assert result.history["probability"] == pytest.approx(1 / (1 + np.exp(-log_odds)), abs=1e-6)


def test_the_shipped_fusion_never_overturns_a_confident_verdict():
    stack, extremes = Fusion.load().stack, np.array([0.0, 1.0])
    assert (stack.probabilities(np.array(0.9), extremes) > max(0.6, shipped_detector().threshold)).all()
    assert (stack.probabilities(np.array(0.1), extremes) < min(0.4, shipped_detector().threshold)).all()
    assert np.diff(stack.probabilities(np.array(0.5), extremes)) > 0.3


def test_either_side_may_be_missing():
    found = Stack(2, 1, np.log(3)).probabilities(np.array([0.3, np.nan, 0.75]), np.array([np.nan, 0.8, 0.25]))
    assert found == pytest.approx([0.3, 0.8, 0.9])


def _cut_off(exports):
    (exports / "contracts.csv").write_text(f"address,history\n{TARGET},cut off\n")


def _without_payouts(exports):
    (exports / "txlistinternal.json").unlink()


def _without_some_deposits(exports):
    write_reply(exports / "txlist.json", txlist(QUEUE)[2:])


@pytest.mark.parametrize("damage", [_cut_off, _without_payouts, _without_some_deposits])
def test_an_incomplete_history_is_shown_and_not_weighed(exports, damage):
    damage(exports)
    result = fused(sure_of(exports, 10), ESCROW)
    assert (result.probability, result.history["weighed"]) == (result.history["code_probability"], False)
    assert result.history["warnings"][0] in result.warnings[0]


def test_a_scheme_that_few_have_joined_is_not_cleared(exports):
    etherscan_api(ledger(doubling([person(number) for number in range(4)])), exports)
    result = fused(sure_of(exports, -10), DOUBLER)
    assert result.verdict == "ponzi" and "fewer than 5 accounts paid in" in result.warnings[0]


def test_another_task_or_chain_is_not_weighed(exports):
    histories, result = sure_of(exports, 10), shipped_detector().scan(ESCROW)
    assert fused(histories, ESCROW, chain="1").flagged
    assert not fused(histories, ESCROW, chain="bsc").flagged
    assert not histories.add_to(result, replace(shipped_detector(), task="honeypot")).flagged


def test_a_history_from_another_chain_is_refused(exports, tmp_path):
    save_history(tmp_path / "saved.parquet", Coverage(TARGET, 56, "etherscan"), read_history(exports).table)
    with pytest.raises(InputError, match="from bsc and the source is from ethereum"):
        fused(Histories.read(tmp_path / "saved.parquet"), ESCROW, chain="ethereum")


def test_a_fusion_of_another_format_is_refused(tmp_path):
    Fusion.load().save(path := tmp_path / "fusion.json")
    assert Fusion.load(path) == Fusion.load()
    path.write_text(json.dumps(json.loads(SHIPPED_FUSION.read_text()) | {"format_version": 2}))
    with pytest.raises(InputError, match="other features"):
        Fusion.load(path)


@needs_data
def test_a_real_export_points_to_a_ponzi():
    history = fused(Histories.read(*(DATA / "history").glob("governmental_*")), DOUBLER).history
    assert history["accounts_lost"] > history["accounts_gained"] and history["probability"] > 0.5
