"""Sending requests, and sending them again.

All logic is written once, as coroutines. On the blocking wire they never suspend, so `finish` runs them with no loop.
"""

import asyncio
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec

from impasto.client.answers import Answer, Refused, failure

_T = TypeVar("_T")
Lock = Callable[[], AbstractAsyncContextManager[Any]]

_PASSING = {
    "LOG_UNAVAILABLE",
    "READ_MODELS_UNAVAILABLE",
    "OUTCOME_UNKNOWN",
    "BUSY",
    "UNREACHABLE",
    "NODE_UNAVAILABLE",
    "MOVED",
}
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


def finish(coroutine: Coroutine[Any, Any, _T]) -> _T:
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: _T = done.value
        return result
    raise AssertionError("Nothing suspends on the blocking wire.")


def encode(arguments: Any) -> bytes:
    """NumPy's and pandas' values become plain ones, and a database's decimals numbers."""
    return msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode(arguments)


def _plain(value: Any) -> Any:
    for method in ("tolist", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


class Wire(ABC):
    def __init__(self, url: str, token: str, retry_seconds: float) -> None:
        self.url, self._retry_seconds = url, retry_seconds
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
        self._options: dict[str, Any] = {
            "timeout": httpx.Timeout(600, connect=10, pool=None),
            # A proxy from the environment would see the token, and could not reach this machine's server anyway.
            "trust_env": urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"),
        }
        if url.startswith("https:"):
            self._options["verify"] = httpx.create_ssl_context()  # SSL_CERT_FILE holds for this machine too.

    @abstractmethod
    async def _send(self, request: httpx.Request) -> httpx.Response: ...

    @abstractmethod
    async def _sleep(self, seconds: float) -> None: ...

    @abstractmethod
    def new_lock(self) -> Lock: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def request(
        self, method: str, path: str, query: dict[str, Any], body: bytes | None = None, *, repeatable: bool = True
    ) -> Answer:
        """One that is not `repeatable` is sent again only if it certainly never left."""
        parameters = {name: value for name, value in query.items() if value is not None}
        request = httpx.Request(method, self.url + path, params=parameters, content=body, headers=self._headers)
        request.extensions["timeout"] = self._options["timeout"].as_dict()
        deadline, may_have_landed = None, False
        for attempt in count():
            try:
                return _opened(await self._send(request))
            except httpx.TransportError as error:
                reason = f"{self.url} did not answer ({error or type(error).__name__})."
                refused = failure("UNREACHABLE", reason, "Check that the server is running.")
                may_have_landed |= not isinstance(error, _NOT_SENT)
            except Refused as refusal:
                if refusal.code not in _PASSING and "retryAfter" not in refusal.answer:
                    raise
                refused = refusal
                may_have_landed |= refusal.code in ("OUTCOME_UNKNOWN", "UNREACHABLE")
            deadline = deadline or time.monotonic() + self._retry_seconds
            if time.monotonic() >= deadline or (may_have_landed and not repeatable):
                break
            pause = min(2, 0.05 * 2 ** min(attempt, 10)) * random.uniform(0.5, 1)
            await self._sleep(min(refused.answer.get("retryAfter", 0), self._retry_seconds) + pause)
        refused.answer["mayHaveLanded"] = may_have_landed
        raise refused


def _opened(response: httpx.Response) -> Answer:
    media_type = response.headers.get("content-type", "").partition(";")[0]
    if response.is_success and not response.url.path.rpartition("/")[2].startswith("export."):
        with suppress(msgspec.DecodeError):
            return Answer(msgspec.json.decode(response.content, type=dict))
    elif response.is_success:
        return Answer(ok=True, mimeType=media_type, data=response.content)
    with suppress(msgspec.DecodeError, KeyError):
        raise Refused(msgspec.json.decode(response.content, type=dict))
    code = "UNREACHABLE" if response.status_code in (502, 503, 504) else "NOT_IMPASTO"
    raise failure(code, f"The answer, with status {response.status_code}, is not Impasto's.", "Check the url.")


class BlockingWire(Wire):
    def __init__(self, url: str, token: str, retry_seconds: float) -> None:
        super().__init__(url, token, retry_seconds)
        self._http = httpx.Client(**self._options)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return self._http.send(request)

    async def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def new_lock(self) -> Lock:
        lock = threading.Lock()

        @asynccontextmanager
        async def held() -> AsyncIterator[None]:
            with lock:
                yield

        return held

    async def close(self) -> None:
        self._http.close()


class AsyncWire(Wire):
    def __init__(self, url: str, token: str, retry_seconds: float) -> None:
        super().__init__(url, token, retry_seconds)
        self._http = httpx.AsyncClient(**self._options)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return await self._http.send(request)

    async def _sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def new_lock(self) -> Lock:
        lock = asyncio.Lock()
        return lambda: lock

    async def close(self) -> None:
        await self._http.aclose()
