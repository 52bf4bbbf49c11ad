"""The editor's undo and redo keys. They choose a turn, and undo_turn does the rest."""

from typing import Literal

from litestar import Response, post
from msgspec import Struct

from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.engine.rights import forbidden
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.projections.activity import redoable, undoable
from impasto.tools.core.history import UndoTurn


class Step(Struct, forbid_unknown_fields=True):
    direction: Literal["undo", "redo"]


@post("/api/canvases/{canvas:str}/steps", summary="Undo or redo the latest of your own turns and those of agents")
async def step(request: AnyRequest, canvas: str, data: Step) -> Response[Record]:
    gateway, connection = gateway_of(request.scope), connection_of(request.scope)
    if not connection.caller.is_human_editor:
        raise forbidden("Only a person with an editor's token has undo keys. An agent calls undo_turn.")
    engine, person = gateway.engine, connection.caller.actor(connection.instance)
    async with engine.models.at((await engine.writer(canvas, connection.caller)).state.head.sequence) as view:
        turns = await (undoable if data.direction == "undo" else redoable)(view, canvas, person)
    for turn in turns:
        arguments = UndoTurn(canvas_id=canvas, turn_id=turn.undone_by or turn.id)
        answer = await gateway.toolbox.call("undo_turn", arguments, connection)
        # Such a turn left no trace, or someone has just dealt with it. It must not block those behind it.
        if answer.get("code") not in ("NOTHING_CHANGED", "ALREADY_UNDONE"):
            return response(answer | {"turn": turn} if answer["ok"] else answer)
    hint = "The activity panel can undo or redo any turn."
    raise invalid("NOTHING_CHANGED", f"There is nothing to {data.direction}.", hint)


ROUTES = [step]
