"""uvicorn's HTTP and WebSocket protocols, with fewer system calls for each message."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

SHORTCUT = "shortcut"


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
