"""Turns and proposals, for the editor."""

from itertools import islice
from typing import Annotated

import msgspec
from litestar import Response, get, post
from litestar.params import Parameter
from msgspec import Struct

from impasto.canvas.commands import Decide
from impasto.canvas.refusal import blocked, invalid, quoted
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.engine.request import Request
from impasto.engine.rights import forbidden
from impasto.eventlog.events import Event
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.gateway.undo_routes import step
from impasto.projections.activity import events_of

_LISTED_EVENTS, _LISTED_IDS, _SHOWN_BYTES = 200, 5_000, 8_000


class Verdict(Struct, forbid_unknown_fields=True):
    accept: bool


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
            "arguments": _shown(bytes(event.arguments)),
            "result": _shown(msgspec.json.encode(event.outcome)),
        }
        for event in events
        if event.tool is not None
    ]
    return {"calls": calls, "ids": list(dict.fromkeys(islice(changed, _LISTED_IDS)))}


def _shown(encoded: bytes) -> str:
    """JSON as text, so that a long value can be cut anywhere."""
    return encoded[:_SHOWN_BYTES].decode(errors="ignore") + "…" * (len(encoded) > _SHOWN_BYTES)


@get("/api/canvases/{canvas:str}/proposals", summary="List the proposals that wait for a person")
async def list_proposals(request: AnyRequest, canvas: str) -> Record:
    engine, caller = gateway_of(request.scope).engine, connection_of(request.scope).caller
    caller.check_editor("read proposals")
    waiting = await engine.read(canvas, caller, lambda writer: list(writer.state.proposals.values()))
    proposals = [
        {
            "id": p.id,
            "actor": p.actor,
            "tool": p.tool,
            "label": p.label,
            "summary": p.summary,
            "ids": p.losses,
            "targets": len(p.targets),
        }
        for p in waiting
    ]
    return {"ok": True, "proposals": proposals}


@post("/api/canvases/{canvas:str}/proposals/{proposal:str}", summary="Accept or reject a proposal")
async def decide_proposal(request: AnyRequest, canvas: str, proposal: str, data: Verdict) -> Response[Record]:
    engine, connection = gateway_of(request.scope).engine, connection_of(request.scope)
    if not connection.caller.is_human_editor:
        raise forbidden("Only a person with an editor's token decides a proposal.")
    waiting = await engine.read(canvas, connection.caller, lambda writer: writer.state.proposals.get(proposal))
    # Revoking a token must stop what it had asked for, too. Accepting that drops it.
    is_void = data.accept and waiting is not None and not gateway_of(request.scope).tokens.has_user(waiting.actor.user)
    command = Decide(proposal, data.accept and not is_void)
    decision = Request(
        command=command,
        actor=connection.caller.actor(connection.instance),
        needs_approval=False,
        tool="decide_proposal",
        arguments=msgspec.Raw(msgspec.json.encode(command)),
        started=engine.world.now(),
    )
    answer = await engine.submit(canvas, connection.caller, decision)
    if is_void:
        reason = "The token of the agent that proposed this has been revoked, so the proposal was dropped."
        raise blocked("STALE_PROPOSAL", reason, "Make the change yourself if you want it.", proposalId=proposal)
    return response(answer)


ROUTES = [list_turns, read_turn, list_proposals, decide_proposal, step]
