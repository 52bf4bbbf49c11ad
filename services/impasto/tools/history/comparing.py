"""Comparing two revisions."""

import asyncio
from functools import partial
from typing import Annotated

from msgspec import Meta, field

from impasto.canvas.comparing import Difference, differences
from impasto.canvas.reading import abridged, one_page
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, ROOTS
from impasto.canvas.values import Record
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.registry import Arguments, Revision, tool

_LONG_FIELD = 600
_KINDS_OF_CHANGE = ("added", "changed", "removed")


class CompareRevisions(Arguments, kw_only=True):
    start: Annotated[Revision, Meta(description="0 is before the canvas was made.")] = field(name="from")
    to: Annotated[Revision, Meta(description="By default the present.")] | None = None
    cursor: Annotated[Cursor, Meta(description="The nextCursor of the previous page, sent with its to.")] = "0"


@tool("history")
async def compare_revisions(call: Call, arguments: CompareRevisions) -> Record:
    """List what was added, changed and removed between two revisions, with the fields before and after."""
    answer, found = await compare(call.engine, call.canvas, call.caller, arguments.start, arguments.to)
    start = int(arguments.cursor)
    rows = one_page(map(_row, found[start:]), PAGE_BUDGET)
    more = {"nextCursor": str(start + len(rows))} if start + len(rows) < len(found) else {}
    return answer | more | {"differences": rows, "untrusted": UNTRUSTED}


def _row(difference: Difference) -> Record:
    row = told(difference)
    return row | {side: abridged(row[side], _LONG_FIELD) for side in ("before", "after") if side in row}


async def compare(
    engine: Engine, canvas: str, caller: Caller, start: int, end: int | None
) -> tuple[Record, list[Difference]]:
    """The revisions with the counts, and all the differences."""
    caller.check_reads_history()
    nothing = Scene(0, {root: {} for root in ROOTS})
    other = nothing if end == 0 else await engine.scene(canvas, caller, end)
    one = nothing if start == 0 and end != 0 else await engine.scene(canvas, caller, start)
    since = min(one.revision, other.revision)
    if (ids := await engine.read(canvas, caller, partial(_changed_since, since))) is not None:
        one, other = (scene.keeping(filter(scene.records[ELEMENTS].__contains__, ids)) for scene in (one, other))
    found = await asyncio.to_thread(lambda: list(differences(one, other)))
    counts = {kind: sum(difference.change == kind for difference in found) for kind in _KINDS_OF_CHANGE}
    return {"from": one.revision, "to": other.revision, **counts}, found


def _changed_since(revision: int, writer: Writer) -> list[str] | None:
    """The elements, in the order of their making. None unless the events are all in memory."""
    if revision < writer.recent.floor_revision:
        return None
    changes = (change for event in writer.recent.since_revision(revision) for change in event.changes)
    ids = {change.id for change in changes if change.root == ELEMENTS}
    return [key for _, key in writer.state.canvas.catalogue.places(ids)]


def told(difference: Difference) -> Record:
    change, root, record_id, _, before, after = difference
    row = {"change": change, "id": record_id, "root": root != ELEMENTS and root, "before": before, "after": after}
    return {name: value for name, value in row.items() if value}
