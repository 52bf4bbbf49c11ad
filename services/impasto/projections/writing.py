"""Projecting appends into rows. A batch and its log position are one transaction (rule L8)."""

from collections.abc import Container, Iterable
from contextlib import nullcontext
from itertools import islice
from typing import Any, LiteralString

import psycopg
import structlog
from psycopg.types.string import BytesBinaryDumper

from impasto.canvas.refusal import Refusal
from impasto.canvas.undo import Entry
from impasto.eventlog.events import Event, encode
from impasto.eventlog.log import Head, Stored
from impasto.projections.audit import addressees
from impasto.projections.database import Connection, with_rows
from impasto.projections.records import EditedRows
from impasto.projections.turns import Turn, decode_turn

SNAPSHOT_VERSION = 4
"""Snapshots are only a cache. One of another version is ignored, and taken again."""

_SNAPSHOT_CHANGES = 1_000

_CANVAS_TABLES = ("records", "events", "changes", "turns", "snapshots", "names", "checkpoints")
UNUSABLE = (
    *(Refusal, LookupError, TypeError, ValueError, AttributeError, AssertionError, RecursionError),
    *(psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded),
)
"""What the content of an append can cause. Any other failure is the database's, and is waited out."""

_log = structlog.get_logger()


class MovedError(Exception):
    """The stored position is not the one that this projector left."""


def history_entries(event: Event) -> list[Entry]:
    if event.revision is None or event.turn is None:
        return []
    compensates = event.toggle is not None
    return [Entry(event.revision, event.turn, event.actor.label, change, compensates) for change in event.changes]


async def position(connection: Connection, log: str) -> int | None:
    """None if the rows are not of this log."""
    row = await (await connection.execute("SELECT sequence FROM log_position WHERE log = %s", [log])).fetchone()
    return int(row[0]) if row else None


async def reset(connection: Connection, log: str) -> None:
    async with connection.transaction():
        # The position goes first. Readers lock it first too, so they see all the old rows or none.
        await connection.execute("LOCK log_position")  # Before reading it, or two nodes that start together deadlock.
        cursor = await connection.execute("SELECT unbuilt FROM log_position")
        [unbuilt] = await cursor.fetchone() or [[]]
        await connection.execute(f"TRUNCATE log_position, canvases, {', '.join(_CANVAS_TABLES)}")
        await connection.execute("INSERT INTO log_position (log, sequence, unbuilt) VALUES (%s, 0, %s)", [log, unbuilt])


async def forget(connection: Connection, canvas: str) -> None:
    """Drop every row of a canvas that is gone from the log."""
    async with connection.transaction():
        await connection.execute("UPDATE log_position SET damaged = damaged - %s::text", [canvas])
        await connection.execute("DELETE FROM canvases WHERE id = %s", [canvas])
        for table in _CANVAS_TABLES:
            await connection.execute(f"DELETE FROM {table} WHERE canvas = %s", [canvas])


async def project(connection: Connection, after: int, batch: list[Stored], edited: EditedRows | None = None) -> None:
    """With `edited`, the caller has a transaction open, writes those rows before it ends, and meets any damage."""
    async with connection.transaction() if edited is None else nullcontext():
        moved = await connection.execute(
            "UPDATE log_position SET sequence = %s WHERE sequence = %s RETURNING damaged",
            [batch[-1].head.sequence, after],
        )
        if (row := await moved.fetchone()) is None:
            raise MovedError
        if edited is None:
            await _project_what_is_sound(connection, batch, set(row[0]))
        else:
            await _project(connection, _without(batch, row[0]), edited)


def _without(batch: list[Stored], damaged: Container[str]) -> list[Stored]:
    return [stored for stored in batch if stored.is_call or stored.canvas not in damaged]


async def _project_what_is_sound(connection: Connection, batch: list[Stored], damaged: set[str]) -> None:
    """A canvas's rows stop at an append that cannot be used, and those of the others go on. Halving finds it."""
    batch = _without(batch, damaged)
    try:
        async with connection.transaction():
            await _project(connection, batch, rows := EditedRows(connection))
            await rows.write()
    except UNUSABLE as error:
        if len(batch) > 1:
            for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
                await _project_what_is_sound(connection, half, damaged)
            return
        [stored] = batch
        cause = (
            error.reason if isinstance(error, Refusal) else f"Append {stored.head.sequence} makes no sense: {error!a}"
        )
        _log.warning("append_skipped", canvas=stored.canvas, sequence=stored.head.sequence, cause=cause[:300])
        if not stored.is_call:  # Nothing rests on a record of reads.
            damaged.add(stored.canvas)
            await connection.execute(
                "UPDATE log_position SET damaged = damaged || jsonb_build_object(%s::text, %s::text)",
                [stored.canvas, cause[:300]],
            )


async def _project(connection: Connection, batch: list[Stored], edited: EditedRows) -> None:
    for stored in batch:
        if stored.damage is not None:
            raise stored.damage
    rows = (_event_row(stored, *pair) for stored in batch for pair in enumerate(stored.append.events))
    await _copy(
        connection, "events", "text int8 int8 text text text text bytea int4 bool float8 text text text text", rows
    )
    own = [stored for stored in batch if not stored.is_call]
    if edits := [(stored.canvas, event) for stored in own for event in stored.append.events]:
        entries = ((canvas, entry) for canvas, event in edits for entry in history_entries(event))
        rows = ((c, e.change.root, e.change.id, e.revision, e.turn, encode(e)) for c, e in entries)
        await _copy(connection, "changes", "text text text int8 text bytea", rows)
        await _project_turns(connection, edits)
        await edited.take(own)
        await _project_names(connection, edits)


def _event_row(stored: Stored, number: int, event: Event) -> tuple[Any, ...]:
    actor, failed = event.actor, event.outcome is not None and not event.outcome.get("ok")
    return (
        *(stored.canvas, stored.head.sequence, event.revision, event.turn, actor.user, event.tool, event.request_id),
        *(encode(event), number, failed, event.time, actor.name, actor.instance, *addressees(event)),
    )


async def _copy(connection: Connection, table: LiteralString, types: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """JSON goes into its text column as `bytea`. In this format the two are the same bytes, so it is never decoded."""
    cursor = connection.cursor()
    cursor.adapters.register_dumper(bytes, BytesBinaryDumper)  # psycopg's own choice for the type is not compiled.
    async with cursor.copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(types.split())
        blocks = filter(None, map(copy.formatter.write_row, rows))  # `write_row` would cost a coroutine a row.
        while several := b"".join(islice(blocks, 3)):  # Each send wakes PostgreSQL, which costs more than the copy.
            await copy.writer.write(several)


async def _project_names(connection: Connection, edits: list[tuple[str, Event]]) -> None:
    for canvas, event in edits:
        if (named := event.named) is not None:
            await connection.execute("DELETE FROM names WHERE (canvas, revision) = (%s, %s)", [canvas, named.revision])
            if named.name:
                row = [canvas, named.revision, named.name, event.actor.label, event.time]
                await connection.execute("INSERT INTO names VALUES (%s, %s, %s, %s, %s)", row)


async def _project_turns(connection: Connection, edits: list[tuple[str, Event]]) -> None:
    opened = {(canvas, event.turn): Turn.opened_by(event) for canvas, event in edits if event.opens_turn}
    named = {(canvas, event.turn) for canvas, event in edits if event.turn and not event.opens_turn}
    named |= {(canvas, event.toggle.turn) for canvas, event in edits if event.toggle}
    found = await with_rows(
        connection,
        """SELECT canvas, id, (SELECT summary FROM turns t WHERE (t.canvas, t.id) = (k.canvas, k.id))
           FROM json_to_recordset(%s) k(canvas text, id text)""",
        [{"canvas": canvas, "id": turn} for canvas, turn in named.difference(opened)],
    )
    earlier = {(canvas, turn): decode_turn(summary) for canvas, turn, summary in found}
    turns = opened | earlier
    for canvas, event in edits:
        if event.turn is not None:
            turns[canvas, event.turn].take(event)
        if event.toggle is not None:
            turns[canvas, event.toggle.turn].toggled_by(event)
    rows = ((canvas, t.id, t.revision, t.undone_by is not None, encode(t)) for (canvas, _), t in opened.items())
    await _copy(connection, "turns", "text text int8 bool bytea", rows)
    await with_rows(
        connection,
        """INSERT INTO turns SELECT r->>0, r->>1, (r->>2)::bigint, (r->>3)::boolean, r->>4
           FROM jsonb_array_elements(%s) r ON CONFLICT (canvas, id) DO UPDATE
           SET (revision, undone, summary) = (excluded.revision, excluded.undone, excluded.summary)""",
        [(*key, t.revision, t.undone_by is not None, encode(t).decode()) for key, t in earlier.items()],
    )


async def due_for_snapshot(connection: Connection) -> list[tuple[str, int, int]]:
    """Canvases whose tail is slower to replay than their records are to save: id, last sequence, tail's length.

    So is one whose snapshot is of another version. None is due during a long rebuild, which would soon outdate it and
    is the quicker for having the machine alone.
    """
    cursor = await connection.execute(
        """SELECT id, sequence, changes_since_snapshot FROM canvases, (SELECT damaged, unbuilt FROM log_position) p
           WHERE (changes_since_snapshot >= greatest(%s, elements / 2)
                  OR id IN (SELECT canvas FROM snapshots WHERE version <> %s))
             AND NOT damaged ? id AND unbuilt = '{}'
           ORDER BY changes_since_snapshot DESC LIMIT 100""",
        [_SNAPSHOT_CHANGES, SNAPSHOT_VERSION],
    )
    return await cursor.fetchall()


async def save_snapshot(
    connection: Connection, canvas: str, head: Head, parts: tuple[bytes, bytes], covered: int
) -> None:
    async with connection.transaction():
        await connection.execute("DELETE FROM snapshots WHERE canvas = %s", [canvas])
        await connection.execute(
            "INSERT INTO snapshots VALUES (%s, %s, %s, %s, %b, %b)", [canvas, SNAPSHOT_VERSION, *head, *parts]
        )
        await connection.execute(
            "UPDATE canvases SET changes_since_snapshot = greatest(0, changes_since_snapshot - %s) WHERE id = %s",
            [covered, canvas],
        )
