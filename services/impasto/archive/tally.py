"""Knowing that the log has lost a message that no later append links to, when PostgreSQL has no copy to show it.

NATS drops a damaged message. That leaves a gap in the log's sequences, or makes the log end earlier than it did.
The settings are another stream, so they can say how many gaps erasures have made, and where the log ended.
"""

import asyncio
from contextlib import suppress

from impasto.archive import ERASED, ERASING
from impasto.canvas.refusal import Refusal
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.log import EventLog
from impasto.eventlog.streams import LOG

_GAPS, _END, _CUT = "tally.gaps", "tally.end", "tally.cut"
_OPEN = b"open"
_STOP_SECONDS = 2


async def _count_gaps(log: EventLog) -> int:
    stream = await log.streams.about(LOG)
    return stream.last_sequence - stream.messages


async def note_erasure(log: EventLog, settings: Bucket) -> None:
    """It looks again after writing, since another erasure may be under way."""
    while (gaps := b"%d" % await _count_gaps(log)) != await settings.get(_GAPS):
        await settings.put(_GAPS, gaps)


async def note_start(log: EventLog, settings: Bucket, projected: int) -> None:
    """Before the log grows again. A copy that was put back has its own end in it, so that counts as no loss."""
    end = await settings.get(_END)
    reached = projected if end == _OPEN else int(end or 0)
    last = await log.end(reached)
    if reached > last:
        await settings.put(_CUT, b"%d" % (int(await settings.get(_CUT) or 0) + reached - last))
    await settings.put(_END, _OPEN)


async def note_stop(log: EventLog, settings: Bucket) -> None:
    """Other nodes may go on writing, so the log is at least this long."""
    with suppress(Refusal, TimeoutError):  # Without it, the next start goes by PostgreSQL, as after a kill.
        async with asyncio.timeout(_STOP_SECONDS):
            if log.is_connected:
                await settings.put(_END, b"%d" % await log.last_sequence())


async def start_afresh(settings: Bucket) -> None:
    """For a copy, whose sequences are its own."""
    for key in (_GAPS, _END, _CUT):
        await settings.delete(key)


async def count_lost(log: EventLog) -> int:
    settings = await log.bucket("settings")
    erased, end = await settings.get(ERASED), await settings.get(_END)
    cut = int(await settings.get(_CUT) or 0)
    if end not in (None, _OPEN):
        cut += max(0, int(end or 0) - await log.last_sequence())
    is_erasing = bool(await settings.keys(ERASING))
    gaps = await _count_gaps(log) - int(await settings.get(_GAPS) or 0)
    return cut if is_erasing or await settings.get(ERASED) != erased else cut + max(0, gaps)
