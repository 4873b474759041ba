import json
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from random import Random

import pyarrow.parquet as pq
import pytest
from histories import (
    ETHER,
    EXPORTS,
    PEOPLE,
    TARGET,
    TRANSACTION_CASES,
    Call,
    blockscout_internal,
    etherscan_api,
    etherscan_web,
    etl_traces,
    etl_transactions,
    random_history,
    txlist,
    txlistinternal,
    write_csv,
    write_parquet,
    write_reply,
)

from casper import InputError
from casper.graph import read_history
from casper.graph.history import SCHEMA, files

CALLS = random_history(0)
DEPOSIT = Call("0x01", 10, 0, (), PEOPLE[0], TARGET, ETHER)
PAYOUT = replace(DEPOSIT, trace=(0,), sender=TARGET, receiver=PEOPLE[1])
WEB = (TRANSACTION_CASES / "web_csv" / "new.csv").read_text()


def contents(*paths):
    return Counter(
        (r["tx_hash"], r["timestamp"], r["kind"], r["from"], r["to"], r["is_error"], moved(r))
        for r in read_history(*paths).table.to_pylist()
    )


def moved(row):
    return 0 if row["is_error"] else int(row["value_wei"])


def expected(calls):
    return Counter(
        (c.hash, c.timestamp, "internal" if c.trace else "external", c.sender, c.receiver, c.failed, c.moved)
        for c in calls
    )


def money(*paths):
    rows = read_history(*paths).table.to_pylist()
    return [[moved(row) for row in rows if row[side] == TARGET and moved(row)] for side in ("to", "from")]


def saved(tmp_path, text, name="export.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


@pytest.mark.parametrize("name", ["old", "new", "trailing_comma"])
def test_web_csv_case(name):
    path = TRANSACTION_CASES / "web_csv" / f"{name}.csv"
    assert money(path) == [[ETHER + 1], []]
    table = read_history(path).table
    assert table.select(["timestamp", "is_error"]).to_pydict() == {
        "timestamp": [1700000000, 1700000012],
        "is_error": [False, True],
    }


def test_the_other_cases():
    assert money(TRANSACTION_CASES / "web_csv" / "internal.csv") == [[], [ETHER // 2]]
    assert money(TRANSACTION_CASES / "web_csv") == [[ETHER + 1], [ETHER // 2]]
    assert money(TRANSACTION_CASES / "page_splits_block") == [[], [ETHER] * 4]
    assert money(TRANSACTION_CASES / "traces.csv") == [[20 * ETHER], [3 * ETHER]]
    assert read_history(TRANSACTION_CASES / "replies" / "empty.json").table == SCHEMA.empty_table()
    for name, cause in (("rate_limit", "rate limit reached"), ("window", "window is too large")):
        with pytest.raises(InputError, match=f"holds an error.*{cause}"):
            read_history(TRANSACTION_CASES / "replies" / f"{name}.json")


@pytest.mark.parametrize("export", EXPORTS)
def test_every_format_gives_the_same_calls(export, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BATCH_ROWS", 40)
    export(CALLS, tmp_path)
    assert contents(tmp_path) == expected(CALLS)
    assert read_history(tmp_path).warnings == ()


@pytest.mark.parametrize("seed", range(12))
def test_overlapping_exports_in_any_formats_count_once(seed, tmp_path):
    random, calls = Random(seed), random_history(seed)
    folders = []
    for number, (first, last) in enumerate([(0, 14), (8, 24), (3, 20)]):
        folders.append(tmp_path / str(number))
        folders[-1].mkdir()
        random.choice(EXPORTS)([call for call in calls if first <= call.index <= last], folders[-1])
    assert contents(*folders) == expected(calls)
    assert read_history(*folders).table == read_history(*folders[::-1]).table


def test_the_table_is_itself_an_input(tmp_path):
    etherscan_api(CALLS, tmp_path)
    table = read_history(tmp_path).table
    assert table["trace"].to_pylist() == ["_".join(map(str, call.trace)) or None for call in CALLS]
    assert table["transaction_index"].to_pylist() == [call.index for call in CALLS]
    pq.write_table(table, tmp_path / "table.parquet")
    as_csv = write_csv(tmp_path / "table.csv", table.to_pylist())
    for paths in ([tmp_path / "table.parquet"], [as_csv], [tmp_path]):
        assert read_history(*paths).table == table


def test_case_row_order_and_repeated_pages_change_nothing(tmp_path):
    etherscan_api(CALLS, tmp_path)
    table = read_history(tmp_path).table
    rows = [row | {key: row[key].upper() for key in ("from", "to", "hash")} for row in txlist(CALLS) * 2]
    rows += txlistinternal(CALLS) * 2
    Random(0).shuffle(rows)
    assert read_history(saved(tmp_path, json.dumps(rows), "joined.json")).table == table


def test_equal_payouts_with_no_trace_are_two_but_a_joined_export_is_not(tmp_path):
    etherscan_web([DEPOSIT, PAYOUT, replace(PAYOUT, trace=(1,))], tmp_path)
    twice = saved(tmp_path, (tmp_path / "web_internal.csv").read_text() * 2)
    assert money(twice) == money(tmp_path / "web_internal.csv") == [[], [ETHER, ETHER]]


def test_a_failure_reaches_children_that_are_not_marked(tmp_path):
    unmarked = [replace(call, failed=call.reverted) for call in CALLS]
    assert unmarked != CALLS
    etherscan_api(unmarked, tmp_path)
    assert contents(tmp_path) == expected(CALLS)


def test_calls_that_share_a_trace_id_are_kept(tmp_path):
    calls = [PAYOUT, replace(PAYOUT, wei=5), replace(PAYOUT, receiver=PEOPLE[2], failed=True)]
    path = write_reply(tmp_path / "a.json", txlistinternal([*calls, replace(PAYOUT, trace=(0, 1), wei=7)]))
    assert sorted(money(path)[1]) == [5, 7, ETHER]


def test_blockscouts_call_zero_is_the_transaction_itself(tmp_path):
    (payout,) = blockscout_internal([PAYOUT])
    write_reply(tmp_path / "a.json", txlist([DEPOSIT]))
    write_reply(tmp_path / "b.json", [payout, payout | {"index": "0", "from": PEOPLE[0], "to": TARGET}])
    assert money(tmp_path) == [[ETHER], [ETHER]]


def test_an_exact_amount_wins_over_a_rounded_one(tmp_path):
    etherscan_web([DEPOSIT, PAYOUT], tmp_path)
    etherscan_api([replace(call, wei=ETHER + 1) for call in (DEPOSIT, PAYOUT)], tmp_path)
    assert money(tmp_path) == [[ETHER + 1], [ETHER + 1]]


@pytest.mark.parametrize("change", [{"block": 11}, {"wei": 2}])
def test_files_that_disagree_are_refused(change, tmp_path):
    write_reply(tmp_path / "a.json", txlist([DEPOSIT]))
    write_reply(tmp_path / "b.json", txlist([replace(DEPOSIT, **change)]))
    with pytest.raises(InputError, match="has two values of"):
        read_history(tmp_path)


def test_a_creation_pays_the_new_contract(tmp_path):
    row = txlist([DEPOSIT])[0] | {"to": "", "contractAddress": TARGET, "input": "0x6060604052"}
    (read,) = read_history(write_reply(tmp_path / "a.json", [row])).table.to_pylist()
    assert (read["type"], read["to"], read["selector"]) == ("create", TARGET, None)


def test_wei_stay_exact_in_every_spelling(tmp_path):
    row = etl_traces([DEPOSIT])[0]
    assert money(write_csv(tmp_path / "a.csv", [row | {"value": 2**256 - 1}]))[0] == [2**256 - 1]
    for value in (Decimal(f"{10**25 + 1}.000000000"), (10**25 + 1).to_bytes(32)):
        assert money(write_parquet(tmp_path / "a.parquet", [row | {"value": value}]))[0] == [10**25 + 1]
    with pytest.raises(InputError, match="may have rounded"):
        read_history(write_parquet(tmp_path / "a.parquet", [row | {"value": 1e25}]))


def test_what_a_file_cannot_tell_is_said(tmp_path):
    warnings = read_history(write_csv(tmp_path / "a.csv", etl_transactions([DEPOSIT]))).warnings
    assert ["no success flag" in warnings[0], "no internal transactions" in warnings[1]] == [True, True]

    traces = etl_traces([DEPOSIT, PAYOUT])
    reward = traces[0] | {"trace_type": "reward", "call_type": "", "from_address": "", "transaction_hash": ""}
    history = read_history(write_csv(tmp_path / "a.csv", [*traces, reward]))
    assert len(history.table) == 2
    assert history.warnings[0].startswith("1 block rewards")

    full = write_reply(tmp_path / "a.json", txlist([replace(DEPOSIT, hash=hex(n)) for n in range(1000)]))
    assert "exactly 1,000 rows" in read_history(full).warnings[0]
    assert (
        "exactly" not in read_history(full, write_reply(tmp_path / "b.json", txlist([DEPOSIT]))).warnings[0]
    )


@pytest.mark.parametrize(
    "text",
    [
        WEB.replace('","', '";"').replace("1.000000000000000001", "1,000000000000000001"),
        WEB.replace('","', "\t").replace('"', "").replace("\n", "\r"),
        "\ufeff" + WEB.replace("\n", "\r\n"),
        f"Address,{TARGET}\nExported today\n\n" + WEB.replace("\n", "\n,,\n\n"),
        WEB.upper(),
        WEB.replace("Error(0)", "").replace("1700000000", "1.700.000.000"),
        WEB.replace('"Method"', ""),
        WEB.replace('"1700000000"', '"1700000000000"').replace('"10"', '"10.0"'),
        WEB.replace('"1700000000"', '"2023-11-14T23:13:20+01:00"').replace('"5"', '"5E+0"'),
        WEB.replace("2023-11-14", "14/11/2023"),
    ],
    ids=range(10),
)
def test_csv_as_a_spreadsheet_saves_it(text, tmp_path):
    assert read_history(saved(tmp_path, text)).table == read_history(saved(tmp_path, WEB)).table


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WEB.replace('"5"', '"n/a"'), r"line 3, column `Value_IN\(ETH\)`: 'n/a' is not an amount"),
        (WEB.replace('"10"', '"10.000"'), "decimals or thousands"),
        (WEB.replace('"5"', '"-5"'), "is not an amount.*; correct the cell"),
        (WEB.replace('"5"', '""'), "line 3.*the cell is empty"),
        (WEB.replace("1.000000000000000001", "1,500"), "decimals or thousands"),
        (WEB.replace("1.000000000000000001", "1.0000000000000000001"), "more than 18 decimals"),
        (WEB.replace('"1700000000"', '"1.7E+09"'), "a spreadsheet may have rounded it"),
        (WEB.replace('"1700000000"', '"01/02/2024"'), "nor a date like"),
        (WEB.replace(PEOPLE[0], "1.11E+39"), "is not an address"),
        (WEB.replace(TARGET, ""), "column `To`: the cell is empty"),
        (WEB.replace("Error(0)", "maybe"), "neither success nor failure"),
        (WEB.replace('"Status"', '"Note"'), "has no column for status"),
        (WEB.replace('"Method"', '"from"'), "more than one"),
        (WEB.replace('"Method"', '"TokenSymbol"'), "token transfers"),
        (WEB + "Total,6\n", "line 4: expected 16 cells, found 2"),
        (WEB[:-3], "not valid CSV"),
        ("id,source\n1,x", "not a known export of transactions; its columns are: id, source"),
        (f"address\n{TARGET}", "lists contracts, but no transactions"),
        ("", "is empty"),
        (WEB.encode("utf-16"), "UTF-8"),
        ('{"status": "1", "message": "OK", "result": [', "not valid JSON"),
        (b"PAR1 cut off", "not a readable Parquet"),
    ],
    ids=range(22),
)
def test_what_cannot_be_read_is_named(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_history(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("limit", "cause"), [("MOST_ROWS", "rows; give fewer"), ("MOST_TEXT_BYTES", "export only")]
)
def test_input_past_a_limit_is_refused(limit, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(files, limit, 1)
    with pytest.raises(InputError, match=cause):
        read_history(saved(tmp_path, WEB))


@pytest.mark.parametrize("export", EXPORTS)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(export, tmp_path):
    export(CALLS[:30], tmp_path)
    random, outcomes = Random(0), Counter()
    for path in sorted(tmp_path.iterdir()):
        whole = path.read_bytes()
        for _ in range(15):
            at = random.randrange(len(whole))
            path.write_bytes(whole[:at] + random.choice([b"", b",", b'"', b"\xff", b"\n"]) + whole[at + 1 :])
            try:
                outcomes[len(read_history(path).table)] += 1
            except InputError as error:
                outcomes["refused"] += path.name in str(error)
    assert outcomes["refused"]
    assert outcomes.total() == 15 * len(list(tmp_path.iterdir()))
