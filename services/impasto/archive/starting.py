"""Checking the read models against the log as a node starts. Other nodes may be running, or starting too."""

import structlog

from impasto.archive import tally
from impasto.canvas.refusal import Refusal
from impasto.eventlog.epochs import Epochs
from impasto.eventlog.log import EventLog
from impasto.projections import database, writing

_log = structlog.get_logger()


async def settle(log: EventLog, connection: database.Connection) -> bool:
    """Gives whether the log has been put back from an older copy of its files. Rows from beyond its end show that."""
    await database.migrate(connection)
    position = await writing.position(connection, log.edition)
    was_restored = position is not None and position > await log.end(position)
    await tally.note_start(log, await log.bucket("settings"), position or 0)
    if was_restored:
        _log.warning("log_was_restored")
    if was_restored or position is None:
        await writing.reset(connection, log.edition)
    return was_restored


async def do_without_postgres(log: EventLog, refusal: Refusal) -> None:
    """The projector checks the read models later. At a first start a wrong URL is likelier, so that is refused."""
    settings, error = await log.bucket("settings"), refusal.__context__
    if not isinstance(error, database.UnreachableError) or database.is_refusal(error):
        raise refusal
    if not await Epochs.have_begun(settings):
        raise refusal
    _log.warning("starting_without_postgres", reason=refusal.reason)
    await tally.note_start(log, settings, 0)
