"""Which projector works: the one whose session holds a lock in PostgreSQL. The others stand by."""

import asyncio
import time

import structlog

from impasto.eventlog.log import EventLog
from impasto.projections import database
from impasto.projections.database import Connection

ALIVE = "projector.alive"
"""A topic of the mailbox, which the working projector answers."""

_LOCK = 0x70726F6A
_AIDE = "impasto-projector-aide"
"""The name of the sessions that take snapshots and build indexes. A projector that takes over ends them too."""
_ASK_SECONDS, _SILENCE_SECONDS = 0.5, 4

_log = structlog.get_logger()


async def connect(url: str, *, is_aide: bool = False) -> Connection:
    """With no standby to end its session, one that is paused inside a transaction still lets go of its locks."""
    name = _AIDE if is_aide else "impasto-projector"
    return await database.connect(url, application_name=name, idle_in_transaction_session_timeout="60s")


async def take_over(connection: Connection, log: EventLog) -> None:
    """Returns once this session holds the lock.

    A dead projector's session ends by itself. That of one that is paused, or cut off from NATS, is ended from here.
    Its transaction and row locks go with it, and it can write nothing more when it wakes.
    """
    holder, heard = None, time.monotonic()
    while True:
        cursor = await connection.execute(
            """SELECT pg_try_advisory_lock(%(lock)s), (
                 SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = %(lock)s AND granted
                 AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) LIMIT 1)""",
            {"lock": _LOCK},
        )
        [(is_ours, found)] = await cursor.fetchall()
        if is_ours:
            break
        if holder is None:
            _log.info("projector_standing_by")
        if found != holder or await log.mailbox.ask(ALIVE, b"", _SILENCE_SECONDS / 2) is not None:
            holder, heard = found, time.monotonic()
        elif time.monotonic() - heard > _SILENCE_SECONDS:
            await log.last_sequence()  # If this fails, it is this projector that is cut off.
            if await log.mailbox.ask(ALIVE, b"", _ASK_SECONDS) is None:
                _log.warning("projector_replacing_a_silent_one")
                await connection.execute("SELECT pg_terminate_backend(%s)", [holder])
        await asyncio.sleep(_ASK_SECONDS)
    await connection.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE application_name = %s AND datname = current_database()""",
        [_AIDE],
    )
    if holder is not None:
        _log.info("projector_took_over")
