"""The client for Etherscan v2 and Blockscout. It keeps to their rate, retries, and never shows the key."""

import json
import logging
import math
import os
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from casper.errors import InputError
from casper.sources.replies import Busy, Denied, ExplorerError, is_reply, unwrap

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    url: str
    key_variable: str
    chain_parameter: str
    calls_per_second: float


SERVICES = {
    "etherscan": Service("https://api.etherscan.io/v2/api", "ETHERSCAN_API_KEY", "chainid", 3),
    "blockscout": Service("https://api.blockscout.com/v2/api", "BLOCKSCOUT_API_KEY", "chain_id", 5),
}
ATTEMPTS = 5
_TIMEOUT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 120
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Explorer:
    """One explorer's API, on one chain.

    Args:
        name: A key of `SERVICES`. The API key is read from that service's environment variable.
        url: Another server that speaks the same API. It may need no key.
        rate: Calls a second. The default is the service's free rate.
    """

    def __init__(
        self, name: str = "etherscan", chain: int = 1, url: str | None = None, rate: float | None = None
    ) -> None:
        if name not in SERVICES:
            raise InputError(f"the explorer must be one of {', '.join(SERVICES)}, not {name!r}")
        if rate is not None and not rate > 0:
            raise InputError(f"the rate must be above 0 calls a second, not {rate}")
        self.name, self.chain, self._service = name, chain, SERVICES[name]
        self._key = os.environ.get(self._service.key_variable, "").strip()
        if not self._key and url is None:
            raise InputError(f"{name} needs an API key; put yours in {self._service.key_variable}")
        self._url = self._service.url if url is None else url
        self._check_url()
        self._interval = 1 / (rate or self._service.calls_per_second)
        self._next_call = -math.inf

    def call(self, module: str, action: str, **parameters: str | int) -> list[dict[str, Any]]:
        """The rows of one request.

        Raises:
            ExplorerError: If the explorer refuses, or is still busy after `ATTEMPTS` tries.
        """
        query = {self._service.chain_parameter: self.chain, "module": module, "action": action, **parameters}
        if self._key:
            query["apikey"] = self._key
        for attempt in range(1, ATTEMPTS + 1):
            if attempt > 2:  # the waits are now long enough to look like a hang
                logger.info("The explorer is busy or out of reach; try %d of %d.", attempt, ATTEMPTS)
            time.sleep(max(0, self._next_call - time.monotonic()))
            try:
                return unwrap(self._get(f"{self._url}?{urlencode(query)}"))
            except Busy as error:
                cause = str(error)
                self._wait_at_least(self._interval * 3**attempt)
            finally:
                self._wait_at_least(self._interval)
        raise Busy(f"{cause}, {ATTEMPTS} times in a row")

    def _get(self, url: str) -> Any:
        # Imported here, as they take longer than the rest of a command's start.
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        try:
            with urlopen(Request(url, headers={"User-Agent": "casper"}), timeout=_TIMEOUT_SECONDS) as stream:
                body = stream.read().decode(errors="replace")
        except HTTPError as error:
            error.close()
            raise self._http_error(error.code, error.headers.get("Retry-After", "")) from None
        except (OSError, HTTPException) as error:
            raise Busy(self._redact(f"{self._url} did not answer ({error})")) from None
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            raise Busy(f"{self._url} did not reply with JSON") from None
        if is_reply(reply):  # an error may quote the request back
            reply["message"] = self._redact(str(reply["message"]))
            if isinstance(reply.get("result"), str):
                reply["result"] = self._redact(reply["result"])
        return reply

    def _http_error(self, status: int, retry_after: str) -> ExplorerError:
        cause = f"{self._url} replied with HTTP {status}"
        if status in (401, 402, 403):
            return Denied(f"{cause}; check the key in {self._service.key_variable}")
        if status not in (408, 429) and status < 500:
            return ExplorerError(f"{cause}; check the URL and the chain")
        seconds = int(retry_after) if retry_after.isdecimal() else 0
        if seconds > _LONGEST_WAIT_SECONDS:
            return Denied(f"{cause}, and asks for a wait of {seconds} seconds")
        self._wait_at_least(seconds)
        return Busy(cause)

    def _wait_at_least(self, seconds: float) -> None:
        self._next_call = max(self._next_call, time.monotonic() + seconds)

    def _redact(self, text: str) -> str:
        for spelling in {self._key, quote_plus(self._key)} - {""}:
            text = text.replace(spelling, "[key]")
        return text

    def _check_url(self) -> None:
        # The URL is not quoted in these messages, since it may hold a secret.
        try:
            parts = urlsplit(self._url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not self._url.isascii() or set(self._url) & set("?#@ "):
            raise InputError(
                f"the URL must look like {self._service.url}, with no query or password; "
                f"a key goes in {self._service.key_variable}"
            )
        if self._key and parts.scheme == "http" and parts.hostname not in _THIS_MACHINE:
            raise InputError(
                f"an http:// URL would send the key unencrypted; use https://, "
                f"or unset {self._service.key_variable}"
            )
