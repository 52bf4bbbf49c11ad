"""The record of reads and refusals. No caller waits for it (rule L2)."""

import asyncio

import structlog
from msgspec import Raw

from impasto.canvas.refusal import Refusal
from impasto.eventlog.events import FORMAT_VERSION, Event, encode
from impasto.eventlog.log import EventLog

_FLUSH_SECONDS = 0.1  # Each message costs an fsync, which writes would queue behind.
_MAX_WAITING = 20_000

_log = structlog.get_logger()


class CallRecorder:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._waiting: list[tuple[str, bytes]] = []
        self._arrived = asyncio.Event()
        self._flushing = asyncio.Lock()

    def record(self, canvas: str, event: Event) -> None:
        if len(self._waiting) < _MAX_WAITING:
            self._waiting.append((canvas, encode(event)))
            self._arrived.set()
        else:
            _log.warning("call_not_recorded", canvas=canvas, tool=event.tool)

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            await asyncio.sleep(_FLUSH_SECONDS)
            self._arrived.clear()
            await self.flush()

    async def flush(self) -> None:
        """Returns once all that was recorded before is stored, whichever task stores it."""
        async with self._flushing:
            await self._store_waiting()

    async def _store_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        messages: dict[str, list[list[Raw]]] = {}
        room: dict[str, int] = {}
        for canvas, event in waiting:
            if room.get(canvas, 0) < len(event):
                messages.setdefault(canvas, []).append([])
                room[canvas] = self._log.max_message // 2
            messages[canvas][-1].append(Raw(event))
            room[canvas] -= len(event)
        try:
            for canvas, batches in messages.items():
                for events in batches:
                    await self._log.append_calls(
                        canvas, encode({"version": FORMAT_VERSION, "previous": "", "events": events})
                    )
        except Refusal as refusal:
            _log.warning("calls_not_recorded", reason=refusal.reason)
