"""One connected client, apart from its socket."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from impasto import metrics
from impasto.canvas.actors import Actor
from impasto.canvas.refusal import Refusal
from impasto.sync import protocol

_MAX_UNSENT_BYTES = 16 * 1024 * 1024
_MAX_UNSENT_MESSAGES = 20_000
_MAX_UNSTORED_BYTES = 256 * 1024
_BYTES_PER_UPDATE = 1_000
"""Counted on top of its size, so that a flood of small ones keeps no one else waiting long."""
_CLOSE_REASON_BYTES = 120
_CLOSE_CODES = {
    "UNAUTHENTICATED": protocol.UNAUTHENTICATED,
    "FORBIDDEN": protocol.FORBIDDEN,
    "UNKNOWN_CANVAS": protocol.NOT_FOUND,
}


def close_code(refusal: Refusal) -> int:
    return protocol.RECONNECT if refusal.kind == "failed" else _CLOSE_CODES.get(refusal.code, protocol.REFUSED)


class Peer:
    def __init__(self, actor: Actor, *, can_write: bool, wants_notices: bool) -> None:
        self.actor = actor
        self.can_write = can_write
        self.wants_notices = wants_notices
        self.synced = False
        """Whether it has been sent the document, and so can make sense of updates."""
        self.handled = 0
        """How many of its updates the writer has dealt with."""
        self.refused = False
        """Once one update is turned down, those behind it are dropped unread."""
        self.resyncs = 0
        self.awaiting_resync = False
        self.typing: tuple[str, tuple[str, str], float] | None = None
        """The turn, element, field and time of its last keystroke."""
        self.closing: tuple[int, str] | None = None
        self.ended = asyncio.Event()
        self.outlet: Callable[[Sequence[bytes]], bool] | None = None
        """Writes messages straight to the socket, if it can do so now. Otherwise they wait in `outgoing`."""
        self._unsent: deque[bytes] = deque()
        self._unsent_bytes = 0
        self._sendable = asyncio.Event()
        self._unstored_bytes = 0
        self._drained = asyncio.Event()

    def send(self, *messages: bytes) -> None:
        """Never waits: a client that does not read is dropped, and catches up when it reconnects."""
        if self.closing or (not self._unsent and self.outlet is not None and self.outlet(messages)):
            return
        if self._unsent_bytes > _MAX_UNSENT_BYTES or len(self._unsent) > _MAX_UNSENT_MESSAGES:
            self._unsent.clear()
            metrics.DROPPED_SOCKETS.add()
            self.close(protocol.RECONNECT, "This client fell too far behind.")
            return
        # A whole document may be larger than the limit, and must not count as falling behind.
        self._unsent_bytes += sum(min(len(message), _MAX_UNSENT_BYTES // 4) for message in messages)
        self._unsent += messages
        self._sendable.set()

    def notify(self, notice_type: str, **fields: Any) -> None:
        if self.wants_notices:
            self.send(protocol.notice(notice_type, **fields))

    def refuse(self, refusal: Refusal, update: int | None = None) -> None:
        """Say why, and hang up. `update` is the number, from 0, of the update at fault."""
        metrics.REFUSALS.add(refusal.code)
        if refusal.kind == "failed":
            self.close(protocol.RECONNECT, refusal.reason)
            return
        if self.wants_notices:
            self.notify("refused", code=refusal.code, reason=refusal.reason, hint=refusal.hint, update=update)
        else:
            self.send(protocol.denial(str(refusal)))
        self.close(close_code(refusal), refusal.reason)

    def close(self, code: int, reason: str) -> None:
        self.closing = self.closing or (code, reason.encode()[:_CLOSE_REASON_BYTES].decode(errors="ignore"))
        for event in (self.ended, self._sendable, self._drained):
            event.set()

    async def outgoing(self) -> AsyncIterator[bytes]:
        while self._unsent or not self.closing:
            if self._unsent:
                yield self._unsent[0]  # It stays there until it is sent, so that none goes past it by the outlet.
                if self._unsent:
                    self._unsent_bytes -= min(len(self._unsent.popleft()), _MAX_UNSENT_BYTES // 4)
            else:
                self._sendable.clear()
                await self._sendable.wait()

    @property
    def is_ahead(self) -> bool:
        """Whether it has sent much more than is stored."""
        return self._unstored_bytes > _MAX_UNSTORED_BYTES

    def queued(self, size: int) -> None:
        self._unstored_bytes += size + _BYTES_PER_UPDATE

    async def drained(self) -> None:
        while self._unstored_bytes and not self.closing:
            self._drained.clear()
            await self._drained.wait()

    def dequeued(self, size: int) -> None:
        self._unstored_bytes -= size + _BYTES_PER_UPDATE
        if not self._unstored_bytes:
            self._drained.set()
