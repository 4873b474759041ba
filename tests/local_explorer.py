"""A server on this machine that pages as Etherscan and Blockscout do."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from histories import TRANSACTION_CASES


def case_reply(name):
    return json.loads((TRANSACTION_CASES / name).read_text())


class LocalExplorer(HTTPServer):
    """`fault` sees each query first. It may give a reply, raw bytes, or an HTTP status with headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v2/api"
        self.listings = {"txlist": [], "txlistinternal": []}
        self.page_cap, self.window = 1000, 10_000
        self.fault = lambda query: None
        self.queries = []

    def answer(self, query):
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
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.queries.append(query)
        reply = self.server.fault(query) or self.server.answer(query)
        status, headers = reply if isinstance(reply, tuple) else (200, {})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass
