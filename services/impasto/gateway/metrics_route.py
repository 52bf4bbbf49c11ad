"""`/metrics`, in Prometheus's text format. Whichever node is asked answers for all of them."""

import asyncio
import hmac
import os
import socket
from collections.abc import Awaitable
from contextlib import suppress
from importlib import import_module
from typing import TypeVar

import msgspec
import psutil
from litestar import Response, get

from impasto import __version__, metrics
from impasto.canvas.refusal import Refusal
from impasto.engine.engine import Engine
from impasto.engine.rights import FIRST_USER, forbidden
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import bearer
from impasto.gateway.tokens import hash_of

TOPIC = "metrics"
_T = TypeVar("_T")
_SECONDS = 7
"""A scrape is given up after 10 by default."""


@get(
    "/metrics",
    summary="Figures for Prometheus. It takes IMPASTO_METRICS_TOKEN, or the owner's token",
    gives=["text/plain"],
)
async def scrape(request: AnyRequest) -> Response[bytes]:
    gateway, secret = gateway_of(request.scope), bearer(request.headers.get("authorization", ""))
    if not _is_scrapers(secret) and gateway.tokens.authenticate(secret).user != FIRST_USER:
        raise forbidden("Metrics take the token in IMPASTO_METRICS_TOKEN, or the server's owner's.")
    engine = gateway.engine
    # A scrape matters most when a store is down, so each part can fail alone.
    answers, logged, projected = await asyncio.gather(
        _if_it_can(engine.cluster.ask_all(TOPIC)),
        _if_it_can(engine.log.last_sequence()),
        _if_it_can(engine.models.position()),
    )
    reports = [msgspec.json.decode(answer, type=metrics.Report) for answer in answers or [await report(engine)]]
    # Only a server that is scraped loads the library.
    exposition = await asyncio.to_thread(import_module, "impasto.exposition")
    text = await asyncio.to_thread(exposition.as_text, reports, logged, projected)
    return Response(text, media_type="text/plain; version=0.0.4", headers={"cache-control": "no-store"})


async def report(engine: Engine, _question: bytes = b"") -> bytes:
    process = psutil.Process()
    for metric, value in (
        (metrics.OPEN_CANVASES, engine.open_canvases),
        (metrics.LEASE_IN_FORCE, int(engine.cluster.is_in_force)),
        (metrics.MEMORY, process.memory_info().rss),
        (metrics.CPU, sum(process.cpu_times()[:2])),
    ):
        metric.values[""] = value
    about = {"host": socket.gethostname(), "pid": str(os.getpid()), "version": __version__}
    # The rest of a node's id changes when it loses its lease, and its counts do not start again then.
    node = engine.cluster.node.partition("-")[0]
    return msgspec.json.encode(metrics.Report(node, about, {name: m.values for name, m in metrics.ALL.items()}))


def _is_scrapers(secret: str | None) -> bool:
    expected = os.environ.get("IMPASTO_METRICS_TOKEN", "").strip()
    return bool(expected and secret and hmac.compare_digest(hash_of(secret), hash_of(expected)))


async def _if_it_can(question: Awaitable[_T]) -> _T | None:
    with suppress(Refusal, TimeoutError):
        return await asyncio.wait_for(question, _SECONDS)
    return None


ROUTES = [scrape]
