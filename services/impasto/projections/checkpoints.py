"""The records of past revisions: a checkpoint, and the changes after it."""

import asyncio
import zlib

import msgspec
from msgspec import Struct

from impasto.canvas.changes import Change
from impasto.canvas.packing import unpacked
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ROOTS
from impasto.canvas.state import Records
from impasto.canvas.values import Record
from impasto.projections.database import Connection
from impasto.projections.queries import View
from impasto.projections.writing import MovedError

_LEAST_TAIL_BYTES = 500_000
_REVISIONS_PER_READ = 10_000


class _Changes(Struct, gc=False):
    changes: list[Change]


_decode_tail = msgspec.json.Decoder(list[_Changes]).decode


class Checkpoints:
    """Saves one whenever the log after the last is half as large again as that one.

    So they take less room than the log does, and no revision costs much more to read than its own records.
    """

    def __init__(self, connection: Connection, canvas: str, revision: int, size: int, tail: int) -> None:
        self._connection, self._canvas = connection, canvas
        self._revision, self._size, self._tail = revision, size, tail

    @classmethod
    async def resume(cls, connection: Connection, canvas: str, revision: int) -> "Checkpoints":
        cursor = await connection.execute(
            """SELECT c.*, (SELECT coalesce(sum(octet_length(body)), 0) FROM events e
                            WHERE canvas = %s AND e.revision > c.revision AND e.revision <= %s)
               FROM (SELECT revision, size FROM checkpoints WHERE canvas = %s UNION ALL SELECT 0, 0
                     ORDER BY 1 DESC LIMIT 1) c""",
            [canvas, revision, canvas],
        )
        return cls(connection, canvas, *(await cursor.fetchall())[0])

    def is_due(self, revision: int, appended_bytes: int) -> bool:
        if revision <= self._revision:
            return False
        self._tail += appended_bytes
        return self._tail >= max(_LEAST_TAIL_BYTES, self._size * 1.5)

    async def save(self, revision: int, records: Records) -> None:
        packed = msgspec.msgpack.encode(records)
        async with self._connection.transaction():
            await self.check()
            await self._connection.execute(
                "INSERT INTO checkpoints VALUES (%s, %s, %s, %b) ON CONFLICT DO NOTHING",
                [self._canvas, revision, len(packed), zlib.compress(packed, 1)],
            )
        self._revision, self._size, self._tail = revision, len(packed), 0

    async def check(self) -> None:
        """Inside a transaction: that no rebuild or erasure has taken the canvas's rows, and none will until it ends."""
        await self._connection.execute("SELECT FROM log_position FOR UPDATE")
        cursor = await self._connection.execute(
            """SELECT FROM canvases c WHERE id = %s
               AND (%s OR EXISTS (SELECT FROM checkpoints WHERE canvas = c.id AND revision = %s))""",
            [self._canvas, self._revision == 0, self._revision],
        )
        if not cursor.rowcount:
            raise MovedError


async def scene_at(view: View, canvas: str, revision: int, known: Scene | None) -> Scene:
    """`known` is an earlier revision, to start from unless a checkpoint is nearer."""
    found = await view.rows(
        """SELECT revision, records FROM checkpoints WHERE canvas = %s AND revision <= %s AND revision > %s
           ORDER BY revision DESC LIMIT 1""",
        *(canvas, revision, known.revision if known else 0),
    )
    reached = 0
    records: Records = {root: {} for root in ROOTS}
    if found:
        reached = found[0][0]
        records |= await asyncio.to_thread(lambda: unpacked(zlib.decompress(found[0][1]), Record))
    elif known:
        reached, records = known.revision, known.copied()
    while reached < revision:
        [(reached, tail)] = await view.rows(
            """SELECT max(revision), '[' || string_agg(body, ',' ORDER BY revision) || ']' FROM (
                 SELECT revision, body, sum(octet_length(body)) OVER (ORDER BY revision) - octet_length(body) AS before
                 FROM events WHERE canvas = %s AND revision > %s AND revision <= %s) e
               WHERE before < 4000000""",
            *(canvas, reached, min(revision, reached + _REVISIONS_PER_READ)),
        )
        await asyncio.to_thread(_apply, records, tail)
    return Scene(revision, records)


def _apply(records: Records, tail: str) -> None:
    for event in _decode_tail(tail):
        for change in event.changes:
            held = records[change.root]
            held[change.id] = change.applied_to(held.get(change.id))
