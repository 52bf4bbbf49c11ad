"""Recording in the audit what a route does to tokens and whole canvases, as if it were a tool."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of


@asynccontextmanager
async def audited(request: AnyRequest, name: str, arguments: Record) -> AsyncIterator[None]:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    started = gateway.engine.world.now()
    try:
        yield
    except Refusal as refusal:
        gateway.toolbox.record_action(name, arguments, caller, refusal.envelope(), started)
        raise
    gateway.toolbox.record_action(name, arguments, caller, {"ok": True}, started)
