"""A module for each API that providers speak. Only a model process imports them."""

from functools import lru_cache
from typing import Protocol
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.models import Model

from impasto.models.wire import Endpoint

SILENT_SECONDS = 600
"""A local model may have to load, and then read a long prompt on a processor."""

_CONNECT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Api(Protocol):
    def model(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> Model: ...

    async def model_names(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> list[str]: ...


class RedirectedError(Exception):
    pass


async def _refuse_redirect(response: httpx2.Response) -> None:
    """Following it would take the key to an address that it was not saved for."""
    if response.has_redirect_location:
        raise RedirectedError


@lru_cache(maxsize=64)
def http_client(base_url: str) -> httpx2.AsyncClient:
    """It is kept, so that the steps of a response share a connection."""
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(SILENT_SECONDS, connect=_CONNECT_SECONDS),
        trust_env=urlsplit(base_url).hostname not in _LOOPBACK,
        event_hooks={"response": [_refuse_redirect]},
    )
