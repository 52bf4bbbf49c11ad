"""Reading the read models, never from before a write that the caller has seen (rule L8)."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Any, Literal, LiteralString

import msgspec
import psycopg
from psycopg import sql

from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.schema import ROOTS, Key
from impasto.canvas.undo import Entry
from impasto.canvas.values import Record
from impasto.eventlog.events import Event, decode_event, encode
from impasto.eventlog.log import EventLog, Head, damaged
from impasto.projections.database import Connection
from impasto.projections.pool import Pool
from impasto.projections.turns import Turn, decode_turn
from impasto.projections.writing import SNAPSHOT_VERSION, position

REACH, REBUILD = "projector.reach", "projector.rebuild"
_PATIENCE_SECONDS = 20

_decode_entry = msgspec.json.Decoder(Entry).decode


class View:
    """The read models at one position of the log."""

    def __init__(self, connection: Connection, sequence: int) -> None:
        self._connection = connection
        self.sequence = sequence

    async def rows(self, statement: LiteralString, *parameters: Any) -> list[tuple[Any, ...]]:
        return await (await self._connection.execute(statement, parameters, binary=True)).fetchall()

    async def canvases(
        self,
        owners: Collection[str] | None,
        only: str | None,
        query: str,
        offset: int,
        limit: int,
        *,
        archived: bool | None = None,
    ) -> list[Record]:
        """Newest first. `owners`, `only` and `archived` narrow the list where they are given."""
        # Each owner's newest come from an index. It would go unused behind a condition that a parameter turns off.
        owned = "true" if owners is None else "owner = listed"
        chosen = "true" if only is None else "id = wanted"
        rows = await self.rows(
            f"""SELECT newest.* FROM unnest(%s::text[]) listed, CAST(%s AS text) wanted, LATERAL (
                  SELECT id, name, revision, elements, updated FROM canvases c WHERE {owned} AND {chosen}
                    AND (%s OR EXISTS (SELECT FROM records WHERE canvas = c.id AND strpos(search, %s) > 0))
                    AND coalesce(%s::boolean = (SELECT fields @> '{{"archived": true}}' FROM records
                                                WHERE (canvas, root, id) = (c.id, 'settings', 'canvas')), true)
                  ORDER BY minute DESC, updated DESC, id LIMIT %s) newest
                ORDER BY updated DESC, id OFFSET %s LIMIT %s""",
            *([None] if owners is None else list(set(owners)), only, not query, query.casefold(), archived),
            *(offset + limit, offset, limit),
        )
        return [dict(zip(("canvasId", "name", "revision", "elements", "updated"), row, strict=True)) for row in rows]

    async def owner_and_revision(self, canvas: str) -> tuple[str | None, int]:
        rows = await self.rows("SELECT owner, revision FROM canvases WHERE id = %s", canvas)
        return rows[0] if rows else (None, 0)

    async def live_records(self, canvas: str) -> dict[str, dict[str, Record]]:
        """PostgreSQL joins them into one text a root, which is far quicker to decode than a row each."""
        rows = await self.rows(
            """SELECT root, json_object_agg(id, fields)::text FROM records
               WHERE canvas = %s AND (root = 'pages' OR NOT fields @> '{"removed": true}') GROUP BY root""",
            canvas,
        )
        found = await asyncio.to_thread(lambda: {root: msgspec.json.decode(body) for root, body in rows})
        return {root: found.get(root, {}) for root in ROOTS}

    async def records(self, canvas: str) -> dict[str, dict[str, Record]]:
        records: dict[str, dict[str, Record]] = {root: {} for root in ROOTS}
        for root, key, fields in await self.rows("SELECT root, id, fields FROM records WHERE canvas = %s", canvas):
            records[root][key] = fields
        return records

    async def events(self, canvas: str, after: int, limit: int) -> list[Event]:
        """Those with a revision, in order, up to about 4 MB of them."""
        rows = await self.rows(
            """SELECT body FROM (
                 SELECT revision, body, sum(octet_length(body)) OVER (ORDER BY revision) - octet_length(body) AS before
                 FROM events WHERE canvas = %s AND revision > %s AND revision <= %s) e
               WHERE before < 4000000 ORDER BY revision""",
            *(canvas, after, after + limit),
        )
        return [decode_event(body) for (body,) in rows]

    async def receipt(self, canvas: str, user: str, request_id: str) -> Event | None:
        statement = 'SELECT body FROM events WHERE canvas = %s AND "user" = %s AND request_id = %s'
        return next((decode_event(body) for (body,) in await self.rows(statement, canvas, user, request_id)), None)

    async def turn(self, canvas: str, turn: str) -> Turn | None:
        rows = await self.rows("SELECT summary FROM turns WHERE canvas = %s AND id = %s", canvas, turn)
        return decode_turn(rows[0][0]) if rows else None

    async def turns(self, canvas: str, before: int | None, limit: int) -> list[Turn]:
        """Ordinary turns that changed something, newest first."""
        rows = await self.rows(
            """SELECT summary FROM turns WHERE canvas = %s AND revision < %s AND NOT summary::jsonb ? 'toggle'
               ORDER BY revision DESC LIMIT %s""",
            *(canvas, before or 2**62, limit),
        )
        return [decode_turn(summary) for (summary,) in rows]

    async def keys_changed_by(self, canvas: str, turn: str) -> set[Key]:
        rows = await self.rows("SELECT body FROM events WHERE canvas = %s AND turn = %s", canvas, turn)
        return {change.key for (body,) in rows for change in decode_event(body).changes}

    async def histories(self, canvas: str, keys: Collection[Key]) -> tuple[dict[Key, list[Entry]], set[str]]:
        """Every change to these records, and which of the turns that made them are undone."""
        rows = await self.rows(
            """SELECT c.entry, (SELECT undone FROM turns t WHERE (t.canvas, t.id) = (c.canvas, c.turn))
               FROM jsonb_array_elements(%s) k, LATERAL (
                 SELECT * FROM changes WHERE (canvas, root, id) = (%s, k->>0, k->>1) OFFSET 0) c
               ORDER BY c.revision""",
            *(encode(list(keys)).decode(), canvas),
        )

        def sort_out() -> tuple[dict[Key, list[Entry]], set[str]]:
            histories: dict[Key, list[Entry]] = {key: [] for key in keys}
            entries = [(_decode_entry(body), undone) for body, undone in rows]
            for entry, _ in entries:
                histories[entry.change.key].append(entry)
            return histories, {entry.turn for entry, undone in entries if undone}

        return await asyncio.to_thread(sort_out)


class ReadModels:
    def __init__(self, url: str, log: EventLog) -> None:
        self.log = log
        self._pool = Pool(url)

    async def open(self) -> None:
        await self._pool.open()

    async def close(self) -> None:
        await self._pool.close()

    @asynccontextmanager
    async def at(
        self, sequence: int, canvas: str | None = None, seconds: float = _PATIENCE_SECONDS
    ) -> AsyncIterator[View]:
        """A view that holds at least the log up to `sequence`. Name a canvas to be sure that its rows are whole."""
        deadline = time.monotonic() + seconds
        while True:
            handed_over = False
            try:
                async with self._pool.connection(seconds / 4) as connection:
                    await connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
                    cursor = await connection.execute(
                        "SELECT sequence, damaged ->> %s::text FROM log_position WHERE log = %s",
                        [canvas, self.log.edition],
                    )
                    reached, damage = await cursor.fetchone() or (-1, None)
                    if damage is not None:
                        raise damaged(f"The history of canvas {canvas} cannot be read. {damage}")
                    if reached >= sequence:
                        handed_over = True
                        yield View(connection, reached)
                        return
            except psycopg.Error as error:
                # Pooled connections outlive a restart of PostgreSQL, and the projector recreates dropped tables.
                curable = isinstance(error, psycopg.errors.UndefinedTable | psycopg.OperationalError)
                if handed_over or not curable:
                    raise _unavailable(str(error).splitlines()[0]) from error
            if time.monotonic() > deadline:
                raise _unavailable("they are still catching up with the log")
            if await self.log.mailbox.ask(REACH, b"%d" % sequence, 2) is None:
                await asyncio.sleep(0.05)

    async def position(self) -> int | None:
        """None while PostgreSQL cannot be read."""
        try:
            async with self._pool.connection(1) as connection:
                return await position(connection, self.log.edition)
        except psycopg.Error:
            return None

    async def rebuild(self) -> None:
        """Have the projector empty the read models and start again from the first event."""
        await self._have_emptied("")

    async def forget(self, canvas: str) -> None:
        """Have the projector drop every row of a canvas. Its subjects must have been purged."""
        await self._have_emptied(canvas)

    async def _have_emptied(self, canvas: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while await self.log.mailbox.ask(REBUILD, canvas.encode(), _PATIENCE_SECONDS / 2) is None:
            if time.monotonic() > deadline:
                raise _unavailable("the projector did not answer")
            await asyncio.sleep(0.1)

    async def snapshot(self, canvas: str, part: Literal["state", "document"]) -> tuple[Head, bytes] | None:
        """None if there is none or PostgreSQL is away. The log alone is then slower, and just as right."""
        statement = sql.SQL(
            """SELECT s.sequence, hash, {} FROM log_position p, snapshots s
               WHERE p.log = %s AND canvas = %s AND version = %s"""
        ).format(sql.Identifier(part))
        try:
            async with self._pool.connection(1) as connection:
                cursor = await connection.execute(statement, [self.log.edition, canvas, SNAPSHOT_VERSION], binary=True)
                row = await cursor.fetchone()
        except psycopg.Error:
            return None
        return (Head(row[0], row[1]), row[2]) if row else None


def _unavailable(cause: str) -> Refusal:
    return failed("READ_MODELS_UNAVAILABLE", f"The PostgreSQL read models cannot be read: {cause}.", "Try again soon.")
