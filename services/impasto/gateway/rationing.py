"""Holding each HTTP request and WebSocket to its token's allowance."""

from typing import Any

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send

from impasto.canvas.refusal import Refusal
from impasto.gateway.allowances import SMALL_BYTES, allowances
from impasto.gateway.context import MAX_CALL_BYTES
from impasto.gateway.refusing import refuse

ALLOWANCE = "allowance"
"""Its key in a scope's state, for the protocols in `connections`."""


def rationed(app: ASGIApp) -> ASGIApp:
    """It goes behind the guard, and before any forwarding to another node."""
    by_token = allowances()

    async def ration(scope: Scope, receive: Receive, send: Send) -> None:
        state = scope["state"]
        if "connection" not in state:
            return await app(scope, receive, send)
        allowance = state[ALLOWANCE] = by_token[state["connection"].caller.token]
        is_http = scope["type"] == ScopeType.HTTP
        held, size = allowance.calls if is_http else allowance.sockets, 0
        try:
            allowance.begin(held)
        except Refusal as refusal:
            return await refuse(scope, send, refusal, explains=True)
        try:
            stated = _stated_size(scope) if is_http else 0
            if stated is None:
                stated, receive = await _peek(receive)
            if stated > SMALL_BYTES:
                # A larger one is refused by its route or, if it is a bundle, goes to disk.
                wanted = min(stated, MAX_CALL_BYTES)
                try:
                    await allowance.make_room(wanted)
                except Refusal as refusal:
                    return await refuse(scope, send, refusal)
                size = wanted
            await app(scope, receive, send)
        finally:
            held.add(-1)
            if size:
                allowance.bodies.add(-size)

    return ration


def _stated_size(scope: Scope) -> int | None:
    for name, value in scope["headers"]:
        if name == b"content-length":
            return int(value)
        if name == b"transfer-encoding":
            return None
    return 0


async def _peek(receive: Receive) -> tuple[int, Receive]:
    """A body of no stated size counts as the largest, unless it ends soon."""
    message: Any = await receive()
    body = bytearray(message.get("body", b""))
    while message.get("more_body") and len(body) <= SMALL_BYTES:
        message = await receive()
        body += message.get("body", b"")
    first = [message | {"body": bytes(body)}]

    async def again() -> Any:
        return first.pop() if first else await receive()

    return MAX_CALL_BYTES if message.get("more_body") else len(body), again
