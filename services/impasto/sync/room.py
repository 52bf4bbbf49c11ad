"""The clients of one canvas, and their presence: cursors, selections and gestures in progress."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any

import msgspec

from impasto.canvas.refusal import invalid
from impasto.sync import protocol
from impasto.sync.agents import Agents
from impasto.sync.peer import Peer
from impasto.sync.wire import Reader, block, number

_MAX_PRESENCE_BYTES = 64 * 1024
_MAX_STATES_PER_PEER = 8
_MAX_STATES_READ = 2_000
_QUIET_ROOM = 16
_TICK_PER_PEER, _MAX_TICK = 1 / 3_000, 1 / 30
_PRESENCE_TICK = 0.016
_GONE = b"null"

_decode_state = msgspec.json.Decoder(dict[str, Any] | None).decode


class Room:
    def __init__(self) -> None:
        self.peers: set[Peer] = set()
        self.agents = Agents(self.peers)
        self._states: dict[int, tuple[Peer, int, bytes]] = {}
        """For each client id, who speaks for it, its clock, and its entry as that was encoded."""
        self._clients: dict[Peer, set[int]] = {}
        self._unsent: dict[int, bytes] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._put_off: list[Callable[[], None]] | None = None

    @property
    def tick(self) -> float:
        """The least time between broadcasts. Each costs a send per client, so a busy room gathers more into one."""
        return min(_MAX_TICK, len(self.peers) * _TICK_PER_PEER) if len(self.peers) > _QUIET_ROOM else 0

    async def rest(self, seconds: float) -> None:
        """Until the next tick. What sockets receive meanwhile is parsed in one go at its end."""
        put_off: list[Callable[[], None]] = []
        self._put_off = put_off
        try:
            await asyncio.sleep(seconds)
        finally:
            self._put_off, soon = None, asyncio.get_running_loop().call_soon
            for work in put_off:
                soon(work)
        await asyncio.sleep(0)

    def later(self, work: Callable[[], None]) -> bool:
        """Gives whether the room is resting, and so will do the work."""
        if self._put_off is None:
            return False
        self._put_off.append(work)
        return True

    def join(self, peer: Peer) -> None:
        self.peers.add(peer)
        self._clients[peer] = set()

    def leave(self, peer: Peer) -> None:
        self.peers.discard(peer)
        for client in self._clients.pop(peer, ()):
            self._announce(client, number(client) + number(self._states.pop(client)[1]) + block(_GONE))

    def broadcast(self, update: bytes | None = None, authors: Collection[Peer] = ()) -> None:
        """One write to each socket: a stored update, the presence that waits, and the notice for its own edits."""
        presence = self._take_presence()
        both = presence if update is None else (protocol.sync(protocol.Message.UPDATE, update), *presence)
        # The sender gets its own presence too: y-websocket hangs up on a server that is silent for 30 seconds.
        for peer in self.peers if both else authors:
            messages = both if peer.synced else presence
            if peer in authors and peer.wants_notices:
                peer.send(*messages, protocol.stored(peer.handled))
            elif messages:
                peer.send(*messages)

    def send_presence(self, peer: Peer) -> None:
        if self._states:
            peer.send(_presence([entry for _, _, entry in self._states.values()]))

    def receive_presence(self, peer: Peer, payload: bytes) -> None:
        reader = Reader(payload)
        try:
            for _ in range(min(reader.number(), _MAX_STATES_READ)):
                start = reader.position
                client, clock, state = reader.number(), reader.number(), reader.block()
                if client < 2**53 and clock < 2**53:
                    self._take_state(peer, client, clock, state, payload[start : reader.position])
        except IndexError:
            raise invalid(
                "INVALID_PRESENCE", "The presence message is cut short.", "Use y-protocols' encoding."
            ) from None

    def _take_state(self, peer: Peer, client: int, clock: int, state: bytes, entry: bytes) -> None:
        own = self._clients[peer]
        holder, known_clock, _ = self._states.get(client) or (peer, -1, _GONE)
        # Stock clients echo what they hear of others. Only its own user, perhaps reconnected, speaks for a client.
        if clock <= known_clock or (holder is not peer and holder.actor.user != peer.actor.user):
            return
        if state == _GONE:
            if client not in own:
                return
            own.remove(client)
            del self._states[client]
        elif len(state) <= _MAX_PRESENCE_BYTES and (client in own or len(own) < _MAX_STATES_PER_PEER):
            _check_state(state)
            if client not in own:
                self._clients[holder].discard(client)
                own.add(client)
            self._states[client] = peer, clock, entry
        else:
            return
        self._announce(client, entry)

    def _announce(self, client: int, entry: bytes) -> None:
        """It goes with the next update or, if none comes soon, by itself."""
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(max(_PRESENCE_TICK, 1.5 * self.tick), self.broadcast)
        self._unsent[client] = entry

    def _take_presence(self) -> tuple[bytes, ...]:
        if self._timer is None:
            return ()
        self._timer.cancel()
        entries, self._unsent, self._timer = self._unsent.values(), {}, None
        return (_presence(entries),)


def _presence(entries: Collection[bytes]) -> bytes:
    return protocol.presence(number(len(entries)) + b"".join(entries))


def _check_state(state: bytes) -> None:
    """Every other client parses this, so it must not be able to trip them."""
    try:
        _decode_state(state)
    except (msgspec.DecodeError, RecursionError):
        raise invalid(
            "INVALID_PRESENCE", "A presence state must be a JSON object.", "Send an object or null."
        ) from None
