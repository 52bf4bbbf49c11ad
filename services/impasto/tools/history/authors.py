"""Who did this: the last author of each field."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from impasto.canvas import grid
from impasto.canvas.actors import Origin, Stamp
from impasto.canvas.kinds import KINDS
from impasto.canvas.lookup import unknown_id
from impasto.canvas.reading import one_page
from impasto.canvas.schema import BOARDS, ELEMENTS, PAGES, SETTINGS, Key
from impasto.canvas.values import Id, Record
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.engine.writer import Writer
from impasto.eventlog.events import Event
from impasto.projections.journal import events_at
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.history.log import told
from impasto.tools.registry import Arguments, Revision, tool

_WRITES_PER_PAGE, _LISTED_FIELDS = 40, 200


class WhoChanged(Arguments, kw_only=True):
    id: Annotated[Id, Meta(description="An element, removed or not, a board or a page.")]
    at: Revision | None = None
    cursor: Cursor = "0"


@tool("history")
async def who_changed(call: Call, arguments: WhoChanged) -> Record:
    """Find who last wrote each field of an element, in which turn and by which call.

    writes has the latest first, each with the fields that it still holds. derived names those that the server works
    out. A write with no tool was made by hand.
    """
    return await authors_of(call.engine, call.canvas, call.caller, arguments) | {"untrusted": UNTRUSTED}


async def authors_of(engine: Engine, canvas: str, caller: Caller, asked: WhoChanged) -> Record:
    caller.check_reads_history()
    revision, key, record, origin = await _origin(engine, canvas, caller, asked)
    derived = KINDS[record["kind"]].computed if key[0] == ELEMENTS else frozenset()
    held: dict[Stamp, dict[str, None]] = {origin.created: {}}
    for name, shown in _field_names(record).items():
        if name not in derived:
            held.setdefault(origin.stamp(name), {})[shown] = None
    start = int(asked.cursor)
    stamps = sorted(held, key=lambda stamp: -stamp.revision)[start : start + _WRITES_PER_PAGE]
    async with engine.history(canvas, caller) as view:
        events = await events_at(view, canvas, [stamp.revision for stamp in stamps], with_changes=False)
    every = (
        _write(events[stamp.revision], [*held[stamp]]) | ({"created": True} if stamp == origin.created else {})
        for stamp in stamps
    )
    writes = one_page(every, PAGE_BUDGET)
    answer = {"revision": revision, "id": asked.id, "writes": writes, "derived": sorted(derived & record.keys())}
    answer |= {"removed": True} if record.get("removed") else {}
    return answer | ({"nextCursor": str(start + len(writes))} if start + len(writes) < len(held) else {})


def _write(event: Event, fields: list[str]) -> Record:
    call = {name: value for name, value in told(event).items() if name not in ("type", "result", "ids", "moreIds")}
    more = {"moreFields": len(fields) - _LISTED_FIELDS} if len(fields) > _LISTED_FIELDS else {}
    return {"fields": fields[:_LISTED_FIELDS], **more, **call}


def _field_names(record: Record) -> dict[str, str]:
    """Each stored field with the name that users know it by. A table's cell has its address."""
    names = {name: "rows" if grid.is_key(name) else name for name in record if not grid.is_cell(name)}
    return names | {key: address for key, address in grid.addresses(record).items() if key in record}


async def _origin(engine: Engine, canvas: str, caller: Caller, asked: WhoChanged) -> tuple[int, Key, Record, Origin]:
    def from_memory(writer: Writer) -> tuple[int, Key, Record, Origin]:
        held = writer.state.canvas
        key = _key_of(asked.id, held.records)
        origin = held.origin(key)
        return (
            held.revision,
            key,
            held.records[key[0]][key[1]],
            Origin(origin.created, None, 0, dict(origin.stamps or {})),
        )

    if asked.at is None:
        return await engine.read(canvas, caller, from_memory)
    scene = await engine.scene(canvas, caller, asked.at)
    key = _key_of(asked.id, scene.records)
    async with engine.history(canvas, caller) as view:
        history = (await view.histories(canvas, [key]))[0][key]
    first, *later = [entry for entry in history if entry.revision <= scene.revision]
    stamps = {name: Stamp(e.revision, e.turn, e.actor) for e in later for name in e.change.authored()}
    origin = Origin(Stamp(first.revision, first.turn, first.actor), None, 0, stamps)
    return scene.revision, key, scene.records[key[0]][key[1]], origin


def _key_of(record_id: str, records: Mapping[str, Mapping[str, Record]]) -> Key:
    for root in (ELEMENTS, BOARDS, PAGES, SETTINGS):
        if record_id in records[root]:
            return root, record_id
    raise unknown_id(ELEMENTS, record_id, records[ELEMENTS])
