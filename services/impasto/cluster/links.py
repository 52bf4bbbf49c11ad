"""The links that carry channels between nodes, over NATS.

All that a link's channels send in one turn of the event loop goes in one packet, where equal contents stand once. So an
event for a hundred sockets on another node crosses once, and that node fans it out. Packets are numbered, and a link
that loses one, or falls silent, ends with all its channels. Nothing is sent again at this level.
"""

import asyncio
import contextvars
import secrets
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
from msgspec import Struct

from impasto.canvas.refusal import Refusal
from impasto.cluster.channel import END, OPEN, BrokenError, Channel, UndeliveredError
from impasto.eventlog.log import EventLog

_BEATS = 6
"""Each end sends at least one packet a beat. This many beats with none from the other end the link."""
_PART_BYTES = 128 * 1024
_FRAME_BYTES = 24
_RESET = 0
"""In place of a packet's number: the sender does not know this link."""


class _Packet(Struct, array_like=True, gc=False):
    sender: str
    link: str
    number: int
    frames: list[tuple[int, int, int]] = []
    """Each is a channel's number, a kind, and the place of its content."""
    contents: list[bytes] = []


_decode = msgspec.msgpack.Decoder(_Packet).decode


class _Link:
    def __init__(self, name: str, other: str, packet_bytes: int) -> None:
        self.name, self.other = name, other
        self.channels: dict[int, Channel] = {}
        self.opened_in: dict[int, int] = {}
        """The number of the packet that told the other end of each channel."""
        self.sent = self.received = self.silent_beats = 0
        self.is_closing = self.has_ended = False
        self.due = asyncio.Event()
        self._packet_bytes = packet_bytes
        self._unsent: deque[tuple[int, int, bytes]] = deque()
        self._opened = 0

    def open(self, topic: str) -> Channel:
        self._opened += 1
        self._put(self._opened, OPEN, topic.encode())
        return self.add(self._opened)

    def add(self, number: int) -> Channel:
        channel = self.channels[number] = Channel(partial(self._put, number), min(_PART_BYTES, self._packet_bytes))
        return channel

    def remove(self, number: int) -> Channel | None:
        self.opened_in.pop(number, None)
        return self.channels.pop(number, None)

    def _put(self, number: int, kind: int, content: bytes) -> None:
        self._unsent.append((number, kind, content))
        self.due.set()
        if kind == END:
            self.remove(number)

    def next_packet(self, sender: str) -> _Packet:
        self.sent += 1
        places: dict[bytes, int] = {}
        frames, size = [], 0
        while self._unsent and size < self._packet_bytes:
            number, kind, content = self._unsent.popleft()
            size += _FRAME_BYTES + (0 if content in places else len(content))
            frames.append((number, kind, places.setdefault(content, len(places))))
            if kind == OPEN and number in self.channels:
                self.opened_in[number] = self.sent
        if not self._unsent:
            self.due.clear()
        return _Packet(sender, self.name, self.sent, frames, list(places))

    def end(self, lost_from: int | None) -> None:
        """The other end takes no packet after a gap, so none from `lost_from` on has had any effect."""
        self.has_ended = True
        self.due.set()
        first_lost = self.sent + 1 if lost_from is None else lost_from
        for number, channel in self.channels.items():
            is_lost = self._opened and self.opened_in.get(number, first_lost) >= first_lost
            channel.end(UndeliveredError if is_lost else BrokenError)


class Links:
    def __init__(self, log: EventLog, accept: Callable[[str, Channel], None], beat_seconds: float) -> None:
        self.address = secrets.token_hex(6)
        self._post, self._accept, self._beat_seconds = log.post, accept, beat_seconds
        self._packet_bytes = log.max_message // 3  # One more part may follow the one that fills a packet.
        self._links: dict[str, _Link] = {}
        self._ours: dict[str, _Link] = {}
        """By address, the links that this node opens its channels on."""
        self._tasks: set[asyncio.Task[None]] = set()

    async def listen(self) -> None:
        await self._post.listen(self.address, self._received, self._returned)

    def open(self, address: str, topic: str) -> Channel:
        if address not in self._ours:
            self._ours[address] = self._start(secrets.token_hex(6), address)
        return self._ours[address].open(topic)

    def expect_silence(self, addresses: set[str]) -> None:
        """Their leases are gone, so they get only two more beats. One that is stopping politely still answers."""
        for link in self._links.values():
            if link.other in addresses:
                link.silent_beats = max(link.silent_beats, _BEATS - 1)

    async def close(self) -> None:
        """What is waiting goes out first, and then the other ends are told."""
        for link in self._links.values():
            link.is_closing = True
            link.due.set()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._beat_seconds)

    def _start(self, name: str, other: str) -> _Link:
        link = self._links[name] = _Link(name, other, self._packet_bytes)
        task = asyncio.create_task(self._send_all(link), context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)
        asyncio.get_running_loop().call_later(self._beat_seconds, self._beat, link)
        return link

    def _end(self, link: _Link, lost_from: int | None = None) -> None:
        self._links.pop(link.name, None)
        if self._ours.get(link.other) is link:
            del self._ours[link.other]
        link.end(lost_from)

    def _beat(self, link: _Link) -> None:
        """Silence is counted in beats, so that a stall of this node's own is not taken for the other's."""
        link.silent_beats += 1
        if link.silent_beats > _BEATS:
            self._end(link)
        elif not link.has_ended:
            link.due.set()
            asyncio.get_running_loop().call_later(self._beat_seconds, self._beat, link)

    async def _send_all(self, link: _Link) -> None:
        with suppress(Refusal):
            while await link.due.wait() and not link.has_ended:
                await self._send(link.other, link.next_packet(self.address))
                if link.is_closing and not link.due.is_set():
                    break
            await self._send(link.other, _Packet(self.address, link.name, _RESET))
        self._end(link)

    async def _send(self, address: str, packet: _Packet) -> None:
        await self._post.send(self.address, address, msgspec.msgpack.encode(packet), f"{packet.link}.{packet.number}")

    def _returned(self, mark: str) -> None:
        name, _, number = mark.partition(".")
        if link := self._links.get(name):
            self._end(link, int(number))

    def _received(self, content: bytes) -> None:
        packet = _decode(content)
        link = self._links.get(packet.link)
        if link is None and packet.number == _RESET:
            return
        link = link or self._start(packet.link, packet.sender)
        if packet.number != link.received + 1:
            self._end(link)
            return
        link.received, link.silent_beats = packet.number, 0
        for number, kind, place in packet.frames:
            if kind == OPEN:
                self._accept(packet.contents[place].decode(), link.add(number))
            elif kind == END and (channel := link.remove(number)):
                channel.end(BrokenError)
            elif channel := link.channels.get(number):
                channel.take(kind, packet.contents[place])
