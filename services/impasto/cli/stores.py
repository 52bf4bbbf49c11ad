"""Reaching a data folder's stores directly, so that long work costs a running server nothing, and needs none."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from impasto.canvas.refusal import failed, invalid
from impasto.embedded import swapping
from impasto.embedded.children import Children
from impasto.embedded.folder import DataFolder
from impasto.embedded.nats_server import start_nats
from impasto.embedded.postgres import start_postgres
from impasto.eventlog.connection import NatsError
from impasto.eventlog.log import EventLog

_T = TypeVar("_T")
_START_SECONDS = 60


@contextmanager
def urls(folder: DataFolder, nats: str | None, postgres: str | None, *, read_models: bool) -> Iterator[tuple[str, str]]:
    """Of NATS and PostgreSQL. With no server they are started alone, so that nothing is repaired unseen."""
    if (run := folder.run()) and run.server.find() and run.stores:
        yield run.stores
        return
    if nats is None and not swapping.has_log(folder):
        raise invalid("NO_DATA_FOLDER", f"{folder.path} has no Impasto data.", "Name the folder with --data.")
    with folder.locked():
        children = Children(folder)
        try:
            swapping.take_next_log(folder)
            yield nats or start_nats(children), postgres or (start_postgres(children) if read_models else "")
        finally:
            children.stop()


async def once_up(name: str, connect: Callable[[], Awaitable[_T]], *errors: type[Exception]) -> _T:
    deadline = time.monotonic() + _START_SECONDS
    while_starting: tuple[type[Exception], ...] = (OSError, NatsError, *errors)
    while True:
        try:
            return await connect()
        except while_starting as error:
            if time.monotonic() > deadline:
                reason = f"{name} does not answer: {str(error).strip() or type(error).__name__}."
                raise failed("NO_STORE", reason, "See the data folder's logs.") from None
            await asyncio.sleep(0.02)


@asynccontextmanager
async def log_at(url: str) -> AsyncIterator[EventLog]:
    log = await once_up("NATS", lambda: EventLog.open(url))
    try:
        yield log
    finally:
        await log.close()
