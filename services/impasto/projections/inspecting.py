"""The read models as `impasto verify` looks at them."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from impasto.eventlog.log import Head
from impasto.projections.queries import View
from impasto.projections.writing import SNAPSHOT_VERSION

_PAGE = 2_000


class Summary(NamedTuple):
    owner: str
    revision: int
    elements: int
    sequence: int
    """Of the last append that it has taken in."""


class Snapshot(NamedTuple):
    head: Head
    state: bytes
    document: bytes


async def canvases(view: View) -> set[str]:
    return {canvas for (canvas,) in await view.rows("SELECT id FROM canvases UNION SELECT canvas FROM events")}


async def summary(view: View, canvas: str) -> Summary | None:
    rows = await view.rows("SELECT owner, revision, elements, sequence FROM canvases WHERE id = %s", canvas)
    return Summary(*rows[0]) if rows else None


async def snapshot(view: View, canvas: str) -> Snapshot | None:
    statement = "SELECT sequence, hash, state, document FROM snapshots WHERE (canvas, version) = (%s, %s)"
    rows = await view.rows(statement, canvas, SNAPSHOT_VERSION)
    return Snapshot(Head(*rows[0][:2]), *rows[0][2:]) if rows else None


async def checkpoints(view: View, canvas: str) -> set[int]:
    return {revision for (revision,) in await view.rows("SELECT revision FROM checkpoints WHERE canvas = %s", canvas)}


async def history_counts(view: View, canvas: str) -> tuple[int, int]:
    """The changes and the turns, which undo reads."""
    statement = """SELECT (SELECT count(*) FROM changes WHERE canvas = %s AND entry LIKE '_%%'),
                          (SELECT count(*) FROM turns WHERE canvas = %s AND summary LIKE '_%%')"""
    [(changes, turns)] = await view.rows(statement, canvas, canvas)
    return changes, turns


async def events(view: View, canvas: str) -> AsyncIterator[tuple[int, str]]:
    """Each with the sequence of its append, in the log's order, in pages of about 8 MB."""
    after = (0, 0)
    while rows := await view.rows(
        """SELECT sequence, number, body FROM (
             SELECT *, sum(octet_length(body)) OVER (ORDER BY sequence, number) - octet_length(body) AS before FROM (
               SELECT sequence, number, body FROM events
               WHERE canvas = %s AND sequence >= %s AND (sequence, number) > (%s, %s)
               ORDER BY sequence, number LIMIT %s) page) e
           WHERE before < 8000000 ORDER BY sequence, number""",
        *(canvas, after[0], *after, _PAGE),
    ):
        for sequence, _, body in rows:
            yield sequence, body
        after = rows[-1][:2]
