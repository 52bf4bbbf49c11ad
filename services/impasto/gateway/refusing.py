"""Turning away a request or a socket that has reached no route."""

from typing import Any

from litestar.enums import ScopeType
from litestar.types import Scope

from impasto import metrics
from impasto.canvas.refusal import Refusal
from impasto.gateway.envelopes import send_envelope


async def refuse(scope: Scope, send: Any, refusal: Refusal, *, explains: bool = False) -> None:
    """A socket's handshake gets a bare 403 or, if it `explains`, the envelope with its status."""

    async def deny(message: Any) -> None:
        await send(message | {"type": f"websocket.{message['type']}"})

    metrics.REFUSALS.add(refusal.code)
    if scope["type"] == ScopeType.HTTP:
        await send_envelope(send, refusal.envelope())
    elif explains:
        await send_envelope(deny, refusal.envelope())
    else:
        await send({"type": "websocket.close"})
