"""Carrying a request or a socket for another node's canvas to that node, as plain ASGI messages.

So whatever a node keeps in memory for a canvas, such as its room, its chats and its exports, is reached from any node.
"""

import asyncio
import re
from contextlib import closing, suppress
from functools import partial
from typing import Any

import msgspec
import structlog
from litestar.types import ASGIApp, Receive, Scope, Send

from impasto import metrics
from impasto.canvas.refusal import Refusal, failed
from impasto.cluster.channel import BrokenError, Channel
from impasto.cluster.cluster import answer_in, unconfirmed
from impasto.engine.ids import request_id
from impasto.gateway.context import Gateway
from impasto.gateway.refusing import refuse
from impasto.sync.protocol import RECONNECT
from impasto.tools.call import Connection

_TOPIC = "asgi"
_OF_A_CANVAS = re.compile(r"/(?:api/canvases|sync)/([^/]+)(?!.*/thumbnail\.png$)(?:/|$)")
_CARRIED = ("type", "http_version", "method", "scheme", "path", "raw_path", "root_path", "query_string")
_SECRET_HEADERS = (b"authorization", b"cookie")
_MESSAGE, _BINARY = range(2)
"""Tags. A socket's binary message crosses bare, so that one sent to many sockets is seen to be the same."""

_decode_opening = msgspec.msgpack.Decoder(tuple[str, dict[str, Any], list[tuple[bytes, bytes]], Connection]).decode


class Tunnel:
    """It stands behind the guard, so what it carries is authenticated already."""

    def __init__(self, app: ASGIApp, gateway: Gateway) -> None:
        self._app, self._engine, self._tokens = app, gateway.engine, gateway.tokens
        self._cluster = gateway.engine.cluster
        self._cluster.offer_channel(_TOPIC, self._serve)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = scope.get("state", {}).get("connection")
        if connection is None or (found := _OF_A_CANVAS.match(scope["path"])) is None:
            return await self._app(scope, receive, send)
        canvas = found[1]
        try:
            channel = await self._cluster.wherever(
                partial(self._admit, canvas, connection),
                partial(self._open, canvas, scope, connection),
                repeatable=lambda: True,
            )
        except Refusal as refusal:
            return await refuse(scope, send, refusal)
        if channel is None:
            return await self._app(scope, receive, send)
        metrics.FORWARDED.add(scope["type"])
        with closing(channel):
            return await _relay(channel, scope, receive, send)

    async def _admit(self, canvas: str, connection: Connection) -> Channel | None:
        await self._cluster.in_force()
        self._tokens.check(connection.caller)  # It may have been revoked while this node could not hear.
        await self._engine.locate(canvas)
        return None

    async def _open(self, canvas: str, scope: Any, connection: Connection, node: str) -> Channel:
        """Nothing of the request is read until the other node accepts it, so until then it can go elsewhere."""
        carried = {key: scope[key] for key in _CARRIED if key in scope}
        headers = [header for header in scope["headers"] if header[0] not in _SECRET_HEADERS]
        channel = self._cluster.open(node, _TOPIC)
        try:
            await channel.send(msgspec.msgpack.encode((canvas, carried, headers, connection)))
            await answer_in(channel)
            await channel.send(b"")
        except BaseException:
            channel.close()
            raise
        return channel

    async def _serve(self, channel: Channel) -> None:
        structlog.contextvars.bind_contextvars(request=request_id())
        canvas, scope, headers, connection = _decode_opening((await channel.receive())[1])
        await self._admit(canvas, connection)
        await channel.send(b"")
        await channel.receive()  # A node that wakes from a pause must not run what was given up on long ago.
        is_socket = scope["type"] == "websocket"

        async def receive() -> Any:
            try:
                return await _take(channel, "websocket.receive")
            except BrokenError:
                return {"type": "websocket.disconnect", "code": 1006} if is_socket else {"type": "http.disconnect"}

        async def send(message: Any) -> None:
            try:
                await _put(channel, message)
            except BrokenError as error:  # As uvicorn does when its client has gone.
                if is_socket:
                    raise ConnectionResetError from error

        scope |= {"headers": headers, "state": {"connection": connection}, "asgi": {"version": "3.0"}}
        scope |= {"server": None, "client": None, "subprotocols": []}
        with suppress(ConnectionResetError):  # The client left before its socket was accepted.
            await self._app(scope, receive, send)  # type: ignore[arg-type]


async def _put(channel: Channel, message: Any) -> None:
    if (content := message.get("bytes")) is not None:
        await channel.send(bytes(content), _BINARY)
    else:
        await channel.send(msgspec.msgpack.encode(message), _MESSAGE)


async def _take(channel: Channel, binary_type: str) -> Any:
    tag, content = await channel.receive()
    return {"type": binary_type, "bytes": content} if tag == _BINARY else msgspec.msgpack.decode(content)


async def _relay(channel: Channel, scope: Any, receive: Any, send: Any) -> None:
    async def inward() -> None:
        with closing(channel), suppress(BrokenError):
            while not (message := await receive())["type"].endswith(".disconnect"):
                await _put(channel, message)

    reading, last = asyncio.create_task(inward()), {"type": ""}
    try:
        while not _is_final(last):
            last = await _take(channel, "websocket.send")
            # If the client has gone, `inward` ends the channel, once it has handed over all that was sent (rule P1).
            with suppress(OSError, RuntimeError):
                await send(last)
    except BrokenError:
        with suppress(OSError, RuntimeError):
            await _cut_short(scope, send, has_begun=bool(last["type"]))
    finally:
        reading.cancel()


def _is_final(message: Any) -> bool:
    is_last_body = message["type"] == "http.response.body" and not message.get("more_body")
    return is_last_body or message["type"] == "websocket.close"


async def _cut_short(scope: Any, send: Any, *, has_begun: bool) -> None:
    """An answer that has begun is left unfinished, and uvicorn then hangs up."""
    cause = "The node that has this canvas stopped answering."
    if not has_begun:
        is_read = scope.get("method", "GET") in ("GET", "HEAD")
        await refuse(scope, send, failed("NODE_UNAVAILABLE", cause, "Try again.") if is_read else unconfirmed())
    elif scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": RECONNECT, "reason": cause})
