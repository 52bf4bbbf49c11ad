"""The gRPC service impasto.v1.Canvas."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, NoReturn

import grpc
import msgspec
import structlog
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError
from grpc_reflection.v1alpha import reflection

from impasto import metrics
from impasto.canvas.refusal import Refusal, invalid
from impasto.canvas.values import Record
from impasto.engine.ids import request_id
from impasto.engine.rights import Caller
from impasto.eventlog.events import Event
from impasto.gateway.allowances import SMALL_BYTES, allowances
from impasto.gateway.context import MAX_CALL_BYTES, Gateway
from impasto.gateway.envelopes import http_status
from impasto.gateway.grpc_gathering import Gathering
from impasto.gateway.grpc_messages import POOL, SERVICE, reply_class, request_class, to_arguments, to_reply
from impasto.gateway.guard import bearer
from impasto.pacing import Pacer, compute
from impasto.tools.call import Connection

_Context = grpc.aio.ServicerContext[Any, Any]
_STATUS = {
    401: grpc.StatusCode.UNAUTHENTICATED,
    403: grpc.StatusCode.PERMISSION_DENIED,
    404: grpc.StatusCode.NOT_FOUND,
    409: grpc.StatusCode.FAILED_PRECONDITION,
    413: grpc.StatusCode.RESOURCE_EXHAUSTED,
    429: grpc.StatusCode.RESOURCE_EXHAUSTED,
    500: grpc.StatusCode.INTERNAL,
    503: grpc.StatusCode.UNAVAILABLE,
}
_METADATA_BYTES = 4_000  # Clients refuse a status whose metadata passes 8 KB.
_EVENT_BYTES = 64_000
_LARGE_BYTES = 4_000
_WAIT_SECONDS = 1


def tool_of(method: MethodDescriptor) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", method.name).lower()


def create_server(gateway: Gateway, *, shares_port: bool) -> grpc.aio.Server:
    # Its guards against a fork cost every call some locking, and this process only forks to run other programs.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # With grpc's default of SO_REUSEPORT, two servers could share a port and each get half the calls.
    server = grpc.aio.server(
        options=[
            ("grpc.so_reuseport", int(shares_port)),
            ("grpc.max_receive_message_length", MAX_CALL_BYTES),
            ("grpc.enable_channelz", 0),
        ]
    )
    handlers = {method.name: _Method(gateway, method).handler() for method in SERVICE.methods}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)])
    reflection.enable_server_reflection([SERVICE.full_name, reflection.SERVICE_NAME], server, POOL)
    return server


class _Method:
    def __init__(self, gateway: Gateway, method: MethodDescriptor) -> None:
        self._gateway, self._streams, self._allowances = gateway, method.server_streaming, allowances()
        self._tool, self._request, self._reply = tool_of(method), request_class(method), reply_class(method)
        self._gathering = Gathering() if self._tool == "edit_canvas" else nullcontext()

    def handler(self) -> "grpc.RpcMethodHandler[Any, Any]":
        """The request is taken as a stream, which is the same on the wire, so that a stranger's is never read."""
        if self._streams:
            return grpc.stream_stream_rpc_method_handler(self._serve)
        return grpc.stream_unary_rpc_method_handler(self._serve)

    async def _serve(self, _: object, context: _Context) -> bytes:
        structlog.contextvars.bind_contextvars(request=request_id())
        tokens, metadata = self._gateway.tokens, dict(context.invocation_metadata() or ())
        try:
            await tokens.cluster.in_force()
            return await self._within_allowance(
                tokens.authenticate(bearer(str(metadata.get("authorization", "")))), context
            )
        except Refusal as refusal:
            metrics.REFUSALS.add(refusal.code)
            await _abort(context, refusal.envelope())

    async def _within_allowance(self, caller: Caller, context: _Context) -> bytes:
        allowance = self._allowances[caller.token]
        held, size = allowance.sockets if self._streams else allowance.calls, 0
        allowance.begin(held)
        try:
            async with allowance.reads:
                body = await context.read() or b""
                if len(body) > SMALL_BYTES:
                    await allowance.make_room(len(body))
                    size = len(body)
            return await (self._watch if self._streams else self._call)(caller, body, context)
        finally:
            held.add(-1)
            allowance.bodies.add(-size)

    def _arguments(self, body: bytes) -> Record:
        try:
            return to_arguments(self._request.FromString(body))
        except DecodeError:
            raise invalid("INVALID_ARGUMENTS", "The message is not valid Protobuf.", "Use canvas.proto.") from None

    async def _call(self, caller: Caller, body: bytes, context: _Context) -> bytes:
        async with self._gathering:
            arguments = await compute(len(body) > _LARGE_BYTES, self._arguments, body)
            envelope = await self._gateway.toolbox.call(self._tool, arguments, Connection(caller))
        if not envelope["ok"]:
            await _abort(context, envelope)
        if self._tool == "call_tool":
            shared = {key: envelope[key] for key in ("ok", "revision", "turnId") if key in envelope}
            envelope = shared | {"result": envelope}
        return to_reply(self._reply, envelope)

    async def _watch(self, caller: Caller, body: bytes, context: _Context) -> NoReturn:
        engine, pacer, asked = self._gateway.engine, Pacer(), self._arguments(body)
        canvas, after = asked.get("canvasId") or caller.canvas or "", asked.get("afterRevision", 0)
        if after > (revision := await engine.revision(canvas, caller)):
            reason = f"The canvas is only at revision {revision}."
            raise invalid("UNKNOWN_REVISION", reason, "Send one that you have seen.")
        while not engine.closing:
            self._gateway.tokens.check(caller)
            for event in await engine.events(canvas, caller, after):
                for part in _parts(event):
                    self._gateway.tokens.check(caller)
                    await context.write(to_reply(self._reply, part))
                    await pacer.pause()
                after = event.revision
            await engine.wait_past(canvas, caller, after, _WAIT_SECONDS)
        await context.abort(grpc.StatusCode.UNAVAILABLE, "The server is stopping. Resume from the last revision seen.")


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


async def _abort(context: _Context, envelope: Record) -> NoReturn:
    status = _STATUS.get(http_status(envelope), grpc.StatusCode.INVALID_ARGUMENT)
    encoded = msgspec.json.encode(envelope)
    if len(encoded) > _METADATA_BYTES:
        encoded = msgspec.json.encode(
            {k: v[:200] if isinstance(v, str) else v for k, v in envelope.items() if not isinstance(v, list)}
        )
    details = f"{envelope['code']}: {envelope['reason']} {envelope['hint']}".encode()[:800].decode(errors="ignore")
    await context.abort(status, details, (("impasto-envelope-bin", encoded),))
