"""Erasing a canvas for good. Every step can be repeated, so erasing again finishes what a crash cut short."""

import secrets
from collections.abc import Awaitable, Callable

from impasto.archive import ERASED, ERASING, tally
from impasto.engine.engine import Engine
from impasto.eventlog.epochs import Epochs
from impasto.eventlog.log import EventLog


async def has_traces(log: EventLog, canvas: str) -> bool:
    if await log.last_sequence(canvas):
        return True
    return await (await log.bucket("settings")).get(ERASING + canvas) is not None


async def erase(engine: Engine, canvas: str, flush_calls: Callable[[], Awaitable[None]] | None = None) -> int:
    """Gives how many images and files went with it. A copy or a fork has its own, so none is shared."""
    log, settings = engine.log, await engine.log.bucket("settings")
    await settings.put(ERASING + canvas, b"1")
    await settings.put(ERASED, secrets.token_hex(8).encode())
    await Epochs.disown_copies_of(settings, canvas)
    await log.purge(canvas)
    await engine.forget(canvas)
    if flush_calls is not None:  # Calls that were answered until just now are recorded only a moment later.
        await flush_calls()
        await log.purge(canvas)
    # Readers wait for the projector to reach the log's last message, so that must be one that still exists.
    await log.mark()
    await tally.note_erasure(log, settings)
    await engine.models.forget(canvas)
    blobs = await log.blobs.purge(canvas)
    await settings.put(ERASED, secrets.token_hex(8).encode())
    for name in sorted(await log.streams.buckets(), key=lambda name: name == "settings"):
        bucket = await log.bucket(name)
        for key in await bucket.keys():
            if canvas in key.split("."):
                await bucket.delete(key)
    return blobs
