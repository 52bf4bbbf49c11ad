"""The WebSocket that carries the y-websocket protocol."""

import asyncio
from contextlib import suppress
from typing import Any

import structlog
from litestar import WebSocket, post, websocket
from litestar.exceptions import WebSocketDisconnect
from litestar.types import Scope

from impasto import metrics
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record
from impasto.engine.ids import random_id
from impasto.engine.session import Session
from impasto.engine.writer import ReloadError
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of
from impasto.gateway.socket_protocol import LATER, OUTLET, SHORTCUT
from impasto.gateway.tokens import unauthenticated
from impasto.sync.peer import Peer

_FAREWELL_SECONDS = 2

_log = structlog.get_logger()


@websocket("/sync/{canvas:str}")
async def sync(socket: WebSocket[Any, Any, Any]) -> None:
    scope, receive, send = socket.scope, socket.receive, socket.send
    connection, canvas = connection_of(scope), scope["path_params"]["canvas"]
    caller = connection.caller
    wants_notices = "notices" in socket.query_params
    peer = Peer(
        caller.actor(connection.instance or random_id(4)), can_write=caller.is_human_editor, wants_notices=wants_notices
    )
    structlog.contextvars.bind_contextvars(canvas=canvas[:64], user=caller.user)
    await socket.accept()
    peer.outlet = scope["state"].get(OUTLET)
    sending = asyncio.create_task(_send_all(peer, send))
    receiving = asyncio.create_task(_converse(scope, canvas, peer, socket.query_params.get("epoch", ""), receive))
    metrics.SOCKETS.add()
    try:
        await peer.ended.wait()
        await asyncio.wait([sending], timeout=_FAREWELL_SECONDS)  # A client that never reads is not waited for.
    finally:
        metrics.SOCKETS.add(amount=-1)
        sending.cancel()
        receiving.cancel()
    _log.debug("socket_closed", closing=peer.closing)


async def _converse(scope: Scope, canvas: str, peer: Peer, epoch: str, receive: Any) -> None:
    gateway, caller = gateway_of(scope), connection_of(scope).caller
    session = None
    try:
        with gateway.tokens.while_in_force(caller, lambda: peer.refuse(unauthenticated())):
            session = Session(await gateway.engine.writer(canvas, caller), peer)
            current, continues = await gateway.epochs.meet(canvas, epoch)
            await session.join(current, continues=continues)
            scope["state"][LATER] = session.later
            while not peer.closing:
                # Only while this task has nothing in hand, so that messages keep their order.
                scope["state"][SHORTCUT] = session.take
                message = await receive()
                scope["state"][SHORTCUT] = None
                if message["type"] != "websocket.receive" or peer.closing:
                    break
                await session.receive(message.get("bytes") or b"")
    except Refusal as refusal:
        peer.refuse(refusal)
    except Exception:
        _log.exception("socket_crashed")
    finally:
        # The socket's own objects are a cycle, which must not keep the canvas.
        scope["state"][SHORTCUT] = scope["state"][LATER] = None
        peer.close(1000, "")
        if session is not None:
            session.leave()


async def _send_all(peer: Peer, send: Any) -> None:
    # If the client has gone, the receiving side ends by itself, once it has handed over all that was sent (rule P1).
    with suppress(OSError, RuntimeError, WebSocketDisconnect):
        async for message in peer.outgoing():
            await send({"type": "websocket.send", "bytes": message})
        code, reason = peer.closing or (1000, "")
        await send({"type": "websocket.close", "code": code, "reason": reason})


@post("/api/canvases/{canvas:str}/document", status_code=200, include_in_schema=False)
async def prepare_document(request: AnyRequest, canvas: str) -> Record:
    """The page asks for this while its script loads, so that its socket does not wait for the Yjs document."""
    writer = await gateway_of(request.scope).engine.writer(canvas, connection_of(request.scope).caller)
    with suppress(ReloadError):
        await writer.look(lambda: None, at_document=True)
    return {"ok": True}


ROUTES = [sync, prepare_document]
