"""Running each tool call on the node that has its canvas."""

import hashlib
from functools import partial

import msgspec
import structlog
from msgspec import Struct, field

from impasto import metrics
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.cluster.cluster import unconfirmed
from impasto.engine.ids import request_id
from impasto.eventlog.calls import CallRecorder
from impasto.pacing import compute
from impasto.tools.call import Connection, Services
from impasto.tools.registry import TOOLS, Arguments
from impasto.tools.toolbox import Toolbox, encode_arguments

_CALL = "call"
_LARGE_BYTES = 100_000


class _Named(Struct):
    """What forwarding needs of the arguments. The node that runs the call checks them."""

    canvas: str | None = field(default=None, name="canvasId")
    request_id: str | None = field(default=None, name="requestId")
    user_id: str | None = None
    session_id: str | None = None


_decode_named = msgspec.json.Decoder(_Named).decode
_decode_head = msgspec.json.Decoder(tuple[str, Connection]).decode
_decode_answer = msgspec.json.Decoder(tuple[Record, View | None]).decode


class ForwardingToolbox(Toolbox):
    def __init__(self, services: Services, recorder: CallRecorder) -> None:
        super().__init__(services, recorder)
        self._cluster = services.engine.cluster
        self._cluster.offer(_CALL, self._answer)

    async def call(self, name: str, arguments: bytes | Record | Arguments, connection: Connection) -> Record:
        if name in TOOLS and TOOLS[name].delegates:  # The call that it makes is forwarded, as the read or write it is.
            return await super().call(name, arguments, connection)
        try:
            body = _encoded(arguments)  # A tool may change its arguments before it finds its canvas elsewhere.
        except Refusal:
            return await super().call(name, arguments, connection)
        named, is_in_doubt = _named_in(body), False

        def is_repeatable() -> bool:
            nonlocal is_in_doubt
            is_in_doubt = _may_write(name)
            return not is_in_doubt or named.request_id is not None

        here = partial(self._call_here, name, arguments, connection, named)
        try:
            answer = await self._cluster.wherever(here, partial(self._send, name, body, connection), is_repeatable)
        except Refusal as refusal:
            metrics.REFUSALS.add(refusal.code)
            answer = refusal.envelope()
        return unconfirmed().envelope() if is_in_doubt and answer.get("kind") == "failed" else answer

    async def _call_here(
        self, name: str, arguments: bytes | Record | Arguments, connection: Connection, named: _Named
    ) -> Record:
        await self._cluster.in_force()
        self.services.check_token(connection.caller)  # It may have been revoked while this node could not hear.
        canvas = named.canvas or connection.canvas or connection.caller.canvas
        if named.user_id is not None or named.session_id is not None:  # These pick a canvas of their own.
            return await super().call(name, arguments, connection)
        if canvas:
            await self.services.engine.locate(canvas)
        if named.request_id is None or not _may_write(name) or (canvas and self._cluster.holds(canvas)):
            return await super().call(name, arguments, connection)
        # No canvas brings this write's repeats to one node, so its request id does (rule A4).
        request = hashlib.sha256(f"{name} {connection.caller.user} {named.request_id}".encode()).hexdigest()
        async with self._cluster.alone(f"request.{request[:32]}"):
            return await super().call(name, arguments, connection)

    async def _send(self, name: str, body: bytes, connection: Connection, node: str) -> Record:
        metrics.FORWARDED.add("call")
        asking = self._cluster.ask(node, _CALL, msgspec.json.encode((name, connection)) + b"\n" + body)
        reply = await (asking if _may_write(name) else self.services.engine.unless_closing(asking))
        answer, view = await compute(len(reply) > _LARGE_BYTES, _decode_answer, reply)
        if connection.tab is not None and view is not None:
            connection.tab.view = view
        return answer

    async def _answer(self, question: bytes) -> bytes:
        structlog.contextvars.bind_contextvars(request=request_id())
        head, _, body = question.partition(b"\n")
        name, connection = _decode_head(head)
        answer = await self._call_here(name, body, connection, _named_in(body))
        return msgspec.json.encode((answer, connection.tab and connection.tab.view))


def _may_write(name: str) -> bool:
    return name in TOOLS and TOOLS[name].writes


def _encoded(arguments: bytes | Record | Arguments) -> bytes:
    if isinstance(arguments, Arguments):
        return msgspec.json.encode(arguments)
    return arguments if isinstance(arguments, bytes) else encode_arguments(arguments)


def _named_in(body: bytes) -> _Named:
    try:
        return _decode_named(body.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _Named()
