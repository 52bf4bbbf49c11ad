"""Finding the proposals that wait, and seeing what one would do."""

import msgspec
from litestar import Response, get

from impasto.canvas.commands import Decide
from impasto.canvas.values import Record
from impasto.engine.request import Request
from impasto.engine.writer import Writer
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.projections.proposals import canvases_with_proposals


def waiting_on(writer: Writer) -> list[Record]:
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
    async with engine.models.at(engine.log.last_written) as view:
        canvases = await canvases_with_proposals(view, caller.owners, caller.canvas)
    proposals = []
    for canvas, name in canvases:
        proposals += [
            {"canvasId": canvas, "canvasName": name, **p} for p in await engine.read(canvas, caller, waiting_on)
        ]
    return {"ok": True, "proposals": proposals}


@get("/api/canvases/{canvas:str}/proposals/{proposal:str}", summary="Get the records as accepting would leave them")
async def preview_proposal(request: AnyRequest, canvas: str, proposal: str) -> Response[Record]:
    engine, connection = gateway_of(request.scope).engine, connection_of(request.scope)
    connection.caller.check_editor("read proposals")
    command = Decide(proposal, accept=True, preview=True)
    asked = Request(
        command=command,
        actor=connection.caller.actor(connection.instance),
        needs_approval=False,
        tool="preview_proposal",
        arguments=msgspec.Raw(msgspec.json.encode(command)),
        started=engine.world.now(),
    )
    return response(await engine.submit(canvas, connection.caller, asked))


ROUTES = [list_all_proposals, preview_proposal]
