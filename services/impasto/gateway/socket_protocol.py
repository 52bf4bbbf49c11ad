"""uvicorn's WebSocket protocol, with less work for each message."""

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

SHORTCUT = "shortcut"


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
