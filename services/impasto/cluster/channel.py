"""One conversation between two nodes: whole messages of any size, in order, no faster than they are taken."""

import asyncio
from collections import deque
from collections.abc import Callable

OPEN, PART, TAKEN, END = -1, -2, -3, -4
"""Kinds of frame. The last part of a message has the message's tag as its kind, and a tag is 0 or more."""

_WINDOW_BYTES = 512 * 1024
_FRAME_BYTES = 64
"""Counted for each frame besides its content, so that the window bounds their number too."""


class BrokenError(Exception):
    """The channel has ended. The other node may have acted on what was sent."""


class UndeliveredError(BrokenError):
    """Nothing of the channel reached the other node."""


class Channel:
    def __init__(self, put: Callable[[int, bytes], None], part_bytes: int) -> None:
        self._put, self._part_bytes = put, part_bytes
        self._frames: deque[tuple[int, bytes]] = deque()
        self._parts: list[bytes] = []
        self._untaken = self._unreported = 0
        self._readable, self._writable = asyncio.Event(), asyncio.Event()
        self._error: type[BrokenError] | None = None

    async def send(self, content: bytes, tag: int = 0) -> None:
        """From one task at a time."""
        sent = 0
        try:
            while True:
                while self._untaken > _WINDOW_BYTES and self._error is None:
                    self._writable.clear()
                    await self._writable.wait()
                if self._error is not None:
                    raise self._error
                part = content[sent : sent + self._part_bytes]
                sent += len(part)
                self._untaken += len(part) + _FRAME_BYTES
                self._put(tag if sent == len(content) else PART, part)
                if sent == len(content):
                    return
        finally:
            if 0 < sent < len(content):  # The next message would be joined to this half.
                self.close()

    async def receive(self) -> tuple[int, bytes]:
        """The next message's tag and content. What arrived before the channel ended is still given."""
        while True:
            while not self._frames:
                if self._error is not None:
                    raise self._error
                self._readable.clear()
                await self._readable.wait()
            kind, part = self._frames.popleft()
            self._unreported += len(part) + _FRAME_BYTES
            if self._unreported > _WINDOW_BYTES // 4 and self._error is None:
                self._put(TAKEN, b"%d" % self._unreported)
                self._unreported = 0
            self._parts.append(part)
            if kind != PART:
                parts, self._parts = self._parts, []
                return kind, b"".join(parts)

    def close(self) -> None:
        if self._error is None:
            self._put(END, b"")
            self.end(BrokenError)

    def take(self, kind: int, content: bytes) -> None:
        """For its link: a frame from the other node."""
        if kind == TAKEN:
            self._untaken -= int(content)
            self._writable.set()
        else:
            self._frames.append((kind, content))
            self._readable.set()

    def end(self, error: type[BrokenError]) -> None:
        """For its link: nothing more will pass."""
        self._error = self._error or error
        self._readable.set()
        self._writable.set()
