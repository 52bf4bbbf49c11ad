"""For presented components: the JSON WebSocket of their events, and their drawings for the web client."""

import asyncio
import re
from contextlib import suppress
from typing import Any

import msgspec
import structlog
from litestar import Response, WebSocket, post, websocket
from litestar.exceptions import WebSocketDisconnect

from impasto.canvas.refusal import Refusal, internal, invalid, quoted
from impasto.canvas.values import Record
from impasto.gateway.context import AnyRequest, gateway_of, reached, read_body
from impasto.gateway.guard import connection_of
from impasto.gateway.tokens import unauthenticated
from impasto.render.cards import drawing_of
from impasto.sync import protocol
from impasto.sync.peer import close_code
from impasto.tools.present.components import COMPONENTS
from impasto.tools.present.feed import Feed, Position
from impasto.tools.present.sessions import Address, address_of_canvas, address_of_session
from impasto.tools.toolbox import decode_json

_CHANNEL = re.compile(r"user:([^\x00-\x1f]{1,128}?)(?::session:([^\x00-\x1f]{1,128}))?")
_POSITION = re.compile(r"([0-9]{1,15})(?:\.([0-9]{1,9}))?")
_ELEMENT = msgspec.json.Decoder(dict[str, Any])
_ELEMENT_BYTES, _FAREWELL_SECONDS = 8 * 2**20, 2

_Socket = WebSocket[Any, Any, Any]
_log = structlog.get_logger()


@post(
    "/api/canvases/{canvas:str}/cards",
    status_code=200,
    summary="Lay out a presented component, given as its fields",
    takes="application/json",
)
async def draw_card(request: AnyRequest, canvas: str) -> Response[bytes]:
    """It takes the fields and not an id, since the editor also draws what is being resized or is not yet saved."""
    await reached(request, canvas)
    hint = f"Send the fields of an element of one of these kinds: {', '.join(COMPONENTS)}."
    element = decode_json(await read_body(request, _ELEMENT_BYTES), _ELEMENT, hint)
    if (kind := COMPONENTS.get(str(element.get("kind")))) is None:
        raise invalid("UNKNOWN_KIND", "That is not a presented component.", hint)
    return Response(await asyncio.to_thread(drawing_of, kind, element), media_type="application/json")


@websocket("/events")
async def events(socket: _Socket) -> None:
    caller, revoked = connection_of(socket.scope).caller, asyncio.Event()
    await socket.accept()
    tasks = [asyncio.create_task(work) for work in (_tell(socket), _until_gone(socket), revoked.wait())]
    code, refusal = protocol.RECONNECT, None
    try:
        with gateway_of(socket.scope).tokens.while_in_force(caller, revoked.set):
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if revoked.is_set():
            raise unauthenticated()
        if tasks[0].done():
            tasks[0].result()
    except Refusal as error:
        refusal = error
    except Exception:
        _log.exception("events_crashed")
        refusal = internal()
    finally:
        for task in tasks:
            task.cancel()
    with suppress(OSError, RuntimeError, WebSocketDisconnect):
        async with asyncio.timeout(_FAREWELL_SECONDS):  # A client that never reads is not waited for.
            if refusal is not None:
                await _send(socket, {**refusal.envelope(), "type": "error"})
            await socket.close(close_code(refusal) if refusal else code, refusal.code if refusal else None)


async def _tell(socket: _Socket) -> None:
    since, wanted = _position(socket.query_params.get("since")), socket.query_params.get("types")
    types = wanted and {"connected", *(name.strip() for name in wanted.split(","))}
    feed = Feed(gateway_of(socket.scope).engine, connection_of(socket.scope).caller, await _address(socket))
    async for message in feed.messages(since):
        if not types or message["type"] in types:
            try:
                await _send(socket, message)
            except (OSError, RuntimeError, WebSocketDisconnect):
                return


async def _send(socket: _Socket, message: Record) -> None:
    await socket.send_text(msgspec.json.encode(message).decode())


async def _until_gone(socket: _Socket) -> None:
    """Nothing that a client says means anything here."""
    with suppress(WebSocketDisconnect):
        while (await socket.receive())["type"] == "websocket.receive":
            pass


async def _address(socket: _Socket) -> Address:
    services, connection = gateway_of(socket.scope).toolbox.services, connection_of(socket.scope)
    channel, canvas = socket.query_params.get("channel"), connection.canvas or connection.caller.canvas
    user, session = socket.query_params.get("user_id"), socket.query_params.get("session_id")
    if channel is None and canvas and not (user or session):
        return await address_of_canvas(services.engine, connection.caller, canvas)
    if channel is None:
        return await address_of_session(services, connection.caller, user or None, session or None)
    if (named := _CHANNEL.fullmatch(channel)) is None:
        hint = "A channel is user:USER or user:USER:session:SESSION."
        raise invalid("INVALID_ARGUMENTS", f"{quoted(channel)} is not a channel.", hint)
    return await address_of_session(services, connection.caller, named[1], named[2])


def _position(since: str | None) -> Position | None:
    if since is None:
        return None
    if (found := _POSITION.fullmatch(since)) is None:
        raise invalid(
            "INVALID_ARGUMENTS", f"{quoted(since)} is not a cursor.", "Use a message's cursor, or a revision."
        )
    return int(found[1]), int(found[2] or 0)


ROUTES = [draw_card, events]
