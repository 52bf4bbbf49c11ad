"""The file that a canvas was imported from."""

from contextlib import aclosing

import msgspec

from impasto.canvas.values import Record
from impasto.eventlog.events import Event
from impasto.eventlog.log import EventLog, Head
from impasto.formats.excalidraw_origin import Origin, records_after
from impasto.pacing import compute

_LARGE = 1_000


async def first_events(log: EventLog, canvas: str, revision: int) -> list[Event]:
    """The events that changed a canvas, up to a revision."""
    events: list[Event] = []
    async with aclosing(log.read(canvas, Head())) as appends:
        async for stored in appends:
            events += [event for event in stored.append.events if event.revision is not None]
            if len(events) >= revision:
                break
    return events[:revision]


async def origin_of(log: EventLog, canvas: str) -> Origin | None:
    """Only for a caller who is known to reach the canvas."""
    [created] = await first_events(log, canvas, 1)
    outside = created.outside or {}
    if (blob := outside.get("origin") or outside.get("original")) is None:
        return None
    if (found := await log.blobs.get(canvas, blob)) is None:
        return None
    is_large = len(created.changes) > _LARGE
    if "origin" in outside:
        return await compute(is_large, msgspec.msgpack.Decoder(Origin).decode, found[0])
    return Origin(found[0].decode(), await compute(is_large, records_after, created.changes), outside["ids"])


async def carry_origin(log: EventLog, source: str, copy: str) -> Record | None:
    """Let a copy of an imported canvas export as that does. Gives the `outside` for the event that makes the copy."""
    if (origin := await origin_of(log, source)) is None:
        return None
    content = await compute(len(origin.content) > 100 * _LARGE, msgspec.msgpack.encode, origin)
    return {"origin": await log.blobs.put(copy, content, "application/vnd.impasto.origin")}
