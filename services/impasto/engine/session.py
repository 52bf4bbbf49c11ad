"""One client's conversation with a canvas, in the y-websocket protocol."""

from impasto.canvas.refusal import Refusal
from impasto.engine.jobs import UpdateJob
from impasto.engine.writer import ReloadError, Writer
from impasto.sync import protocol
from impasto.sync.peer import Peer
from impasto.sync.protocol import Message


class Session:
    def __init__(self, writer: Writer, peer: Peer) -> None:
        self._writer, self._peer = writer, peer
        self.later = writer.room.later

    async def join(self, epoch: str, *, continues: bool) -> None:
        """`continues` says whether the client's copy of the document comes from this log's past."""
        writer, peer = self._writer, self._peer

        def enter() -> None:
            writer.room.join(peer)
            peer.notify("hello", epoch=epoch, continues=continues, canWrite=peer.can_write)
            # Asking before telling makes even a stock client send its offline edits before it merges ours (rule P1).
            peer.send(protocol.sync(Message.STATE_VECTOR, writer.document().state_vector()))
            writer.room.send_presence(peer)
            writer.room.agents.introduce(peer)
            if writer.state.lock is not None:
                writer.tell_of_lock([peer])

        try:
            await writer.look(enter, at_document=True)
        except (Refusal, ReloadError) as error:
            self._end(error)

    def leave(self) -> None:
        self._writer.room.leave(self._peer)

    def take(self, data: bytes) -> bool:
        """Handle a message at once, unless that needs a wait. Gives whether it did."""
        writer, peer = self._writer, self._peer
        if peer.closing:
            return True
        try:
            message, payload = protocol.parse(data)
            if message is Message.STATE_VECTOR or peer.is_ahead:
                return False
            if message is Message.PRESENCE:
                writer.room.receive_presence(peer, payload)
            elif message is Message.PRESENCE_QUERY:
                writer.room.send_presence(peer)
            else:
                writer.enqueue(UpdateJob(peer, payload, message is Message.DIFF))
                peer.queued(len(payload))
        except (Refusal, ReloadError) as error:
            self._end(error)
        return True

    async def receive(self, data: bytes) -> None:
        if self.take(data):
            return
        # This holds back a client that sends faster than is stored, and lets an answer hold all that it has sent.
        await self._peer.drained()
        if not self.take(data):
            try:
                await self._writer.look(lambda: self._send_document(protocol.parse(data)[1]), at_document=True)
            except (Refusal, ReloadError) as error:
                self._end(error)

    def _send_document(self, state_vector: bytes) -> None:
        self._peer.send(protocol.sync(Message.DIFF, self._writer.document().diff(state_vector)))
        self._peer.synced = True

    def _end(self, error: Refusal | ReloadError) -> None:
        if isinstance(error, Refusal):
            self._peer.refuse(error)
        else:
            self._peer.close(protocol.RECONNECT, "The canvas is being loaded again.")
