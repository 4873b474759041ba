import json

import pyarrow.parquet as pq
import pytest
from histories import (
    CONTRACTS,
    ETHER,
    TARGET,
    blockscout_api,
    blockscout_internal,
    etherscan_api,
    random_history,
    txlist,
    txlistinternal,
)
from local_explorer import KEY, case_reply, serving, stop_the_clock

from casper.graph import read_history
from casper.graph.history import fetching
from casper.sources import explorer

CALLS = random_history(0)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return stop_the_clock(monkeypatch)


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as server:
        server.listings = {"txlist": txlist(CALLS), "txlistinternal": txlistinternal(CALLS)}
        yield server


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "out" / f"{TARGET}.transactions.parquet"


@pytest.fixture
def fetch(run, server, saved, caplog):
    def fetch(*options):
        caplog.clear()
        status, output, errors = run("fetch", TARGET, *options, "--transactions", "--output", saved.parent)
        said = output + errors + caplog.text
        assert "Secret" not in said
        assert not any(b"Secret" in path.read_bytes() for path in saved.parent.glob("*"))
        return status, said

    return fetch


@pytest.fixture
def whole(tmp_path):
    etherscan_api(CALLS, tmp_path)
    return read_history(tmp_path).table


def failing_after(server, count, reply):
    return lambda query: reply if len(server.queries) > count else None


@pytest.mark.parametrize("page_cap", [1, 2, 7, 1000])
def test_short_pages_give_the_whole_history(page_cap, server, fetch, saved, whole, clock):
    server.page_cap = page_cap
    assert fetch("--chain", "base") == (0, f"{saved}\n")
    history = read_history(saved)
    assert (history.table, history.contracts) == (whole, {TARGET: None})
    assert {(query["chainid"], query["apikey"]) for query in server.queries} == {("8453", KEY)}
    assert clock.now == pytest.approx((len(server.queries) - 1) / 3)


def test_a_page_that_ends_inside_a_block(server, fetch, saved):
    names = ["call1_from_block_0", "call2_from_block_11", "call3_from_block_11_page2"]
    first, second, third = (case_reply(f"page_splits_block/{name}.json")["result"] for name in names)
    server.listings, server.page_cap = {"txlist": [], "txlistinternal": [first[0], *second, *third]}, 2
    assert fetch()[0] == 0
    assert read_history(saved).table["value_wei"].to_pylist() == [str(ETHER)] * 4


def test_blockscout_at_another_url_with_no_key(server, fetch, saved, tmp_path, monkeypatch):
    monkeypatch.delenv("BLOCKSCOUT_API_KEY")
    server.listings["txlistinternal"], server.page_cap = blockscout_internal(CALLS), 9
    assert fetch("--explorer", "blockscout", "--url", server.url)[0] == 0
    blockscout_api(CALLS, tmp_path)
    assert read_history(saved).table == read_history(tmp_path).table
    assert all(query["chain_id"] == "1" and "apikey" not in query for query in server.queries)


def test_no_transactions_is_a_success(server, fetch, saved, run):
    server.listings = {"txlist": [], "txlistinternal": []}
    assert fetch()[0] == 0
    record = json.loads(run("graph", "paths", saved, "--format", "jsonl")[1])
    assert (record["address"], record["in_wei"], record["incomplete"]) == (TARGET, 0, False)


@pytest.mark.parametrize("reply", [case_reply("replies/rate_limit.json"), (503, {}), b"<html>"])
def test_a_busy_explorer_is_retried_a_few_times(reply, server, fetch, saved, whole):
    server.fault = lambda query: reply
    assert fetch()[0] == 2
    assert len(server.queries) == explorer.ATTEMPTS
    assert not saved.exists()
    server.fault = lambda query: reply if len(server.queries) % 3 else None
    assert fetch()[0] == 0
    assert read_history(saved).table == whole


def test_retry_after_is_honoured(server, fetch, clock):
    server.fault = lambda query: (429, {"Retry-After": "90"}) if len(server.queries) == 1 else None
    assert fetch()[0] == 0
    assert clock.now > 90


@pytest.mark.parametrize("requests", [3, 25])
def test_a_stopped_fetch_is_marked_and_resumes(requests, server, fetch, saved, whole, run):
    server.page_cap = 5
    server.fault = failing_after(server, requests, {"status": "0", "message": "NOTOK", "result": f"no {KEY}"})
    status, said = fetch()
    assert (status, "is incomplete" in said) == (2, True)
    record = json.loads(run("graph", "paths", saved, "--format", "jsonl")[1])
    assert (record["incomplete"], "no [key]" in record["warnings"][0]) == (True, True)

    server.fault, server.queries = lambda query: None, []
    assert fetch()[0] == 0
    assert int(server.queries[0]["startblock"]) > 0
    history = read_history(saved)
    assert (history.table, history.contracts) == (whole, {TARGET: None})


@pytest.mark.parametrize("seconds_between_saves", [-1, 30])
def test_an_interrupt_keeps_what_arrived(seconds_between_saves, server, saved, monkeypatch):
    def interrupt(rows):
        on_disk.append(saved.exists())
        if len(on_disk) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(fetching, "_SECONDS_BETWEEN_SAVES", seconds_between_saves)
    saved.parent.mkdir()
    on_disk = []
    with pytest.raises(KeyboardInterrupt):
        fetching.fetch_history(explorer.Explorer(), TARGET, saved, interrupt)
    assert on_disk == [False, seconds_between_saves < 0]
    history = read_history(saved)
    assert (len(history.table), "interrupted" in history.contracts[TARGET].reason) == (
        len(txlist(CALLS)),
        True,
    )


def test_fetching_again_adds_new_blocks_and_a_failure_loses_nothing(server, fetch, saved, whole):
    everything, early = server.listings, [call for call in CALLS if call.index < 12]
    server.listings = {"txlist": txlist(early), "txlistinternal": txlistinternal(early)}
    assert fetch()[0] == 0
    server.listings = everything
    assert fetch()[0] == 0
    server.fault = lambda query: (404, {})
    assert fetch()[0] == 2
    history = read_history(saved)
    assert (history.table, history.contracts) == (whole, {TARGET: None})


def test_a_block_past_the_window_is_marked_and_the_rest_arrives(server, fetch, saved):
    server.window = 12
    status, said = fetch()
    assert (status, "does not give every row of block" in said) == (2, True)
    history = read_history(saved)
    assert history.contracts[TARGET]
    assert set(history.table["block"].to_pylist()) == {call.block for call in CALLS}


def test_a_timeout_narrows_the_block_range(server, fetch, saved, whole):
    def fault(query):
        wide = int(query["startblock"]) < 15 and int(query["endblock"]) - int(query["startblock"]) > 3
        return {"status": "0", "message": "Query Timeout occured", "result": None} if wide else None

    server.fault = fault
    assert fetch()[0] == 0
    assert read_history(saved).table == whole


@pytest.mark.parametrize(
    ("ignored", "cause"), [({"sort": ""}, "cannot be paged"), ({"page": 1}, "every row")]
)
def test_a_server_that_cannot_be_paged_is_not_taken_for_complete(ignored, cause, server, fetch):
    server.page_cap, server.fault = 3, lambda query: server.answer(query | ignored)
    status, said = fetch()
    assert (status, cause in said) == (2, True)


@pytest.mark.parametrize(
    "words",
    [
        f"Invalid API Key {KEY}",
        "Missing or unsupported chainid parameter",
        "Free API access is not supported for this chain",
    ],
)
def test_a_refused_key_or_chain_is_tried_once(words, server, fetch):
    server.fault = lambda query: {"status": "0", "message": "NOTOK", "result": words}
    status, said = fetch(CONTRACTS[1])
    assert (status, words[:15] in said, len(server.queries)) == (2, True, 1)


def test_hiding_the_key_does_not_touch_the_rows(fetch, saved, whole, monkeypatch):
    monkeypatch.setenv("ETHERSCAN_API_KEY", "cccc")
    assert fetch()[0] == 0
    assert read_history(saved).table == whole


def test_one_failed_address_does_not_stop_the_next(server, fetch, saved):
    server.fault = lambda query: (400, {}) if query["address"] == TARGET else None
    assert fetch(CONTRACTS[1])[0] == 2
    assert [path.name for path in saved.parent.iterdir()] == [f"{CONTRACTS[1]}.transactions.parquet"]


def test_another_file_is_never_overwritten(fetch, saved):
    assert fetch()[0] == 0
    assert "holds" in fetch("--chain", "56")[1]
    table = pq.read_table(saved)
    pq.write_table(table.replace_schema_metadata({"casper.download": '{"format_version": 99}'}), saved)
    assert "not in download format 1" in fetch()[1]
    saved.write_text("mine")
    assert "was not written by" in fetch()[1]
    assert saved.read_text() == "mine"


def test_bad_options_are_refused_before_any_request(server, fetch, monkeypatch):
    assert "not an address" in fetch("0x123")[1]
    assert "not a known chain" in fetch("--chain", "moon")[1]
    assert "above 0" in fetch("--rate", "0")[1]
    assert "no query or password" in fetch("--url", f"{server.url}?apikey={KEY}")[1]
    monkeypatch.setattr(explorer, "_THIS_MACHINE", ())
    assert "unencrypted" in fetch()[1]
    monkeypatch.delenv("ETHERSCAN_API_KEY")
    assert "put yours in ETHERSCAN_API_KEY" in fetch()[1]
    assert not server.queries
