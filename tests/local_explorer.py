"""A server on this machine that answers as Etherscan, Blockscout and Sourcify do."""

import json
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from histories import TRANSACTION_CASES
from samples import CASES

from casper.sources import explorer

KEY = "Secret+Key/123"


def case_reply(name):
    return json.loads((TRANSACTION_CASES / name).read_text())


def source_reply(name):
    return json.loads((CASES / name).read_text())


def stop_the_clock(monkeypatch):
    """Time passes only when the client sleeps."""

    def sleep(seconds):
        clock.now += seconds

    clock = SimpleNamespace(now=0.0, sleep=sleep, monotonic=lambda: clock.now)
    monkeypatch.setattr(explorer, "time", clock)
    return clock


@contextmanager
def serving(monkeypatch):
    """A running server that stands in for every service, with `KEY` as each one's key."""
    monkeypatch.setenv("no_proxy", "*")
    with LocalExplorer() as server:
        for name, service in explorer.SERVICES.items():
            if service.key_variable:
                monkeypatch.setenv(service.key_variable, KEY)
            monkeypatch.setitem(explorer.SERVICES, name, replace(service, url=server.url))
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


class LocalExplorer(HTTPServer):
    """`fault` sees each query first. It may give a reply, raw bytes, or a status, headers and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v2/api"
        self.listings = {"txlist": [], "txlistinternal": []}
        self.sources = {"sourcify": {}, "etherscan": {}, "blockscout": {}}  # replies by address
        self.page_cap, self.window = 1000, 10_000
        self.fault = lambda query: None
        self.queries = []

    def answer(self, query):
        if query["service"] == "sourcify":
            unverified = 404, {}, source_reply("no_solidity/sourcify_404.json")
            return self.sources["sourcify"].get(query["address"], unverified)
        if query["action"] == "getsourcecode":
            unverified = source_reply(f"no_solidity/{query['service']}_unverified.json")
            return self.sources[query["service"]].get(query["address"], unverified)
        page, size = int(query["page"]), int(query["offset"])
        if page * size > self.window:
            return case_reply("replies/window.json")
        blocks = range(int(query["startblock"]), int(query["endblock"]) + 1)
        rows = [row for row in self.listings[query["action"]] if int(row["blockNumber"]) in blocks]
        rows = rows if query.get("sort") == "asc" else rows[::-1]
        rows = rows[(page - 1) * size :][: min(size, self.page_cap)]
        return {"status": "1", "message": "OK", "result": rows} if rows else case_reply("replies/empty.json")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        query["service"] = "blockscout" if "chain_id" in query else "etherscan"
        if "/v2/contract/" in url.path:
            query["service"], (query["chainid"], query["address"]) = "sourcify", url.path.split("/")[-2:]
        self.server.queries.append(query)
        reply = self.server.fault(query) or self.server.answer(query)
        status, headers, reply = (*reply, b"")[:3] if isinstance(reply, tuple) else (200, {}, reply)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass
