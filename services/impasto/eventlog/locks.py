"""One at a time across all nodes, for a change that spans several entries. One entry needs only `Bucket.change`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from impasto.canvas.refusal import Refusal
from impasto.eventlog.log import EventLog

_LOOK_SECONDS, _RENEW_SECONDS = 0.05, 1
_LOOKS_AT_THE_DEAD = 200


@asynccontextmanager
async def locked(log: EventLog, name: str) -> AsyncIterator[None]:
    """A holder that has not renewed it for ten seconds loses it, so a dead node keeps no one waiting for longer."""
    bucket, key = await log.bucket("leases"), f"lock.{name}"
    seen = looks = 0
    while True:
        _, found = await bucket.entry(key) or (None, 0)
        seen, looks = found, looks + 1 if found == seen else 0
        if (not found or looks > _LOOKS_AT_THE_DEAD) and (held := await bucket.replace(key, b"held", found)):
            break
        await asyncio.sleep(_LOOK_SECONDS)
    done = asyncio.Event()

    async def keep(revision: int | None) -> None:
        with suppress(Refusal):
            while revision:
                with suppress(TimeoutError):
                    await asyncio.wait_for(done.wait(), _RENEW_SECONDS)
                    return await bucket.delete(key, revision)
                revision = await bucket.replace(key, b"held", revision)
        return None

    keeping = asyncio.create_task(keep(held))
    try:
        yield
    finally:
        done.set()
        await asyncio.shield(keeping)
