"""The client for Etherscan v2, Blockscout and Sourcify. It keeps to their rate, retries, and hides keys."""

import json
import logging
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlencode, urlsplit

from casper.errors import InputError
from casper.sources.addresses import Deployment
from casper.sources.replies import Busy, Denied, ExplorerError, is_reply, unwrap

logger = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class Service:
    url: str
    key_variable: str
    chain_parameter: str
    calls_per_second: float

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()


SOURCIFY = "sourcify"
SERVICES = {
    SOURCIFY: Service("https://sourcify.dev/server", "", "", 3),
    "etherscan": Service("https://api.etherscan.io/v2/api", "ETHERSCAN_API_KEY", "chainid", 3),
    "blockscout": Service("https://api.blockscout.com/v2/api", "BLOCKSCOUT_API_KEY", "chain_id", 5),
}
ATTEMPTS = 5
_TIMEOUT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 120
_MOST_REPLY_BYTES = 256_000_000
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
        self._key = self._service.key
        if self._service.key_variable and not self._key and url is None:
            raise InputError(f"{name} needs an API key; put yours in {self._service.key_variable}")
        self.url = self._service.url if url is None else url
        self._check_url()
        self._interval = 1 / (rate or self._service.calls_per_second)
        self._next_call = -math.inf

    def call(self, module: str, action: str, **parameters: str | int) -> list[dict[str, Any]]:
        """The rows of one request.

        Raises:
            ExplorerError: If the explorer refuses, or is still busy after `ATTEMPTS` tries.
        """
        return self._with_retries(self._query(self.chain, module=module, action=action, **parameters), unwrap)

    def source_reply(self, deployment: Deployment) -> Any:
        """The explorer's whole reply about a contract, verified or not. Raises as `call` does."""
        address, chain = deployment
        if self.name == SOURCIFY:
            path = f"v2/contract/{chain}/{address}?fields=sources,compilation,proxyResolution"
            return self._with_retries(f"{self.url.rstrip('/')}/{path}", _if_about_contract)
        url = self._query(chain, module="contract", action="getsourcecode", address=address)
        return self._with_retries(url, _if_no_error)

    def _query(self, chain: int, **parameters: str | int) -> str:
        key = {"apikey": self._key} if self._key else {}
        return f"{self.url}?{urlencode({self._service.chain_parameter: chain, **parameters, **key})}"

    def _with_retries(self, url: str, check: Callable[[Any], T]) -> T:
        for attempt in range(1, ATTEMPTS + 1):
            if attempt > 2:  # the waits are now long enough to look like a hang
                logger.info("The explorer is busy or out of reach; try %d of %d.", attempt, ATTEMPTS)
            time.sleep(max(0, self._next_call - time.monotonic()))
            try:
                return check(self._get(url))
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
            try:
                stream = urlopen(Request(url, headers={"User-Agent": "casper"}), timeout=_TIMEOUT_SECONDS)
            except HTTPError as error:
                # Sourcify answers so for an unverified contract. A wrong URL does too, but not in that form.
                if (self.name, error.code) != (SOURCIFY, 404):
                    error.close()
                    raise self._http_error(error.code, error.headers.get("Retry-After", "")) from None
                stream = error
            with stream:
                body = stream.read(_MOST_REPLY_BYTES + 1)
        except (OSError, HTTPException) as error:
            raise Busy(self._redact(f"{self.url} did not answer ({error})")) from None
        if len(body) > _MOST_REPLY_BYTES:
            raise ExplorerError(f"the reply of {self.url} is over the limit of {_MOST_REPLY_BYTES:,} bytes")
        try:
            reply = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError):
            if isinstance(stream, HTTPError):
                raise self._http_error(stream.code, "") from None
            raise Busy(f"{self.url} did not reply with JSON") from None
        if is_reply(reply):  # an error may quote the request back
            reply["message"] = self._redact(str(reply["message"]))
            if isinstance(reply.get("result"), str):
                reply["result"] = self._redact(reply["result"])
        return reply

    def _http_error(self, status: int, retry_after: str) -> ExplorerError:
        cause = f"{self.url} replied with HTTP {status}"
        if status in (401, 402, 403):
            variable = self._service.key_variable
            return Denied(f"{cause}; check the {f'key in {variable}' if variable else 'URL'}")
        if status not in (408, 429) and status < 500:
            return ExplorerError(f"{cause}; check the URL and the chain")
        seconds = int(retry_after) if retry_after.isdecimal() else 0
        if seconds > _LONGEST_WAIT_SECONDS:
            return Denied(f"{cause}, and asks for a wait of {seconds} seconds; try again after it")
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
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not self.url.isascii() or set(self.url) & set("?#@ "):
            hint = f"; a key goes in {self._service.key_variable}" if self._service.key_variable else ""
            raise InputError(f"the URL must look like {self._service.url}, with no query or password{hint}")
        if self._key and parts.scheme == "http" and parts.hostname not in _THIS_MACHINE:
            raise InputError(
                f"an http:// URL would send the key unencrypted; use https://, "
                f"or unset {self._service.key_variable}"
            )


def _if_no_error(reply: Any) -> Any:
    unwrap(reply)
    return reply


def _if_about_contract(reply: Any) -> Any:
    if not isinstance(reply, dict) or not reply.keys() & {"match", "sources"}:
        raise ExplorerError("the reply is not from Sourcify's API; check --url and --explorer")
    return reply
