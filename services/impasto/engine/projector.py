"""The service that keeps PostgreSQL up with the log and takes snapshots. It runs in a process of its own."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

import msgspec
import structlog
import uvloop

from impasto.canvas.refusal import Refusal
from impasto.engine.state import SNAPSHOT_VERSION, Loader
from impasto.eventlog.log import EventLog
from impasto.logs import configure_logs
from impasto.memory import release_memory, tune_collector
from impasto.projections import database, writing
from impasto.projections.queries import REACH, REBUILD, ReadModels

_LINGER_SECONDS = 0.25
"""Rows are cheaper in large batches, so the projector waits for more, unless a reader is waiting for it."""
_SNAPSHOT_SECONDS = 20
_SNAPSHOT_CHANGES = 1_000

_Reply = Callable[[bytes], Awaitable[None]]
_log = structlog.get_logger()


class Projector:
    def __init__(self, log: EventLog, postgres_url: str) -> None:
        self._log, self._url = log, postgres_url
        self._waiting: list[tuple[int, _Reply]] = []
        self._rebuilds: list[_Reply] = []
        self._hurry = asyncio.Event()

    async def run(self) -> None:
        await self._log.mailbox.listen(REACH, self._asked_to_reach)
        await self._log.mailbox.listen(REBUILD, self._asked_to_rebuild)
        await asyncio.gather(_for_ever(self._project), _for_ever(self._take_snapshots))

    def _asked_to_reach(self, sequence: bytes, reply: _Reply) -> None:
        self._waiting = [*self._waiting[-10_000:], (int(sequence), reply)]
        self._hurry.set()

    def _asked_to_rebuild(self, _: bytes, reply: _Reply) -> None:
        self._rebuilds.append(reply)
        self._hurry.set()

    async def _project(self) -> None:
        async with await database.connect(self._url) as connection:
            await database.migrate(connection)
            position = await writing.position(connection, self._log.identity)
            if position is None or self._rebuilds:
                await writing.reset(connection, self._log.identity)
                position = 0
                while self._rebuilds:
                    await self._rebuilds.pop()(b"")
            await self._answer(position)
            async with aclosing(self._log.follow(position)) as batches:
                async for batch in batches:
                    if batch:
                        await writing.project(connection, position, batch)
                        position = batch[-1].head.sequence
                    elif await writing.position(connection, self._log.identity) != position:
                        raise writing.MovedError
                    await self._answer(position)
                    if self._rebuilds:
                        return
                    if batch and batch[-1].pending == 0 and not self._waiting:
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
        models = ReadModels(self._url, self._log)
        await models.open()
        try:
            while True:
                await asyncio.sleep(float(os.environ.get("IMPASTO_SNAPSHOT_SECONDS", _SNAPSHOT_SECONDS)))
                async with await database.connect(self._url) as connection:
                    for due in await writing.due_for_snapshot(connection, _SNAPSHOT_CHANGES):
                        try:
                            await take_snapshot(self._log, models, connection, *due)
                        except Refusal as refusal:
                            _log.warning("snapshot_failed", canvas=due[0], reason=refusal.reason)
                        release_memory()
        finally:
            await models.close()


async def take_snapshot(
    log: EventLog, models: ReadModels, connection: database.Connection, canvas: str, sequence: int, changes: int
) -> None:
    """From the last snapshot and the tail, so that it costs the canvas's writer nothing."""
    loader = Loader(log, models, canvas)
    state = await loader.state(sequence)
    head, saved = state.head, state.save()
    del state
    document = msgspec.msgpack.encode((await loader.document(head.sequence)).save())
    await writing.save_snapshot(connection, canvas, SNAPSHOT_VERSION, head, (saved, document), changes)


async def _for_ever(work: Callable[[], Awaitable[None]]) -> None:
    """Each try starts again from what PostgreSQL holds, so any failure can simply be waited out."""
    pause = 0.0
    while True:
        try:
            await work()
            pause = 0
        except Exception as error:
            _log.warning("projector_retrying", error=repr(error))
            pause = min(2, pause + 0.1)
            await asyncio.sleep(pause)


async def _main() -> None:
    log = await EventLog.open(os.environ["IMPASTO_NATS"])
    await Projector(log, os.environ["IMPASTO_POSTGRES"]).run()


if __name__ == "__main__":
    configure_logs()
    tune_collector()
    os.nice(5)  # Live edits come first.
    uvloop.run(_main())
