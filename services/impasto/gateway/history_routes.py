"""Turns, for the editor."""

from itertools import islice
from typing import Annotated

import msgspec
from litestar import get
from litestar.params import Parameter

from impasto.canvas.reading import cut_short
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.eventlog.events import Event
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of
from impasto.projections.activity import events_of

_LISTED_EVENTS, _LISTED_IDS, _SHOWN_BYTES = 200, 5_000, 8_000


@get("/api/canvases/{canvas:str}/turns", summary="List turns, newest first, from before a revision")
async def list_turns(
    request: AnyRequest,
    canvas: str,
    before: Annotated[int | None, Parameter(ge=1, le=2**53)] = None,
    limit: Annotated[int, Parameter(ge=1, le=1000)] = 50,
) -> Record:
    engine, caller = gateway_of(request.scope).engine, connection_of(request.scope).caller
    async with engine.history(canvas, caller) as view:
        return {"ok": True, "turns": await view.turns(canvas, before, limit)}


@get("/api/canvases/{canvas:str}/turns/{turn:str}", summary="Get a turn's calls, and the elements that it changed")
async def read_turn(request: AnyRequest, canvas: str, turn: Annotated[str, Parameter(pattern=r"^[\w-]+$")]) -> Record:
    engine, caller = gateway_of(request.scope).engine, connection_of(request.scope).caller
    async with engine.history(canvas, caller) as view:
        events = await events_of(view, canvas, turn, _LISTED_EVENTS)
    if not events:
        raise invalid("UNKNOWN_TURN", f"This canvas has no turn {quoted(turn)}.", "Use the turnId of a write.")
    return {"ok": True, **details_of(events)}


def details_of(events: list[Event]) -> Record:
    changed = (c.id for event in events for c in event.changes if c.root == ELEMENTS and c.authored())
    calls = [
        {
            "tool": event.tool,
            "time": event.time,
            "milliseconds": event.milliseconds,
            "actor": event.actor.name,
            "ok": bool(event.outcome and event.outcome["ok"]),
            "code": event.outcome and event.outcome.get("code"),
            "approvedBy": event.decision.by.name if event.decision and event.changes else None,
            "arguments": cut_short(bytes(event.arguments), _SHOWN_BYTES),
            "result": cut_short(msgspec.json.encode(event.outcome), _SHOWN_BYTES),
        }
        for event in events
        if event.tool is not None
    ]
    return {"calls": calls, "ids": list(dict.fromkeys(islice(changed, _LISTED_IDS)))}


ROUTES = [list_turns, read_turn]
