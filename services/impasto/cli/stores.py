"""Reaching a data folder's stores directly, so that long work costs a running server nothing, and needs none."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from impasto.cli import local
from impasto.embedded import swapping
from impasto.embedded.children import Children
from impasto.embedded.folder import DataFolder
from impasto.embedded.nats_server import start_nats
from impasto.embedded.postgres import start_postgres
from impasto.embedded.waiting import once_up
from impasto.eventlog.log import EventLog


@contextmanager
def urls(folder: DataFolder, nats: str | None, postgres: str | None, *, read_models: bool) -> Iterator[tuple[str, str]]:
    """Of NATS and PostgreSQL. With no server they are started alone, so that nothing is repaired unseen."""
    if (run := folder.run()) and run.server.find() and run.stores:
        yield run.stores
        return
    if nats is None:
        local.check_log_is_private(folder)
        if not swapping.has_log(folder):
            raise local.no_data(folder)
    with folder.locked():
        children = Children(folder)
        try:
            swapping.take_next_log(folder)
            yield nats or start_nats(children), postgres or (start_postgres(children) if read_models else "")
        finally:
            children.stop()


@asynccontextmanager
async def log_at(url: str) -> AsyncIterator[EventLog]:
    log = await once_up("NATS", lambda: EventLog.open(url))
    try:
        yield log
    finally:
        await log.close()
