"""Turns and proposals, for the editor."""

from typing import Annotated

import msgspec
from litestar import Response, get, post
from litestar.params import Parameter
from msgspec import Struct

from impasto.canvas.commands import Decide
from impasto.canvas.values import Record
from impasto.engine.request import Request
from impasto.engine.rights import forbidden
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of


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
    caller.check_editor("read a canvas's history")
    async with engine.models.at((await engine.writer(canvas, caller)).state.head.sequence) as view:
        return {"ok": True, "turns": await view.turns(canvas, before, limit)}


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
    command = Decide(proposal, data.accept)
    decision = Request(
        command=command,
        actor=connection.caller.actor(connection.instance),
        needs_approval=False,
        tool="decide_proposal",
        arguments=msgspec.Raw(msgspec.json.encode(command)),
        started=engine.world.now(),
    )
    return response(await engine.submit(canvas, connection.caller, decision))


ROUTES = [list_turns, list_proposals, decide_proposal]
