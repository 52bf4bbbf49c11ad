"""What a node notes beside the log as it starts. Others may be running, or starting too."""

import structlog

from impasto.archive import tally
from impasto.eventlog.epochs import Epochs
from impasto.eventlog.log import EventLog
from impasto.projections import database, writing

_log = structlog.get_logger()


async def begin(log: EventLog, connection: database.Connection | None) -> Epochs:
    """With no connection, as while PostgreSQL is away, the read models are left for the projector to check."""
    settings, position = await log.bucket("settings"), None
    if connection is not None:
        await database.migrate(connection)
        position = await writing.position(connection, log.edition)
    # Rows from beyond the log's end mean that the log was put back from an older copy of its files.
    was_restored = position is not None and position > await log.end(position)
    await tally.note_start(log, settings, position or 0)
    epochs = await Epochs.begin(settings, disown_earlier=was_restored)
    if was_restored:
        _log.warning("log_was_restored")
    if connection is not None and (was_restored or position is None):
        await writing.reset(connection, log.edition)
    return epochs


async def may_start_without_postgres(log: EventLog, error: BaseException | None) -> bool:
    """Not on the first start, when a wrong URL is the likelier cause, nor if PostgreSQL itself said no."""
    is_away = isinstance(error, database.UnreachableError) and not database.is_refusal(error)
    return is_away and await Epochs.have_begun(await log.bucket("settings"))
