"""Listing and loading layout templates."""

from functools import partial

from msgspec.structs import replace

from impasto.canvas.geometry import Box
from impasto.canvas.slots import SLOT
from impasto.canvas.templates import Template, orientation_of, stretched
from impasto.canvas.values import Id, Record
from impasto.engine.tape import recorded
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.editor.arguments import Paged, Read, Write
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.library import Library
from impasto.tools.editor.writing import begin, finish, new_id
from impasto.tools.registry import tool


def _summary(template: Template) -> Record:
    fields = {name: getattr(template, name) for name in ("id", "name", "description", "orientation", "source")}
    return fields | {"slotCount": len(template.slots)}


@tool("editor")
async def list_layout_templates(call: Call, arguments: Paged) -> Record:
    """List the built-in and the saved layouts. One that is not `compatible` with your active board is stretched."""
    templates = await Library(call.engine, call.caller).all()
    if call.named_canvas is None:
        return arguments.page_of(templates, _summary)
    desk = Desk(*await call.look(Writer.scene))
    orientation = orientation_of(desk.area())
    listed = arguments.page_of(templates, lambda t: _summary(t) | {"compatible": t.orientation == orientation})
    return {"revision": desk.scene.revision, "targetBoardId": desk.view.board, **listed}


class GetLayoutTemplate(Read, kw_only=True):
    template_id: Id


@tool("editor")
async def get_layout_template(call: Call, arguments: GetLayoutTemplate) -> Record:
    """Get a template's slots, as fractions of a board."""
    template = await Library(call.engine, call.caller).get(arguments.template_id)
    slots = [{"id": slot.id, "name": slot.name, "bounds": slot.box._asdict()} for slot in template.slots]
    return _summary(template) | {"slots": slots}


class LoadLayoutTemplate(Write, kw_only=True):
    template_id: Id


@tool("editor")
async def load_layout_template(call: Call, arguments: LoadLayoutTemplate) -> Record:
    """Add a template's empty slots to your active board. set_layout_slot_role fills them."""
    desk, library = await begin(call, arguments), Library(call.engine, call.caller)
    template = await recorded("template", partial(library.get, arguments.template_id), Template)
    operations = [
        empty_slot(call, desk, slot.name, stretched(slot.box, desk.area()))
        | {"template": template.id, "templateSlot": slot.id}
        for slot in template.slots
    ]
    report = {
        "templateId": template.id,
        "pageIndex": desk.position()["index"],
        "targetBoardId": desk.view.board,
        "slotCount": len(operations),
        "slots": [{"elementId": o["id"], "name": o["name"], "templateSlotId": o["templateSlot"]} for o in operations],
    }
    return await finish(call, operations, view=replace(desk.view, selection=()), report=report)


def empty_slot(call: Call, desk: Desk, name: str, box: Box) -> Record:
    return {"op": "add", "id": new_id(call), "kind": SLOT, "page": desk.page, "name": name, **box._asdict()}
