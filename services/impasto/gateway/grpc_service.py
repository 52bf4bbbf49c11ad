"""The gRPC service impasto.v1.Canvas, and reflection, as an ASGI application."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

import msgspec
import structlog
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError

from impasto import metrics
from impasto.canvas.refusal import Refusal, internal, invalid
from impasto.canvas.values import Record
from impasto.engine.ids import request_id
from impasto.engine.rights import Caller
from impasto.eventlog.events import Event
from impasto.gateway.allowances import SMALL_BYTES, allowances
from impasto.gateway.context import MAX_CALL_BYTES, Gateway
from impasto.gateway.grpc_messages import POOL, SERVICE, reply_class, request_class, to_arguments, to_reply
from impasto.gateway.grpc_wire import UNAVAILABLE, UNIMPLEMENTED, Exchange, HungUpError, unreadable
from impasto.gateway.guard import bearer
from impasto.pacing import Pacer, compute
from impasto.tools.call import Connection

_EVENT_BYTES = 64_000
_LARGE_BYTES = 4_000
_WAIT_SECONDS = 1

_log = structlog.get_logger()


def tool_of(method: MethodDescriptor) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", method.name).lower()


class GrpcApp:
    def __init__(self, gateway: Gateway) -> None:
        self._routes: dict[str, Callable[[Exchange, Any], Awaitable[None]]] = {
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": _reflect,
            **{f"/{SERVICE.full_name}/{method.name}": _Method(gateway, method).serve for method in SERVICE.methods},
        }

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        structlog.contextvars.bind_contextvars(request=request_id())
        exchange = Exchange(receive, send)
        with suppress(HungUpError):
            try:
                await self._routes.get(scope["path"], _unknown)(exchange, scope)
            except Refusal as refusal:
                metrics.REFUSALS.add(refusal.code)
                await exchange.refuse(refusal.envelope())
            except HungUpError:
                raise
            except Exception:
                _log.exception("route_crashed", path=scope["path"])
                await exchange.refuse(internal().envelope())


async def _unknown(exchange: Exchange, _: Any) -> None:
    await exchange.end(UNIMPLEMENTED, "There is no such method. Reflection and canvas.proto list them.")


async def _reflect(exchange: Exchange, _: Any) -> None:
    """It needs no token. Its library brings all of grpcio with it, and so is loaded by the first call."""
    library = await asyncio.to_thread(import_module, "grpc_reflection.v1alpha.reflection")
    question = import_module("grpc_reflection.v1alpha.reflection_pb2").ServerReflectionRequest

    async def questions() -> AsyncIterator[Any]:
        while await exchange.next_size(SMALL_BYTES) is not None:
            yield _parsed(question, await exchange.read(SMALL_BYTES))

    servicer, pacer = library.aio.ReflectionServicer([SERVICE.full_name, library.SERVICE_NAME], POOL), Pacer()
    async for answer in servicer.ServerReflectionInfo(questions(), None):
        await exchange.write(answer.SerializeToString())
        await pacer.pause()
    await exchange.end()


def _parsed(kind: Any, body: bytes) -> Any:
    try:
        return kind.FromString(body)
    except DecodeError:
        raise unreadable("is not valid Protobuf") from None


class _Method:
    def __init__(self, gateway: Gateway, method: MethodDescriptor) -> None:
        self._gateway, self._streams, self._allowances = gateway, method.server_streaming, allowances()
        self._tool, self._request, self._reply = tool_of(method), request_class(method), reply_class(method)

    async def serve(self, exchange: Exchange, scope: Any) -> None:
        tokens = self._gateway.tokens
        await tokens.cluster.in_force()
        caller = tokens.authenticate(bearer(dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")))
        allowance = self._allowances[caller.token]
        held, counted = allowance.sockets if self._streams else allowance.calls, 0
        allowance.begin(held)
        try:
            if (size := await exchange.next_size(MAX_CALL_BYTES)) is None:
                raise unreadable("is missing")
            if size > SMALL_BYTES:
                await allowance.make_room(size)
                counted = size
            body = await exchange.read(MAX_CALL_BYTES)
            arguments = await compute(len(body) > _LARGE_BYTES, self._arguments, body)
            await (self._watch if self._streams else self._call)(caller, arguments, exchange)
        finally:
            held.add(-1)
            allowance.bodies.add(-counted)

    def _arguments(self, body: bytes) -> Record:
        return to_arguments(_parsed(self._request, body))

    async def _call(self, caller: Caller, arguments: Record, exchange: Exchange) -> None:
        envelope = await self._gateway.toolbox.call(self._tool, arguments, Connection(caller))
        if not envelope["ok"]:
            await exchange.refuse(envelope)
            return
        if self._tool == "call_tool":
            shared = {key: envelope[key] for key in ("ok", "revision", "turnId") if key in envelope}
            envelope = shared | {"result": envelope}
        await exchange.write(to_reply(self._reply, envelope), is_last=True)

    async def _watch(self, caller: Caller, asked: Record, exchange: Exchange) -> None:
        engine, pacer = self._gateway.engine, Pacer()
        canvas, after = asked.get("canvasId") or caller.canvas or "", asked.get("afterRevision", 0)
        if after > (revision := await engine.revision(canvas, caller)):
            reason = f"The canvas is only at revision {revision}."
            raise invalid("UNKNOWN_REVISION", reason, "Send one that you have seen.")
        hung_up = asyncio.create_task(exchange.until_hung_up())
        try:
            while not engine.closing and not hung_up.done():
                self._gateway.tokens.check(caller)
                for event in await engine.events(canvas, caller, after):
                    for part in _parts(event):
                        self._gateway.tokens.check(caller)
                        await exchange.write(to_reply(self._reply, part))
                        await pacer.pause()
                    after = event.revision
                await engine.wait_past(canvas, caller, after, _WAIT_SECONDS)
        finally:
            hung_up.cancel()
        await exchange.end(UNAVAILABLE, "The server is stopping. Resume from the last revision seen.")


def _parts(event: Event) -> Iterator[Record]:
    """Clients refuse a message of over 4 MB by default, and an import can be many times that."""
    head = {
        "revision": event.revision,
        "type": event.type,
        "time": event.time,
        "turnId": event.turn,
        "tool": event.tool,
    }
    head["actor"] = msgspec.to_builtins(event.actor)
    changes: list[Record] = []
    size = 0
    for change in event.changes:
        if size > _EVENT_BYTES:
            yield head | {"changes": changes, "continues": True}
            changes, size = [], 0
        encoded = msgspec.json.encode(change)
        changes.append(msgspec.json.decode(encoded))
        size += len(encoded)
    yield head | {"changes": changes}
