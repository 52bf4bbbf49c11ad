"""Looking through a canvas's events: by filter, by revision, and by the names that people gave."""

import asyncio
from collections.abc import Collection
from typing import Annotated, Any, LiteralString, NamedTuple

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.schema import ROOTS
from impasto.canvas.values import Id, Name, Record
from impasto.eventlog.events import Event, decode_event, encode
from impasto.projections.queries import View

Place = Annotated[str, Meta(pattern=r"^[0-9]{1,18}\.[0-9]{1,9}$(?!\n)")]
"""An append's sequence, and an event's number in it."""

_BANDS = 240


class Filter(Struct, kw_only=True):
    actor: Name | None = None
    turn: Id | None = None
    tool: Id | None = None
    element: Id | None = None
    failures: bool = False


class Logged(NamedTuple):
    place: str
    body: str
    """The event, as JSON."""


async def logged(
    view: View, canvas: str, wanted: Filter, beyond: str | None, limit: int, *, backward: bool = False
) -> list[Logged]:
    """The next events that pass the filter, up to about 4 MB of them. None at all means that there are no more."""
    conditions, parameters = _conditions(canvas, wanted)
    order: LiteralString = "sequence DESC, number DESC" if backward else "sequence, number"
    if beyond is not None:
        sequence, number = map(int, beyond.split("."))
        conditions += (
            " AND sequence <= %s AND (sequence < %s OR number < %s)"
            if backward
            else " AND sequence >= %s AND (sequence > %s OR number > %s)"
        )
        parameters += [sequence, sequence, number]
    rows = await view.rows(
        f"""SELECT sequence || '.' || number, body FROM (
              SELECT *, sum(octet_length(body)) OVER (ORDER BY {order}) - octet_length(body) AS before FROM (
                SELECT sequence, number, body FROM events WHERE {conditions} ORDER BY {order} LIMIT %s) e) e
            WHERE before < 4000000 ORDER BY {order}""",
        *parameters,
        limit,
    )
    return [Logged(*row) for row in rows]


def _conditions(canvas: str, wanted: Filter) -> tuple[LiteralString, list[Any]]:
    # Catching the Yjs document up is only bookkeeping.
    conditions: LiteralString = """canvas = %s AND ("user" <> 'impasto' OR strpos(body, '"caught_up"') = 0)"""
    parameters: list[Any] = [canvas]
    if wanted.actor is not None:
        conditions += """ AND ("user" = %s OR lower(%s) IN (lower(name), lower(name || '#' || instance)))"""
        parameters += [wanted.actor, wanted.actor]
    if wanted.turn is not None:
        # A refused call joins no turn, but its arguments say which one it meant.
        conditions += " AND (turn = %s OR (failed AND strpos(body, %s) > 0))"
        parameters += [wanted.turn, f'"turnId":{encode(wanted.turn).decode()}']
    if wanted.tool is not None:
        conditions += " AND tool = %s"
        parameters += [wanted.tool]
    if wanted.element is not None:
        conditions += """ AND (
            revision = ANY(ARRAY(SELECT revision FROM changes WHERE canvas = %s AND root = ANY(%s) AND id = %s))
            OR (failed AND strpos(body, %s) > 0))"""
        parameters += [canvas, list(ROOTS), wanted.element, f'"id":{encode(wanted.element).decode()}']
    if wanted.failures:
        conditions += " AND failed"
    return conditions, parameters


async def events_at(
    view: View, canvas: str, revisions: Collection[int], *, with_changes: bool = True
) -> dict[int, Event]:
    rows = await view.rows(
        "SELECT revision, body FROM events WHERE canvas = %s AND revision = ANY(%s)", canvas, list(revisions)
    )
    decode = decode_event if with_changes else _without_changes
    return await asyncio.to_thread(lambda: {revision: decode(body) for revision, body in rows})


def _without_changes(body: str) -> Event:
    """An import has a change for each element, and skipping those is several times as quick as decoding them."""
    fields = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
    return decode_event(encode(fields | {"changes": []}))


async def calls_after(view: View, canvas: str, revision: int, limit: int) -> list[Event]:
    """The first calls that changed nothing between a revision and the next. Reads are stored late, so time decides."""
    rows = await view.rows(
        """SELECT e.body FROM events made, LATERAL (
             SELECT body, time FROM events WHERE canvas = made.canvas AND tool IS NOT NULL AND revision IS NULL
               AND time >= made.time AND time < coalesce(
                 (SELECT time FROM events WHERE canvas = made.canvas AND revision = made.revision + 1), 'infinity')
             ORDER BY time LIMIT %s) e
           WHERE made.canvas = %s AND made.revision = %s ORDER BY e.time""",
        *(limit, canvas, revision),
    )
    return await asyncio.to_thread(lambda: [decode_event(body) for (body,) in rows])


async def undone_among(view: View, canvas: str, turns: Collection[str]) -> set[str]:
    rows = await view.rows("SELECT id FROM turns WHERE canvas = %s AND id = ANY(%s) AND undone", canvas, list(turns))
    return {turn for (turn,) in rows}


async def authors(view: View, canvas: str, latest: int) -> list[Record]:
    """Who made the revisions, from evenly spaced ones if there are many."""
    count = min(latest, _BANDS)
    rows = await view.rows(
        """SELECT revision, substring(left(body, 2000) FROM '"actor":(\\{(?:"(?:[^"\\\\]|\\\\.)*"|[:,])*\\})')::json
           FROM events WHERE canvas = %s AND revision = ANY(%s) ORDER BY revision""",
        *(canvas, [1 + band * latest // count for band in range(count)]),
    )
    return [{"revision": revision, "actor": actor} for revision, actor in rows]


async def names(view: View, canvas: str) -> list[Record]:
    """The latest revision first."""
    rows = await view.rows(
        "SELECT revision, name, actor, time FROM names WHERE canvas = %s ORDER BY revision DESC", canvas
    )
    return [dict(zip(("revision", "name", "by", "time"), row, strict=True)) for row in rows]
