"""The log of calls and edits."""

import asyncio
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from impasto.canvas.reading import cut_short, one_page
from impasto.canvas.values import Id, Name, Record
from impasto.eventlog.events import Event, decode_event
from impasto.projections.journal import Filter, Logged, Place, logged
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED
from impasto.tools.registry import Arguments, tool

_LISTED_IDS, _SHOWN_BYTES = 10, 1_500


class ReadLog(Arguments):
    actor: Annotated[Name, Meta(description="A name, a name#instance or a user's id.")] | None = None
    turn: Id | None = None
    tool: Id | None = None
    element: Id | None = None
    failures: Annotated[bool, Meta(description="Only the calls that were refused or had to wait.")] = False
    order: Literal["newest", "oldest"] = "newest"
    limit: Annotated[int, Meta(ge=1, le=200)] = 30
    cursor: Annotated[Place, Meta(description="The nextCursor of the previous page.")] | None = None


@tool("history")
async def read_log(call: Call, arguments: ReadLog) -> Record:
    """List a canvas's calls and hand edits with their arguments and results, reads and refusals too."""
    wanted = msgspec.convert(arguments, Filter, from_attributes=True)
    await call.toolbox.flush()
    async with call.engine.history(call.canvas, call.caller, calls=True) as view:
        backward = arguments.order == "newest"
        found = await logged(view, call.canvas, wanted, arguments.cursor, arguments.limit, backward=backward)
        rows = await asyncio.to_thread(_page, found)
        last = found[len(rows) - 1].place if rows else None
        has_more = last is not None and await logged(view, call.canvas, wanted, last, 1, backward=backward)
    return {"events": rows, **({"nextCursor": last} if has_more else {}), "untrusted": UNTRUSTED}


def _page(found: list[Logged]) -> list[Record]:
    return one_page((told(decode_event(body)) for _, body in found), PAGE_BUDGET)


def told(event: Event) -> Record:
    """An event in a few hundred bytes, and never more than a few thousand."""
    ids = [change.id for change in event.changes if change.authored()]
    row = {
        "revision": event.revision,
        "time": event.time,
        "type": event.type,
        "actor": event.actor.label,
        "turnId": event.turn,
        "turnLabel": event.label,
        "tool": event.tool,
        "arguments": _cut(bytes(event.arguments)),
        "result": _cut(msgspec.json.encode(event.outcome)),
        "milliseconds": event.milliseconds,
        "approvedBy": event.decision.by.label if event.decision and event.decision.outcome == "accepted" else None,
        "ids": ids[:_LISTED_IDS] or None,
        "moreIds": max(0, len(ids) - _LISTED_IDS) or None,
    }
    return {name: value for name, value in row.items() if value is not None}


def _cut(encoded: bytes) -> Any:
    """Long JSON is given as the text of its start."""
    return cut_short(encoded, _SHOWN_BYTES) if len(encoded) > _SHOWN_BYTES else msgspec.json.decode(encoded)
