"""The clients of one canvas, and their presence: cursors, selections and gestures in progress."""

import asyncio
from typing import Any

import msgspec

from impasto.canvas.refusal import invalid
from impasto.sync import protocol
from impasto.sync.agents import Agents
from impasto.sync.peer import Peer
from impasto.sync.wire import Reader, block, number

_MAX_PRESENCE_BYTES = 64 * 1024
_MAX_STATES_PER_PEER = 8
_QUIET_ROOM = 16
_TICK_PER_PEER, _MAX_TICK = 0.0002, 0.04
_PRESENCE_TICK = 0.016
_GONE = b"null"

_decode_state = msgspec.json.Decoder(dict[str, Any] | None).decode


class Room:
    def __init__(self) -> None:
        self.peers: set[Peer] = set()
        self.agents = Agents(self.peers)
        self._states: dict[int, tuple[Peer, int, bytes]] = {}
        self._clients: dict[Peer, set[int]] = {}
        self._unsent: dict[int, tuple[int, bytes]] = {}

    @property
    def tick(self) -> float:
        """The least time between broadcasts. Each costs a send per client, so a busy room gathers more into one."""
        return min(_MAX_TICK, len(self.peers) * _TICK_PER_PEER) if len(self.peers) > _QUIET_ROOM else 0

    def join(self, peer: Peer) -> None:
        self.peers.add(peer)
        self._clients[peer] = set()

    def leave(self, peer: Peer) -> None:
        self.peers.discard(peer)
        for client in self._clients.pop(peer, ()):
            self._announce(client, self._states.pop(client)[1], _GONE)

    def broadcast(self, update: bytes) -> None:
        message = protocol.sync(protocol.Message.UPDATE, update)
        for peer in self.peers:
            if peer.synced:
                peer.send(message)

    def send_presence(self, peer: Peer) -> None:
        if self._states:
            peer.send(_presence({client: (clock, state) for client, (_, clock, state) in self._states.items()}))

    def receive_presence(self, peer: Peer, payload: bytes) -> None:
        own = self._clients[peer]
        for client, clock, state in _entries(payload):
            holder, known_clock, _ = self._states.get(client, (peer, -1, _GONE))
            # Stock clients echo what they hear of others. Only its own user, perhaps reconnected, speaks for a client.
            if holder.actor.user != peer.actor.user or clock <= known_clock:
                continue
            if state == _GONE:
                if client not in own:
                    continue
                own.remove(client)
                del self._states[client]
            elif len(state) <= _MAX_PRESENCE_BYTES and (client in own or len(own) < _MAX_STATES_PER_PEER):
                _check_state(state)
                self._clients[holder].discard(client)
                own.add(client)
                self._states[client] = peer, clock, state
            else:
                continue
            self._announce(client, clock, state)

    def _announce(self, client: int, clock: int, state: bytes) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_later(max(_PRESENCE_TICK, 2 * self.tick), self._flush)
        self._unsent[client] = clock, state

    def _flush(self) -> None:
        # The sender gets it too: y-websocket hangs up on a server that is silent for 30 seconds.
        message, self._unsent = _presence(self._unsent), {}
        for peer in self.peers:
            peer.send(message)


def _presence(states: dict[int, tuple[int, bytes]]) -> bytes:
    entries = (number(client) + number(clock) + block(state) for client, (clock, state) in states.items())
    return protocol.presence(number(len(states)) + b"".join(entries))


def _entries(payload: bytes) -> list[tuple[int, int, bytes]]:
    reader = Reader(payload)
    try:
        entries = [(reader.number(), reader.number(), reader.block()) for _ in range(min(reader.number(), 2_000))]
    except IndexError:
        raise invalid("INVALID_PRESENCE", "The presence message is cut short.", "Use y-protocols' encoding.") from None
    return [entry for entry in entries if max(entry[:2]) < 2**53]


def _check_state(state: bytes) -> None:
    """Every other client parses this, so it must not be able to trip them."""
    try:
        _decode_state(state)
    except (msgspec.DecodeError, RecursionError):
        raise invalid(
            "INVALID_PRESENCE", "A presence state must be a JSON object.", "Send an object or null."
        ) from None
