"""The readers' connections to PostgreSQL, kept so that no one waits long for one that is stopped or hung."""

import asyncio
import logging
import os
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psycopg
import structlog
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from impasto.projections import database
from impasto.projections.database import Connection

_LOOK_SECONDS = 0.25
_SUSPECT_SECONDS = 1
_LOOKS = 12

_log = structlog.get_logger()
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # It would warn of each try, where `postgres_away` does once.


class AwayError(psycopg.Error):
    """PostgreSQL has not been answering."""


class Pool:
    """A slow query and a hung server look the same from inside. A new connection tells them apart."""

    def __init__(self, url: str) -> None:
        self._url = url
        options = database.options(lock_timeout="10s")
        self._pool: AsyncConnectionPool[Connection] = AsyncConnectionPool(
            url, kwargs=options, min_size=1, max_size=8, open=False, reconnect_timeout=0.5
        )
        self._lent: set[Connection] = set()
        self._waiting_since: dict[object, float] = {}
        self._is_away = False
        self._watching: asyncio.Task[None] | None = None

    async def open(self) -> None:
        await self._pool.open()

    async def close(self) -> None:
        if self._watching is not None:
            self._watching.cancel()
        await self._pool.close(timeout=1)

    @asynccontextmanager
    async def connection(self, seconds: float) -> AsyncIterator[Connection]:
        """`seconds` is how long to wait for a free one."""
        self._waiting_since[caller := object()] = started = time.monotonic()
        if self._watching is None or self._watching.done():
            self._watching = asyncio.create_task(self._watch())
        try:
            connection = await self._take(started + seconds)
            self._lent.add(connection)
            try:
                async with connection:  # This ends a transaction, and leaves a pool's connection open.
                    yield connection
            finally:
                self._lent.discard(connection)
                await self._pool.putconn(connection)
        finally:
            del self._waiting_since[caller]

    async def _take(self, deadline: float) -> Connection:
        while not self._is_away:
            with suppress(PoolTimeout):
                return await self._pool.getconn(_LOOK_SECONDS)
            if time.monotonic() > deadline:
                raise AwayError("no connection came free")
        raise AwayError("PostgreSQL does not answer")

    async def _watch(self) -> None:
        """For as long as anyone waits, or PostgreSQL is away."""
        while self._waiting_since or self._is_away:
            await asyncio.sleep(_LOOK_SECONDS if self._is_away else _SUSPECT_SECONDS)
            oldest = next(iter(self._waiting_since.values()), time.monotonic())
            if not self._is_away and time.monotonic() - oldest < _SUSPECT_SECONDS / 2:
                continue
            is_away = not await self._answers()
            if is_away and not self._is_away:
                _log.warning("postgres_away")
                for connection in self._lent:
                    _cut(connection)
            elif self._is_away and not is_away:
                _log.info("postgres_back")
                await self._pool.drain()
            self._is_away = is_away

    async def _answers(self) -> bool:
        """It counts looks and not seconds, or a stall of this process would be blamed on PostgreSQL."""
        knocking = asyncio.create_task(self._knock())
        try:
            for _ in range(_LOOKS):
                await asyncio.wait([knocking], timeout=_LOOK_SECONDS)
            return knocking.done() and knocking.exception() is None
        finally:
            knocking.cancel()

    async def _knock(self) -> None:
        while True:
            try:
                return await (await database.connect(self._url)).close()
            except database.UnreachableError as error:
                if database.is_refusal(error):  # Such as too many clients. The connections that are open still work.
                    return None
            await asyncio.sleep(_LOOK_SECONDS)


def _cut(connection: Connection) -> None:
    """Its query then fails at once. Cancelling it would wait for the server to agree."""
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as duplicate:
        duplicate.shutdown(socket.SHUT_RDWR)
