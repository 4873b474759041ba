import json
import time
from types import SimpleNamespace

import pytest
from local_explorer import KEY, case_reply, serving, source_reply, stop_the_clock
from scanning import DOUBLER, ESCROW, etherscan_reply, write

from casper import InputError
from casper.sources import cache, explorer, read_sources
from casper.sources.addresses import read_deployment

FRONT, LOGIC, OTHER = ("0x" + digit * 40 for digit in "cde")
CLUBS = {
    "sourcify": source_reply("source_shapes/sourcify.json"),
    "etherscan": source_reply("source_shapes/double_brace.json"),
    "blockscout": source_reply("source_shapes/blockscout.json"),
}
PROXY_CODE = source_reply("proxy.json")["result"][0]["SourceCode"]


def proxy_to(address, code=PROXY_CODE, name="Front"):
    return etherscan_reply(code, name, Proxy="1", Implementation=address)


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    stop_the_clock(monkeypatch)
    monkeypatch.setenv("CASPER_CACHE", str(tmp_path / "cache"))
    with serving(monkeypatch) as server:
        yield server
    assert not any(b"Secret" in path.read_bytes() for path in tmp_path.rglob("*.json"))


@pytest.fixture
def scan(run, caplog):
    def scan(*arguments):
        _, output, errors = run("scan", *arguments, "--format", "jsonl")
        assert "Secret" not in output + errors + caplog.text
        return [SimpleNamespace(**json.loads(line)) for line in output.splitlines()]

    return scan


def asked(server):
    return [query["service"] for query in server.queries]


@pytest.mark.parametrize("name", CLUBS)
def test_each_explorer_is_asked_once_and_then_the_cache(name, server, scan):
    server.sources[name][FRONT] = CLUBS[name]
    typed = "0x" + "Cc" * 20
    for _ in range(2):
        [result] = scan(typed, "--explorer", name, "--chain", "base")
        assert (result.id, result.contract, result.verdict, result.chain) == (typed, "Club", "ponzi", "base")
    [query] = server.queries
    assert query.get("chainid", query.get("chain_id")) == "8453"
    assert query.get("apikey") == (None if name == "sourcify" else KEY)
    scan(FRONT, "--explorer", name, "--chain", "base", "--refresh")
    scan(FRONT, "--explorer", name)
    assert len(server.queries) == 3


def test_sourcify_comes_first_and_then_whatever_has_a_key(server, scan, monkeypatch):
    server.sources["blockscout"][FRONT] = CLUBS["blockscout"]
    assert scan(FRONT)[0].verdict == "ponzi"
    assert asked(server) == ["sourcify", "etherscan", "blockscout"]
    server.queries.clear()
    assert "not verified" in scan(FRONT, "--url", server.url)[0].reason
    for name in ("ETHERSCAN_API_KEY", "BLOCKSCOUT_API_KEY"):
        monkeypatch.delenv(name)
    assert "not verified" in scan(FRONT)[0].reason
    assert asked(server) == ["sourcify", "sourcify"]


@pytest.mark.parametrize(
    "fault", [case_reply("replies/rate_limit.json"), (500, {}), (404, {}), b"<html>", None]
)
@pytest.mark.parametrize("name", ["sourcify", "etherscan"])
def test_errors_and_unverified_contracts_are_not_cached(name, fault, server, scan):
    server.fault = lambda query: fault
    [result] = scan(FRONT, "--explorer", name)
    assert (result.verdict, "not verified" in result.reason) == ("not_assessed", fault is None)
    assert len(server.queries) <= explorer.ATTEMPTS
    server.fault, server.sources[name][FRONT] = lambda query: None, CLUBS[name]
    assert scan(FRONT, "--explorer", name)[0].verdict == "ponzi"


@pytest.mark.parametrize("content", ["{", '{"format_version": 99, "expires": 1e99, "reply": {"a": 1}}'])
def test_a_damaged_or_foreign_cache_entry_is_fetched_again(content, server, scan, tmp_path):
    server.sources["sourcify"][FRONT] = CLUBS["sourcify"]
    scan(FRONT)
    [entry] = (tmp_path / "cache").rglob("*.json")
    entry.write_text(content)
    assert (scan(FRONT)[0].verdict, len(server.queries)) == ("ponzi", 2)


def test_a_cache_that_cannot_be_written_costs_no_result(server, scan, tmp_path, caplog):
    write(tmp_path, {"cache": "a file"})
    server.sources["sourcify"][FRONT] = CLUBS["sourcify"]
    assert (scan(FRONT)[0].verdict, "not cached" in caplog.text) == ("ponzi", True)


def test_a_bad_key_is_tried_once_and_a_dead_server_a_few_times(server, scan):
    addresses = [f"0x{number:040x}" for number in range(6)]
    server.fault = lambda query: {"status": "0", "message": "NOTOK", "result": f"Invalid API Key {KEY}"}
    assert ["Invalid API Key" in item.reason for item in scan(*addresses, "--explorer", "etherscan")] == [
        True
    ] * 6
    assert len(server.queries) == 1
    server.fault = lambda query: (503, {})
    assert len(scan(*addresses, "--explorer", "sourcify")) == 6
    assert len(server.queries) == 1 + 3 * explorer.ATTEMPTS


@pytest.mark.parametrize(
    ("front", "logic", "expected"),
    [
        (source_reply("proxy.json"), CLUBS["etherscan"], ("Club", "ponzi")),
        (proxy_to(LOGIC), etherscan_reply(ESCROW, "Escrow"), ("Escrow", "not_ponzi")),
        (proxy_to(LOGIC), proxy_to(OTHER), ("Club", "ponzi")),
        (proxy_to(LOGIC), source_reply("no_solidity/etherscan_unverified.json"), ("Front", "not_assessed")),
        (proxy_to(LOGIC), source_reply("no_solidity/vyper.json"), ("Front", "not_assessed")),
        (proxy_to(LOGIC), proxy_to(FRONT), ("Front", "not_assessed")),
        (proxy_to(FRONT), None, ("Front", "not_assessed")),
        (proxy_to(LOGIC, DOUBLER, "Doubler"), etherscan_reply(ESCROW, "Escrow"), ("Doubler", "ponzi")),
        (proxy_to(LOGIC, "", ""), etherscan_reply(ESCROW, "Escrow"), ("Escrow", "not_assessed")),
    ],
    ids=[
        "ponzi",
        "clean",
        "two hops",
        "unverified",
        "vyper",
        "loop",
        "itself",
        "own code",
        "unverified front",
    ],
)
def test_proxies_are_followed(front, logic, expected, server, scan):
    server.sources["etherscan"] = {FRONT: front, LOGIC: logic, OTHER: CLUBS["etherscan"]}
    [result] = scan(FRONT, "--explorer", "etherscan")
    assert (result.id, (result.contract, result.verdict)) == (FRONT, expected)


def test_every_facet_of_a_diamond_counts(server, scan):
    def verified(code, name, *logic):
        resolution = {"isProxy": bool(logic), "implementations": [{"address": item} for item in logic]}
        return {
            "sources": {"a.sol": {"content": code}},
            "compilation": {"name": name},
            "proxyResolution": resolution,
        }

    known = server.sources["sourcify"]
    known |= {FRONT: verified(PROXY_CODE, "Front", LOGIC, OTHER), LOGIC: verified(ESCROW, "Escrow")}
    [result] = scan(FRONT)
    assert (result.verdict, OTHER in result.reason) == ("not_assessed", True)
    known[OTHER] = CLUBS["sourcify"]
    [result] = scan(FRONT)
    assert (result.verdict, result.warnings) == (
        "ponzi",
        [f"It is a proxy, and this is the code at {OTHER}."],
    )


def test_an_upgrade_is_seen_once_the_proxys_entry_has_expired(server, scan, monkeypatch):
    known = server.sources["etherscan"]
    known |= {FRONT: proxy_to(LOGIC), LOGIC: etherscan_reply(ESCROW, "Escrow"), OTHER: CLUBS["etherscan"]}
    assert scan(FRONT)[0].verdict == "not_ponzi"
    known[FRONT] = proxy_to(OTHER)
    monkeypatch.setattr(cache, "time", SimpleNamespace(time=lambda: time.time() + 3601))
    assert scan(FRONT)[0].verdict == "ponzi"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "list.txt",
            f"\ufeffTo check\r\n\r\n{FRONT}  # first\r\n0x123\r\nhttps://bscscan.com/address/{LOGIC}\r\n",
        ),
        ("list.csv", f"{FRONT}\n0x123\nhttps://bscscan.com/address/{LOGIC}"),
        ("list.json", json.dumps([FRONT, "0x123", f"bscscan.com/token/{LOGIC}"])),
        (
            "table.csv",
            f"Note: a title\nName;ContractAddress;Chain\na;{FRONT};\n;;\nb;0x123;\nc;{LOGIC};BSC\n",
        ),
    ],
    ids=range(4),
)
def test_lists_and_tables_of_addresses(name, text, server, scan, tmp_path):
    server.sources["sourcify"] = dict.fromkeys([FRONT, LOGIC], CLUBS["sourcify"])
    write(tmp_path, {name: text})
    assert [(result.id, result.verdict, result.chain) for result in scan(tmp_path / name)] == [
        (FRONT, "ponzi", "ethereum"),
        ("0x123", "not_assessed", None),
        (LOGIC, "ponzi", "bsc"),
    ]
    with pytest.raises(InputError, match="no `source` column"):
        read_sources([tmp_path / name])


@pytest.mark.parametrize(
    "text", [f"id,label\n{FRONT},1\n", f"Txhash,From,ContractAddress\n0x{'a' * 64},{FRONT},{LOGIC}\n"]
)
def test_other_tables_with_addresses_are_not_fetched(text, server, run, tmp_path):
    write(tmp_path, {"a.csv": text})
    assert "no `source` column" in run("scan", tmp_path / "a.csv")[2]
    assert not server.queries


@pytest.mark.parametrize(
    ("link", "chain"),
    [
        (f"https://etherscan.io/address/{FRONT}#code", 1),
        (f"https://www.polygonscan.com/token/{FRONT}?a={LOGIC}", 137),
        (f"https://sepolia.etherscan.io/address/{FRONT}", 11155111),
        (f"https://base.blockscout.com/address/{FRONT}?tab=contract", 8453),
        (f"https://repo.sourcify.dev/10/{FRONT}", 10),
        (f"https://explorer.example/address/{FRONT}", 5),
    ],
)
def test_a_link_names_an_address_and_a_chain(link, chain):
    assert read_deployment(link, 5) == (FRONT, chain)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (f"https://etherscan.io/tx/0x{'a' * 64}", "no address"),
        (f"https://explorer.example/{FRONT}", "--chain"),
    ],
)
def test_a_link_that_does_not_is_refused(link, cause):
    with pytest.raises(InputError, match=cause):
        read_deployment(link, None)


def test_fetch_saves_a_proxy_with_its_logic_for_scanning_offline(server, run, scan, tmp_path):
    logic = json.loads(json.dumps(CLUBS["blockscout"]).replace('"Queue.sol"', '"../../Queue.sol"'))
    server.sources["etherscan"] = {FRONT: proxy_to(LOGIC), LOGIC: logic}
    folder = tmp_path / "a/b/saved"
    saved = folder / f"{FRONT}.source.json"
    assert run("fetch", FRONT, "--chain", "56", "--output", folder)[:2] == (0, f"{saved}\n")
    assert [path for path in (tmp_path / "a").rglob("*") if path.is_file()] == [saved]
    server.queries.clear()
    [result] = scan(folder)
    assert (result.contract, result.verdict, result.chain, server.queries) == ("Club", "ponzi", "bsc", [])

    whole = saved.read_text()
    assert run("fetch", FRONT, "--output", folder)[0] == 2  # another chain
    server.fault = lambda query: (400, {}) if query["address"] == LOGIC else None
    assert run("fetch", FRONT, "--chain", "56", "--output", folder, "--refresh")[0] == 2
    assert saved.read_text() == whole


def test_fetch_reads_a_list_goes_on_past_a_failure_and_shares_its_folder(server, run, tmp_path, caplog):
    server.sources["sourcify"][LOGIC] = CLUBS["sourcify"]
    write(tmp_path, {"list.txt": f"{FRONT}\n{LOGIC}\n"})
    folder = tmp_path / "saved"
    assert run("fetch", tmp_path / "list.txt", "--output", folder)[:2] == (
        2,
        f"{folder}/{LOGIC}.source.json\n",
    )
    assert f"{FRONT} is incomplete: the contract is not verified" in caplog.text
    assert run("fetch", LOGIC, "--transactions", "--output", folder)[0] == 0
    assert run("graph", "paths", folder)[0] == 0
