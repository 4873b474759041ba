"""Turns an address into a source, by asking explorers."""

from collections import Counter
from dataclasses import replace
from typing import Any

from casper.errors import InputError
from casper.sources.addresses import Deployment, chain_name, deployment_id, read_chain, read_deployment
from casper.sources.cache import ReplyCache
from casper.sources.downloads import UNVERIFIED, Download, read_download
from casper.sources.explorer import SERVICES, SOURCIFY, Explorer
from casper.sources.proxies import follow_proxies
from casper.sources.replies import Busy, Denied, ExplorerError
from casper.sources.saved import Fetched
from casper.sources.source import Source

_HOUR = 3600
_SOURCE_SECONDS = 30 * 24 * _HOUR
# A proxy can be pointed at other logic at any time.
_PROXY_SECONDS = _HOUR
_FAILURES_BEFORE_GIVING_UP = 3


class Lookup:
    """
    Args:
        explorer: The only one to ask. By default Sourcify is asked, then each one whose key is set.
        chain: For addresses that do not name their own.
        url: Another server with that explorer's API. No other server is then asked.
        refresh: Whether to ask again for what is cached.
    """

    def __init__(
        self,
        explorer: str | None = None,
        chain: int | None = None,
        url: str | None = None,
        rate: float | None = None,
        refresh: bool = False,
    ) -> None:
        keyed = [name for name, service in SERVICES.items() if service.key and url is None]
        names = [explorer] if explorer else [SOURCIFY, *keyed]
        self._explorers = [Explorer(name, url=url, rate=rate) for name in names]
        self._chain, self._refresh = chain, refresh
        self._cache = ReplyCache()
        self._refusals: dict[tuple[Explorer, int], str] = {}
        self._failures: Counter[Explorer] = Counter()

    def source(self, text: str, chain: str | None = None) -> Source:
        """The source at an address or link. What goes wrong is its `problem`."""
        try:
            deployment = read_deployment(text, read_chain(chain) if chain else self._chain)
        except InputError as error:
            return Source(deployment_id(text), chain=chain, problem=str(error))
        return replace(self.fetch(deployment).source, id=deployment_id(text))

    def fetch(self, deployment: Deployment) -> Fetched:
        replies: dict[str, Any] = {}

        def load(address: str) -> Download:
            download, replies[address] = self._first_verified(Deployment(address, deployment.chain))
            return download

        try:
            source = follow_proxies(load(deployment.address), load, deployment.address)
        except InputError as error:
            source = Source(deployment.address, problem=str(error))
        return Fetched(deployment, replace(source, chain=chain_name(deployment.chain)), replies)

    def _first_verified(self, deployment: Deployment) -> tuple[Download, Any]:
        unverified, errors = [], []
        for explorer in self._explorers:
            try:
                download, reply = self._ask(explorer, deployment)
            except InputError as error:
                errors.append(f"{explorer.name} gave no source ({error})")
                continue
            if download.source.problem != UNVERIFIED:
                return download, reply
            unverified.append((download, reply))
        if errors:  # the one that failed may have it
            raise ExplorerError(f"{' and '.join(errors)}; mend that, or try again later")
        return max(unverified, key=lambda answer: answer[0].is_proxy)

    def _ask(self, explorer: Explorer, deployment: Deployment) -> tuple[Download, Any]:
        request = f"{explorer.name} {explorer.url} {deployment.chain} {deployment.address}"
        if not self._refresh and (reply := self._cache.get(request)):
            return read_download(deployment.address, reply), reply
        reply = self._request(explorer, deployment)
        download = read_download(deployment.address, reply)
        # An unverified contract may be verified tomorrow, and Sourcify reports this error inside a success.
        if download.source.files and not (reply.get("proxyResolution") or {}).get("proxyResolutionError"):
            self._cache.put(request, reply, _PROXY_SECONDS if download.is_proxy else _SOURCE_SECONDS)
        return download, reply

    def _request(self, explorer: Explorer, deployment: Deployment) -> Any:
        """More tries with a bad key would get the user throttled, and with no network would take hours."""
        if refusal := self._refusals.get((explorer, deployment.chain)):
            raise ExplorerError(refusal)
        try:
            reply = explorer.source_reply(deployment)
        except (Busy, Denied) as error:
            self._failures[explorer] += 1
            if isinstance(error, Denied) or self._failures[explorer] >= _FAILURES_BEFORE_GIVING_UP:
                self._refusals[explorer, deployment.chain] = str(error)
            raise
        self._failures[explorer] = 0
        return reply
