"""uvicorn's WebSocket protocol, without two system calls for each message."""

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol


class SocketProtocol(WebSocketsSansIOProtocol):
    def send_receive_event_to_app(self) -> None:
        """uvicorn stops reading at every message until the app takes it. Here that waits for a second message."""
        is_first = not self.read_paused and self.queue.empty()
        self.read_paused |= is_first
        super().send_receive_event_to_app()
        self.read_paused ^= is_first
