"""Health, readiness and rebuilding."""

import os
from typing import Annotated

from litestar import Response, get, post
from litestar.params import Parameter

from impasto.canvas.refusal import failed
from impasto.canvas.values import Record
from impasto.engine.rights import FIRST_USER, forbidden
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of


@get("/healthz", summary="Whether the process is alive", security=[{}])
async def health() -> Record:
    return {"ok": True}


@get("/readyz", summary="Whether NATS and PostgreSQL answer", security=[{}])
async def readiness(request: AnyRequest) -> Response[Record]:
    engine = gateway_of(request.scope).engine
    parts = {
        "log": engine.log.is_connected and engine.cluster.is_in_force,
        "readModels": await engine.models.position() is not None,
    }
    if all(parts.values()):
        return response({"ok": True, **parts})
    return response(
        failed("NOT_READY", "A store does not answer.", "The server's log has the cause.", **parts).envelope()
    )


@get("/api/status", summary="How far the read models have got through the log, and other long work")
async def status(
    request: AnyRequest, canvas: Annotated[str | None, Parameter(pattern=r"^[A-Za-z0-9_-]{1,64}$")] = None
) -> Record:
    _check_first_user(request)
    engine = gateway_of(request.scope).engine
    projected = await engine.models.position()
    return {
        "ok": True,
        "logged": await engine.log.last_sequence(),
        "projected": projected,
        "openCanvases": engine.open_canvases,
        "work": gateway_of(request.scope).work.listed(),
        "node": engine.cluster.node,
        "pid": os.getpid(),
    } | ({"holder": await engine.cluster.holder(canvas)} if canvas else {})


@post("/api/rebuild", status_code=200, summary="Empty the read models, and start filling them from the log")
async def rebuild(request: AnyRequest) -> Record:
    _check_first_user(request)
    engine = gateway_of(request.scope).engine
    await engine.models.rebuild()
    return {"ok": True, "logged": await engine.log.last_sequence()}


def _check_first_user(request: AnyRequest) -> None:
    if connection_of(request.scope).caller.user != FIRST_USER:
        raise forbidden("Only the server's owner can do this.")


ROUTES = [health, readiness, status, rebuild]
