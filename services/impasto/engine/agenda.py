"""The work that waits for a canvas's writer, and how much of each kind goes into the next append."""

import time
from collections import deque
from collections.abc import Callable

from impasto.engine.aside import Aside
from impasto.engine.batch import Batch
from impasto.engine.hand_edits import HandEdits
from impasto.engine.jobs import Calls, CommandJob, UpdateJob
from impasto.engine.sizing import LARGE_BYTES, MOST_UNFILED, is_large_on
from impasto.pacing import Pacer
from impasto.sync.document import Document

FILED_AT_ONCE = 100
_UPDATES_AT_ONCE = 32
_MAX_BATCH_WEIGHT, _MAX_BATCH_SECONDS = 2_000, 0.05


class Agenda:
    """People go first. Each other kind of work then gets one slice of time, and more only while no person waits."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.updates: deque[UpdateJob] = deque()
        """Each client's share is bounded: its socket is not read while it is ahead."""
        self.calls = Calls()
        self.aside: Aside | None = None
        self._wake = wake
        self._deadline = 0.0

    @property
    def is_ready(self) -> bool:
        """Whether a batch would get anything from it."""
        return bool(self.updates or (not self.aside.is_working if self.aside else self.calls))

    def abandon(self) -> list[CommandJob]:
        """Gives the calls that it held."""
        if self.aside is None:
            return list(self.calls)
        self.aside.cancel()
        return [self.aside.job, *self.calls]

    async def fill(self, batch: Batch) -> None:
        self._deadline = time.monotonic() + _MAX_BATCH_SECONDS
        if self.updates:
            await self._take_updates(batch)
            batch.pacer = Pacer()
        if len(batch.state.canvas.unfiled) <= MOST_UNFILED or await self._file(batch):
            await self._take_calls(batch)
        # A large event is stored without delay, and the document catches up after that.
        if batch.document and batch.document.behind and batch.weight <= _MAX_BATCH_WEIGHT:
            await self._catch_up(batch, batch.document)

    async def _may_go_on(self, batch: Batch) -> bool:
        await batch.pacer.pause()
        return not (batch.updates or self.updates) and time.monotonic() < self._deadline

    async def _take_updates(self, batch: Batch) -> None:
        edits = HandEdits(batch, self.aside)
        # Only those that are here now, or a steady stream would keep the first from ever being stored.
        left = len(self.updates)
        while left and batch.weight <= _MAX_BATCH_WEIGHT:
            jobs = [self.updates.popleft()]
            while len(jobs) < min(left, _UPDATES_AT_ONCE) and len(jobs[-1].update) <= LARGE_BYTES:
                jobs.append(self.updates.popleft())
            left -= len(jobs)
            await edits.take(jobs)
            await batch.pacer.pause()

    async def _take_calls(self, batch: Batch) -> None:
        if self.aside is not None and not await self._go_on_aside(self.aside, batch):
            return
        for _ in range(len(self.calls)):
            is_full = batch.weight > _MAX_BATCH_WEIGHT
            if batch.calls and (is_full or (batch.pacer.is_due() and not await self._may_go_on(batch))):
                return
            job = self.calls.first()
            if not job.is_large and not is_large_on(batch.state.canvas, job.request):
                await batch.take_call(self.calls.pop())
            elif batch.document and batch.document.behind:  # Or browsers would fall further and further behind.
                return
            else:
                self.aside = Aside(self.calls.pop(), batch.state, batch.recent, batch.world)
                if not await self._go_on_aside(self.aside, batch):
                    return

    async def _go_on_aside(self, aside: Aside, batch: Batch) -> bool:
        """Gives whether the call is done with."""
        if not aside.has_begun:
            if not await self._file(batch):
                return False
            await aside.begin(self._wake)
        if aside.is_working or not await batch.take_call(aside.job, aside):
            return False
        self.aside = None
        return True

    async def _file(self, batch: Batch) -> bool:
        """Gives whether the spatial index is up to date."""
        canvas = batch.state.canvas
        while canvas.unfiled and (not batch.pacer.is_due() or await self._may_go_on(batch)):
            canvas.file(FILED_AT_ONCE)
        return not canvas.unfiled

    async def _catch_up(self, batch: Batch, document: Document) -> None:
        """Write into the document what changed while it was unloaded or left behind (rule L7)."""
        batch.sender, batch.pacer, batch.catches_up = None, Pacer(), True
        while document.behind and (not batch.pacer.is_due() or await self._may_go_on(batch)):
            document.catch_up(next(iter(document.behind)), batch.state.canvas)
