"""uvicorn's HTTP and WebSocket protocols, with fewer system calls for each message."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol


class _JoiningTransport:
    """Sends a response's head together with the start of its body."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None
        self._has_started = False

    def write(self, data: bytes) -> None:
        if self._has_started:
            head, self._head = self._head, None
            self._transport.write(head + data if head else data)
        else:
            self._has_started, self._head = True, data
            asyncio.get_running_loop().call_soon(self._flush)  # The body may be slow to come, or there may be none.

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._head and not self._transport.is_closing():
            self.write(b"")


class HttpProtocol(HttpToolsProtocol):
    def on_headers_complete(self) -> None:
        earlier = self.cycle
        super().on_headers_complete()
        if self.cycle is not earlier:
            self.cycle.transport = cast(asyncio.Transport, _JoiningTransport(self.transport))


class SocketProtocol(WebSocketsSansIOProtocol):
    def send_receive_event_to_app(self) -> None:
        """uvicorn stops reading at every message until the app takes it. Here that waits for a second message."""
        is_first = not self.read_paused and self.queue.empty()
        self.read_paused |= is_first
        super().send_receive_event_to_app()
        self.read_paused ^= is_first
