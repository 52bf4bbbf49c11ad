"""uvicorn's protocols, with bounds on what one connection can make the server hold. uvicorn has none of these."""

import asyncio
import resource
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from impasto import metrics
from impasto.canvas.refusal import Refusal
from impasto.gateway.allowances import MIB, SMALL_BYTES, Allowance, Held, Limits
from impasto.gateway.rationing import ALLOWANCE
from impasto.gateway.socket_protocol import SocketProtocol

_MAX_HEAD_BYTES = 128 * 1024
_MAX_PIPELINED = 256
_COUNTED_REPLY_BYTES = 32 * MIB
"""At most, so that one huge download does not end the others."""
_SLOWEST_BYTES_A_SECOND = 1024
_OWN_FILES = 256
_TRY_AGAIN_LATER = 1013


def http_protocol() -> type[HttpToolsProtocol]:
    limits = Limits()
    wanted = 2 * (limits.calls + limits.sockets) + 4_000
    settings = {
        "most": max(_OWN_FILES, _allow_files(wanted + _OWN_FILES) - _OWN_FILES),
        "seconds": limits.stall_seconds,
    }
    return type("HttpProtocol", (_HttpProtocol,), settings)


def _allow_files(wanted: int) -> int:
    """Most systems start a process with 1,024, and let it ask for more. Gives how many of them it may open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(wanted, soft) if soft >= 0 else wanted


class _HttpProtocol(HttpToolsProtocol):
    most: int
    seconds: int
    _head_bytes = _body_bytes = _drains = 0
    _unread: tuple[Held, int] | None = None
    _review: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > self.most:
            self._drop("TOO_MANY_CONNECTIONS")
        else:
            self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        """Pings watch it from here on, and `connection_lost` is never called."""
        super().handle_websocket_upgrade()
        self._end()
        self.parser = None  # type: ignore[assignment]  # The two are a cycle.

    def _end(self) -> None:
        self._release()
        if self._review:
            self._review.cancel()

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MAX_HEAD_BYTES and self in self.connections:
            self.send_400_response(f"A request's line and headers can be at most {_MAX_HEAD_BYTES // 1024} KiB.")
        elif len(self.pipeline) > _MAX_PIPELINED:
            self._drop("TOO_MANY_PIPELINED")

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0  # Headers can follow a body too.
        self._body_bytes += len(body)
        super().on_body(body)

    def pause_writing(self) -> None:
        """A route ends once its reply is handed over, so the reply is counted from here on."""
        super().pause_writing()
        if self._unread is None and self.cycle and (allowance := self.cycle.scope["state"].get(ALLOWANCE)):
            size = min(self.transport.get_write_buffer_size(), _COUNTED_REPLY_BYTES)
            try:
                allowance.replies.take(size)
                self._unread = allowance.replies, size
            except Refusal:
                self.loop.call_soon(self._drop, "UNREAD_REPLIES")

    def resume_writing(self) -> None:
        self._drains += 1
        self._release()
        super().resume_writing()

    def _release(self) -> None:
        if self._unread:
            self._unread[0].add(-self._unread[1])
            self._unread = None

    def _watch(self, last: object = None, body_bytes: int = 0) -> None:
        """Drop a client that has kept the server waiting for the same thing ever since the last look."""
        awaited, has_sent = self._awaited(), self._body_bytes - body_bytes > self.seconds * _SLOWEST_BYTES_A_SECOND
        if awaited is not None and awaited == last and not has_sent:
            self._drop("STALLED")
        else:
            self._review = self.loop.call_later(self.seconds, self._watch, awaited, self._body_bytes)

    def _awaited(self) -> object:
        cycle = self.cycle
        if unsent := self.transport.get_write_buffer_size():
            return self._drains, unsent
        if cycle is None or cycle.response_complete:
            return None if self.timeout_keep_alive_task else (cycle,)
        return cycle if cycle.more_body and not self.flow.read_paused else None

    def _drop(self, code: str) -> None:
        metrics.REFUSALS.add(code)
        self.transport.abort()


class BoundedSocket(SocketProtocol):
    """A socket over its token's rate is read more slowly, so that no edit is lost (rule P1)."""

    _allowance: Allowance | None = None
    _arriving = _counted = _in_hand = _owed = 0
    """Bytes of the unfinished message, how many of those are counted, counted bytes of whole ones, and messages that
    came too fast."""

    def data_received(self, data: bytes) -> None:
        self._arriving += len(data)
        super().data_received(data)
        if self._arriving > SMALL_BYTES and not self.close_sent:
            self._count()

    def _count(self) -> None:
        if (allowance := self._allowance or self._find_allowance()) is None:
            self.transport.abort()  # It has not waited for the handshake's answer.
            return
        allowance.bodies.add(-self._counted)
        try:
            allowance.bodies.take(self._arriving)
            self._counted = self._arriving
        except Refusal as refusal:
            # Sockets that each waited with half a message would wait for each other. The client sends it again.
            self._counted = 0
            metrics.REFUSALS.add(refusal.code)
            self.conn.fail(_TRY_AGAIN_LATER, refusal.reason)
            self.handle_parser_exception()

    def handle_parser_exception(self) -> None:
        """Closing with data unread resets the connection, and a client that is still sending would never learn why.

        So this only stops writing. The failed parser drops what still arrives, until the client hangs up.
        """
        if self.close_sent or self.transport.is_closing():
            return
        close, self.close_sent, self.frames = self.conn.close_sent, True, []
        assert close is not None
        self.queue.put_nowait({"type": "websocket.disconnect", "code": close.code, "reason": close.reason})
        self.transport.write(b"".join(self.conn.data_to_send()))
        self.transport.write_eof()
        self.read_paused = False
        self.transport.resume_reading()
        self.close_timer = self.loop.call_later(self.close_timeout, self.transport.abort)

    def _find_allowance(self) -> Allowance | None:
        self._allowance = self.scope["state"].get(ALLOWANCE) if hasattr(self, "scope") else None
        return self._allowance

    def send_receive_event_to_app(self) -> None:
        self._in_hand += self._counted
        self._arriving = self._counted = 0
        allowance = self._allowance or self._find_allowance()
        if self._owed or (allowance and not allowance.messages.take()):
            self._owed += 1
        if self._owed or self._in_hand:
            WebSocketsSansIOProtocol.send_receive_event_to_app(self)
        else:
            super().send_receive_event_to_app()

    async def receive(self) -> Any:
        if self._in_hand and self._allowance and self.queue.empty():
            self._allowance.bodies.add(-self._in_hand)
            self._in_hand = 0
        message = await super().receive()
        if self._owed and self._allowance:
            await self._allowance.messages.wait()
            self._owed -= 1
        return message

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:
            self.conn.data_to_send()  # Pongs would pile up for a client that pings and never reads.

    def connection_lost(self, exc: Exception | None) -> None:
        if self._allowance:
            self._allowance.bodies.add(-self._counted - self._in_hand)
            self._counted = self._in_hand = 0
        super().connection_lost(exc)
