"""uvicorn's WebSocket protocol, with less work for each message. An app must also work without what this offers."""

import struct
from collections.abc import Iterable

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.protocol import OPEN

SHORTCUT, OUTLET = "shortcut", "outlet"

_BINARY = 0x82
_SHORT, _MEDIUM, _LONG = struct.Struct("!BB").pack, struct.Struct("!BBH").pack, struct.Struct("!BBQ").pack


class SocketProtocol(WebSocketsSansIOProtocol):
    async def run_asgi(self) -> None:
        self.scope["state"][OUTLET] = self._send_now
        await super().run_asgi()
        self.scope["state"] |= {OUTLET: None, SHORTCUT: None}  # Or only the cycle collector could free them.
        if self.transport.get_write_buffer_size():  # Closing waits for it to be read, which may be never.
            self.loop.call_later(self.close_timeout, self.transport.abort)

    def send_receive_event_to_app(self) -> None:
        """For each message, uvicorn stops reading, wakes the app's task and starts reading again.

        An app that is waiting for a message can spare it that: it puts a function in its state under `SHORTCUT`, which
        is offered each binary message first, and says whether it took it.
        """
        shortcut = self.scope["state"].get(SHORTCUT)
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
