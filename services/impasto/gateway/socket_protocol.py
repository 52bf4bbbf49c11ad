"""uvicorn's WebSocket protocol, with less work for each message. An app must also work without what this offers."""

import struct
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.protocol import OPEN

SHORTCUT, OUTLET, LATER = "shortcut", "outlet", "later"

_MOST_UNREAD = 4_096
_BINARY = 0x82
_SHORT, _MEDIUM, _LONG = struct.Struct("!BB").pack, struct.Struct("!BBH").pack, struct.Struct("!BBQ").pack


class SocketProtocol(WebSocketsSansIOProtocol):
    _unread = b""
    _state: Mapping[str, Any] = MappingProxyType({})

    async def run_asgi(self) -> None:
        self._state = self.scope["state"]
        self.scope["state"][OUTLET] = self._send_now
        await super().run_asgi()
        self.scope["state"][OUTLET] = None  # Or only the cycle collector could free this.
        if self.transport.get_write_buffer_size():  # Closing waits for it to be read, which may be never.
            self.loop.call_later(self.close_timeout, self.transport.abort)

    def data_received(self, data: bytes) -> None:
        """Parsing a message on waking for it costs several times as much as parsing it among many others.

        An app that would not look at it yet puts a function in its state under `LATER`. That is handed the parsing,
        and says whether it will have it done.
        """
        later, waits = self._state.get(LATER), bool(self._unread)
        self._unread += data
        if len(self._unread) > _MOST_UNREAD or not (waits or (later and later(self._read))):
            self._read()

    def _read(self) -> None:
        data, self._unread = self._unread, b""
        if data:
            super().data_received(data)

    def eof_received(self) -> None:
        self._read()

    def connection_lost(self, exc: Exception | None) -> None:
        self._read()
        super().connection_lost(exc)

    def send_receive_event_to_app(self) -> None:
        """For each message, uvicorn stops reading, wakes the app's task and starts reading again.

        An app that is waiting for a message can spare it that: it puts a function in its state under `SHORTCUT`, which
        is offered each binary message first, and says whether it took it.
        """
        shortcut = self._state.get(SHORTCUT)
        is_plain = self.curr_msg_data_type == "bytes" and len(self.frames) == 1 and not self.close_sent
        if shortcut and is_plain and self.queue.empty() and shortcut(self.frames[0]):
            self.frames = []
        else:
            super().send_receive_event_to_app()

    def _send_now(self, messages: Iterable[bytes]) -> bool:
        """Write binary messages in one go, with no task woken. False, with nothing written, if the socket is full."""
        if self.conn.state is not OPEN or not self.writable.is_set() or self.transport.is_closing():
            return False
        parts: list[bytes] = []
        for message in messages:  # A server's frame is not masked, so it is the message after a header (RFC 6455, 5.2).
            if (size := len(message)) < 126:
                parts += _SHORT(_BINARY, size), message
            else:
                parts += _MEDIUM(_BINARY, 126, size) if size < 2**16 else _LONG(_BINARY, 127, size), message
        self.transport.write(b"".join(parts))
        return True
