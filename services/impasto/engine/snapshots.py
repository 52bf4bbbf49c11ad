"""Taking snapshots. The projector runs this as a process that ends, and so gives all its memory back."""

import os
from contextlib import aclosing

import msgspec
import structlog
import uvloop

from impasto.canvas.refusal import Refusal
from impasto.engine.state import Loader
from impasto.eventlog.connection import NatsError
from impasto.eventlog.log import EventLog
from impasto.logs import configure_logs
from impasto.memory import tune_collector
from impasto.projections import database, standby, writing
from impasto.projections.checkpoints import Checkpoints
from impasto.projections.queries import ReadModels

_log = structlog.get_logger()


async def take_snapshot(
    log: EventLog, models: ReadModels, connection: database.Connection, canvas: str, sequence: int, changes: int
) -> None:
    """From the last snapshot and the tail, so that it costs the writer nothing. Checkpoints fall on the way."""
    loader = Loader(log, models, canvas)
    state = await loader.snapshot_state(sequence)
    state.canvas.is_private = True
    checkpoints = await Checkpoints.resume(connection, canvas, state.canvas.revision)
    document_until = state.head.sequence  # Agents alone write no Yjs bytes, and then need no second pass.
    async with aclosing(loader.replay(state, sequence)) as appends:
        async for stored in appends:
            if stored.append.document is not None:
                document_until = stored.head.sequence
            if checkpoints.is_due(state.canvas.revision, stored.size):
                await checkpoints.save(state.canvas.revision, state.canvas.records)
    head, saved = state.head, state.save()
    del state
    document = msgspec.msgpack.encode((await loader.document(document_until)).save())
    async with connection.transaction():
        await checkpoints.check()
        await writing.save_snapshot(connection, canvas, head, (saved, document), changes)


async def _take_those_due() -> None:
    log, url = await EventLog.open(os.environ["IMPASTO_NATS"]), os.environ["IMPASTO_POSTGRES"]
    models = ReadModels(url, log)
    await models.open()
    try:
        async with await standby.connect(url, is_aide=True) as connection:
            for due in await writing.due_for_snapshot(connection):
                try:
                    await take_snapshot(log, models, connection, *due)
                except Refusal as refusal:
                    _log.warning("snapshot_failed", canvas=due[0], reason=refusal.reason)
                except writing.MovedError:
                    continue  # It was rebuilt or erased meanwhile.
    finally:
        await models.close()
        await log.close()


if __name__ == "__main__":
    configure_logs()
    tune_collector()
    os.nice(10)
    try:
        uvloop.run(_take_those_due())
    except (Refusal, NatsError, database.UnreachableError) as error:  # They stay due.
        _log.warning("snapshots_failed", reason=str(error))
