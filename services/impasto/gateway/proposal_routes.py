"""Finding the proposals that wait, seeing what one would do, and deciding it."""

import msgspec
from litestar import Response, get, post
from msgspec import Struct

from impasto.canvas.commands import Decide
from impasto.canvas.refusal import blocked
from impasto.canvas.values import Record
from impasto.engine.at_home import at_home
from impasto.engine.engine import Engine
from impasto.engine.request import Request
from impasto.engine.rights import Caller, forbidden
from impasto.engine.writer import Writer
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.projections.proposals import canvases_with_proposals


class Verdict(Struct, forbid_unknown_fields=True):
    accept: bool


@at_home()
async def _waiting(engine: Engine, canvas: str, caller: Caller) -> list[Record]:
    return await engine.read(canvas, caller, _waiting_on)


def _waiting_on(writer: Writer) -> list[Record]:
    return [
        {
            "id": proposal.id,
            "actor": proposal.actor,
            "tool": proposal.tool,
            "label": proposal.label,
            "summary": proposal.summary,
            "reason": proposal.reason,
            "ids": proposal.losses,
            "targets": len(proposal.targets),
        }
        for proposal in writer.state.proposals.values()
    ]


@get("/api/proposals", summary="List the proposals that wait on every canvas that you reach")
async def list_all_proposals(request: AnyRequest) -> Record:
    engine, caller = gateway_of(request.scope).engine, connection_of(request.scope).caller
    caller.check_editor("read proposals")
    async with engine.latest() as view:
        canvases = await canvases_with_proposals(view, caller.owners, caller.canvas)
    proposals = []
    for canvas, name in canvases:
        proposals += [{"canvasId": canvas, "canvasName": name, **p} for p in await _waiting(engine, canvas, caller)]
    return {"ok": True, "proposals": proposals}


@get("/api/canvases/{canvas:str}/proposals", summary="List the proposals that wait for a person")
async def list_proposals(request: AnyRequest, canvas: str) -> Record:
    engine, caller = gateway_of(request.scope).engine, connection_of(request.scope).caller
    caller.check_editor("read proposals")
    return {"ok": True, "proposals": await _waiting(engine, canvas, caller)}


@get("/api/canvases/{canvas:str}/proposals/{proposal:str}", summary="Get the records as accepting would leave them")
async def preview_proposal(request: AnyRequest, canvas: str, proposal: str) -> Response[Record]:
    connection_of(request.scope).caller.check_editor("read proposals")
    return response(await _submit(request, canvas, "preview_proposal", Decide(proposal, accept=True, preview=True)))


@post("/api/canvases/{canvas:str}/proposals/{proposal:str}", summary="Accept or reject a proposal")
async def decide_proposal(request: AnyRequest, canvas: str, proposal: str, data: Verdict) -> Response[Record]:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    if not caller.is_human_editor:
        raise forbidden("Only a person with an editor's token decides a proposal.")
    waiting = await gateway.engine.read(canvas, caller, lambda writer: writer.state.proposals.get(proposal))
    # Revoking a token must stop what it had asked for, too. Accepting that drops it.
    is_void = data.accept and waiting is not None and not gateway.tokens.has_user(waiting.actor.user)
    answer = await _submit(request, canvas, "decide_proposal", Decide(proposal, data.accept and not is_void))
    if is_void:
        reason = "The token of the agent that proposed this has been revoked, so the proposal was dropped."
        raise blocked("STALE_PROPOSAL", reason, "Make the change yourself if you want it.", proposalId=proposal)
    return response(answer)


async def _submit(request: AnyRequest, canvas: str, tool: str, command: Decide) -> Record:
    engine, connection = gateway_of(request.scope).engine, connection_of(request.scope)
    asked = Request(
        command=command,
        actor=connection.caller.actor(connection.instance),
        needs_approval=False,
        tool=tool,
        arguments=msgspec.Raw(msgspec.json.encode(command)),
        started=engine.world.now(),
    )
    return await engine.submit(canvas, connection.caller, asked)


ROUTES = [list_all_proposals, list_proposals, preview_proposal, decide_proposal]
