"""The service that keeps PostgreSQL up with the log and has snapshots taken. It runs in a process of its own."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, suppress
from functools import partial

import structlog
import uvloop

from impasto.canvas.refusal import Refusal
from impasto.eventlog.log import EventLog, Stored
from impasto.logs import configure_logs
from impasto.memory import OldGarbage, release_memory, tune_collector
from impasto.projections import database, indexes, standby, writing
from impasto.projections.queries import REACH, REBUILD
from impasto.projections.records import EditedRows
from impasto.tether import tethered

_LINGER_SECONDS = 0.25
"""Rows are cheaper in large batches, so the projector waits for more, unless a reader is waiting for it."""
_SNAPSHOT_SECONDS = 20
_BACKLOG_BYTES = 16_000_000
"""After this much, as after a rebuild, snapshots do not wait for their time."""
_BATCHES_AT_ONCE, _RECORDS_AT_ONCE = 24, 20_000
_LONG_REBUILD = 4
"""In batches."""

_Reply = Callable[[bytes], Awaitable[None]]
_log = structlog.get_logger()


class Projector:
    def __init__(self, log: EventLog, postgres_url: str) -> None:
        self._log, self._url = log, postgres_url
        self._waiting: list[tuple[int, _Reply]] = []
        self._rebuilds: list[tuple[str, _Reply]] = []
        """Each with the one canvas whose rows are to go or, for all of them, nothing."""
        self._since_snapshots = self._damage_before = 0
        self._snapshots_wanted = asyncio.Event()
        self._hurry = asyncio.Event()
        self._garbage = OldGarbage()
        self._may_lack_indexes = True

    async def run(self) -> None:
        """Stand by until it is this one's turn, and then work until the connection to PostgreSQL ends."""
        async with await standby.connect(self._url) as connection, AsyncExitStack() as stack:
            await standby.take_over(connection, self._log)
            handlers = {
                standby.ALIVE: self._asked_if_alive,
                REACH: self._asked_to_reach,
                REBUILD: self._asked_to_rebuild,
            }
            for topic, handle in handlers.items():
                await stack.enter_async_context(self._log.mailbox.listening(topic, handle))
            stack.callback(asyncio.create_task(_repeat(self._take_snapshots)).cancel)
            await _repeat(partial(self._project, connection), until=lambda: connection.closed)

    async def _asked_if_alive(self, _: bytes, reply: _Reply) -> None:
        await reply(b"")

    async def _asked_to_reach(self, sequence: bytes, reply: _Reply) -> None:
        self._waiting = [*self._waiting[-10_000:], (int(sequence), reply)]
        self._hurry.set()

    async def _asked_to_rebuild(self, canvas: bytes, reply: _Reply) -> None:
        self._rebuilds.append((canvas.decode(), reply))
        self._hurry.set()

    async def _project(self, connection: database.Connection) -> None:
        await database.migrate(connection)
        await self._log.identify()  # A backup may have been restored meanwhile.
        position = await writing.position(connection, self._log.edition)
        if (
            position is None
            or any(not canvas for canvas, _ in self._rebuilds)
            or position > await self._log.end(position)
        ):
            await writing.reset(connection, self._log.edition)
            position = self._damage_before = 0
        while self._rebuilds and (position == 0 or self._rebuilds[0][0]):
            canvas, reply = self._rebuilds[0]
            await writing.forget(connection, canvas)
            await reply(b"")
            del self._rebuilds[0]
        await self._answer(position)
        async with aclosing(_read_ahead(self._log.follow(position))) as batches:
            async for batch in batches:
                if self._rebuilds:
                    return
                if batch:
                    last = await self._take(connection, position, batch, batches)
                    await self._answer(position := last.head.sequence)
                    if last.pending == 0:
                        await self._linger(position)
                else:
                    if await writing.position(connection, self._log.edition) != position:
                        raise writing.MovedError
                    await self._build_indexes(connection)  # An erasure may have taken the rest of a backlog.
                    await self._answer(position)
                if self._rebuilds:
                    return

    async def _take(
        self, connection: database.Connection, position: int, batch: list[Stored], more: AsyncIterator[list[Stored]]
    ) -> Stored:
        """During a backlog, one transaction spans several batches. Gives the last message that it took."""
        self._since_snapshots += sum(stored.size for stored in batch)
        if _ends_backlog(batch):
            await self._build_indexes(connection)  # First, so that a rebuild is not reported as done without them.
        if _ends_backlog(batch) or position < self._damage_before:
            await writing.project(connection, position, batch)
            return batch[-1]
        if position == 0 and batch[-1].pending > _LONG_REBUILD * len(batch):
            self._may_lack_indexes = True
            await indexes.put_off(connection)
        edited, last = EditedRows(connection), batch[-1]
        try:
            async with connection.transaction():
                for left in reversed(range(_BATCHES_AT_ONCE)):
                    await writing.project(connection, position, batch, edited)
                    position = last.head.sequence
                    is_awaited = self._rebuilds or any(sequence <= position for sequence, _ in self._waiting)
                    is_full = not left or len(edited) > _RECORDS_AT_ONCE
                    batch = [] if is_awaited or is_full else await anext(more)
                    if not batch or _ends_backlog(batch):
                        break
                    last = batch[-1]
                    self._since_snapshots += sum(stored.size for stored in batch)
                await edited.write()
        except writing.UNUSABLE:
            self._damage_before = last.head.sequence  # The next try goes up to there with care.
            raise
        return await self._take(connection, position, batch, more) if batch else last

    async def _build_indexes(self, connection: database.Connection) -> None:
        if self._may_lack_indexes:
            await indexes.build(connection, self._url)
            self._may_lack_indexes = False

    async def _linger(self, position: int) -> None:
        if self._since_snapshots > _BACKLOG_BYTES:
            self._snapshots_wanted.set()
        if not self._waiting and not self._rebuilds:
            self._hurry.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), _LINGER_SECONDS)
            await self._answer(position)

    async def _answer(self, position: int) -> None:
        waiting, self._waiting = self._waiting, []
        for sequence, reply in waiting:
            if sequence <= position:
                await reply(b"")
            else:
                self._waiting.append((sequence, reply))

    async def _take_snapshots(self) -> None:
        seconds = float(os.environ.get("IMPASTO_SNAPSHOT_SECONDS", _SNAPSHOT_SECONDS))
        with suppress(TimeoutError):
            await asyncio.wait_for(self._snapshots_wanted.wait(), seconds)
        self._snapshots_wanted.clear()
        self._since_snapshots = 0
        self._garbage.collect_if_due()
        release_memory()
        async with await database.connect(self._url) as connection:
            any_due = bool(await writing.due_for_snapshot(connection))
        if any_due:
            command = tethered([sys.executable, "-P", "-m", "impasto.engine.snapshots"], signal.SIGTERM)
            process = await asyncio.create_subprocess_exec(*command)
            try:
                await process.wait()
            finally:
                if process.returncode is None:  # Another projector has taken over.
                    process.kill()


def _ends_backlog(batch: list[Stored]) -> bool:
    return batch[-1].pending < len(batch)


async def _read_ahead(batches: AsyncGenerator[list[Stored], None]) -> AsyncGenerator[list[Stored], None]:
    """While there is a backlog, fetch and decode the next batch in the time that PostgreSQL takes over this one."""
    ahead: asyncio.Future[list[Stored]] | None = None
    async with aclosing(batches):
        try:
            while True:
                batch = await (ahead or anext(batches))
                ahead = asyncio.ensure_future(anext(batches)) if batch and batch[-1].pending else None
                yield batch
        finally:
            if ahead is not None:
                # nats-py can swallow a cancellation, and a pull ends by itself within a second.
                await asyncio.gather(ahead, return_exceptions=True)


async def _repeat(work: Callable[[], Awaitable[None]], until: Callable[[], bool] = lambda: False) -> None:
    """Each try starts again from what PostgreSQL holds, so any failure can simply be waited out."""
    pause = 0.0
    while not until():
        try:
            await work()
            pause = 0
        except Exception as error:
            if _is_for_good(error):
                raise
            _log.warning("projector_retrying", error=repr(error))
            pause = min(2, pause + 0.1)
            await asyncio.sleep(pause)


def _is_for_good(error: Exception) -> bool:
    """Waiting does not cure a wrong setting, refused credentials, or data of a newer release."""
    return isinstance(error, Refusal) and error.code in ("BAD_SETTING", "NO_STORE", "NEWER_FORMAT")


async def _serve() -> None:
    log = await EventLog.open(os.environ["IMPASTO_NATS"])
    await _repeat(lambda: Projector(log, os.environ["IMPASTO_POSTGRES"]).run())


if __name__ == "__main__":
    configure_logs()
    tune_collector()
    gc.set_threshold(1_000_000)  # More than two batches hold, or each would be walked while it is still needed.
    os.nice(5)  # Live edits come first.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))  # PostgreSQL takes back whatever was not committed.
    try:
        uvloop.run(_repeat(_serve))
    except Refusal as refusal:
        sys.exit(f"impasto: {refusal}")
