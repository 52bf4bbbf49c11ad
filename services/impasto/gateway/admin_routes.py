"""Health, readiness, what the nodes say of themselves, and rebuilding."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

import msgspec
from litestar import Response, get, post
from litestar.params import Parameter

from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.values import Record
from impasto.engine.rights import FIRST_USER, forbidden
from impasto.eventlog.log import CANVAS_ID
from impasto.gateway import metrics_route, self_report
from impasto.gateway.context import AnyRequest, Gateway, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of

_ABOUT, _WORK = "about", "work"
_WORK_SECONDS = 0.25


def offer_reports(gateway: Gateway) -> None:
    """Before the node joins, since another may ask from then on."""

    async def work(_question: bytes) -> bytes:
        return msgspec.json.encode(gateway.work.listed())

    cluster = gateway.engine.cluster
    cluster.offer(metrics_route.TOPIC, partial(metrics_route.report, gateway.engine))
    cluster.offer(_ABOUT, partial(self_report.report, gateway))
    cluster.offer(_WORK, work)


@get("/healthz", summary="Whether the process is alive", security=[{}])
async def health() -> Record:
    return {"ok": True}


@get("/readyz", summary="Whether NATS and PostgreSQL answer, or with only=log just NATS", security=[{}])
async def readiness(request: AnyRequest, only: Literal["log"] | None = None) -> Response[Record]:
    engine = gateway_of(request.scope).engine
    parts = {"log": engine.log.is_connected and engine.cluster.is_in_force}
    if only is None:
        parts["readModels"] = await engine.models.position() is not None
    if all(parts.values()):
        return response({"ok": True, **parts})
    return response(
        failed("NOT_READY", "A store does not answer.", "The server's log has the cause.", **parts).envelope()
    )


@get("/api/status", summary="How far the read models have got through the log, and other long work")
async def status(
    request: AnyRequest, canvas: Annotated[str | None, Parameter(pattern=f"^{CANVAS_ID.pattern}$")] = None
) -> Record:
    _check_first_user(request)
    engine = gateway_of(request.scope).engine
    projected = await engine.models.position()
    return {
        "ok": True,
        "logged": await engine.log.last_sequence(),
        "projected": projected,
        "openCanvases": engine.open_canvases,
        "work": await _work_of_all(gateway_of(request.scope)),
        "node": engine.cluster.node,
        "pid": os.getpid(),
    } | ({"holder": await engine.cluster.holder(canvas)} if canvas else {})


async def _work_of_all(gateway: Gateway) -> list[Record]:
    """It only feeds progress bars, so a node that is slow to answer is not waited for."""
    with suppress(Refusal, TimeoutError):
        answers = await asyncio.wait_for(gateway.engine.cluster.ask_all(_WORK), _WORK_SECONDS)
        return [work for answer in answers for work in msgspec.json.decode(answer)]
    return gateway.work.listed()


@get("/api/nodes", summary="What each node says of itself, this one first")
async def nodes(request: AnyRequest) -> Record:
    _check_first_user(request)
    answers = await gateway_of(request.scope).engine.cluster.ask_all(_ABOUT)
    return {"ok": True, "nodes": [msgspec.Raw(answer) for answer in answers]}


@post("/api/rebuild", status_code=200, summary="Empty the read models, and start filling them from the log")
async def rebuild(request: AnyRequest) -> Record:
    _check_first_user(request)
    engine = gateway_of(request.scope).engine
    await engine.models.rebuild()
    return {"ok": True, "logged": await engine.log.last_sequence()}


def _check_first_user(request: AnyRequest) -> None:
    if connection_of(request.scope).caller.user != FIRST_USER:
        raise forbidden("Only the server's owner can do this.")


ROUTES = [health, readiness, status, nodes, rebuild]
