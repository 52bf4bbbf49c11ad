"""Updating, closing and deleting components."""

import re
from typing import Annotated, Any

from msgspec import Meta, field

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.lookups import catch_up
from impasto.tools.present import room
from impasto.tools.present.components import (
    COMPONENTS,
    PLACE,
    by_being_open,
    fields_for,
    find,
    found_in,
    open_in,
    submit,
    unknown,
)
from impasto.tools.present.sessions import AddressedWrite, ComponentId, locate
from impasto.tools.registry import tool

_PLACE = re.compile(r"at `(?:\$\.)?(\w+)")


class UpdateCanvas(AddressedWrite, kw_only=True):
    component: ComponentId = field(name="canvas_id")
    updates: Annotated[dict[str, Any], Meta(min_length=1, description="Arguments of the tool that presented it.")]


@tool("present", complexity=2, category="canvas", tags=("update", "live", "dashboard", "streaming"))
async def update_canvas(call: Call, arguments: UpdateCanvas) -> Record:
    """Change a component in place, such as {"data": [...], "title": "New"}. What is left out stays as it is.

    A terminal also takes append_lines, an operation tracker append_logs, and any component closed: false to reopen it.
    NOTHING_CHANGED means that it shows this already, and does no harm.
    """
    address, key, updates = await locate(call, arguments), arguments.component, dict(arguments.updates)
    if not address.exists:
        raise unknown(address, key, [])
    actor = call.caller.actor(call.instance).label
    await catch_up(call, by_being_open)

    def look(writer: Writer) -> tuple[Record, dict[str, Any]]:
        return found_in(writer, address, key), room.movable_below(writer, key, actor)

    element, below = await call.engine.read(address.canvas, call.caller, look)
    kind = COMPONENTS[element["kind"]]
    known = [*kind.keys, *(side for side in PLACE if side not in kind.computed), "closed"]
    hint = f"It takes: {', '.join(known)}."
    if (wrong := next((name for name in updates if name not in known), None)) is not None:
        raise invalid("INVALID_FIELD", f"A {kind.component_of(element)} has no {quoted(wrong)} to update.", hint)
    if "closed" in updates:
        updates["hidden"] = updates.pop("closed")
    fields = fields_for(call, kind, updates, is_new=False)
    report: Record = {"canvas_id": key, "updated_fields": list(arguments.updates)}
    if fields.get("hidden", element.get("hidden")):
        report["closed"] = True
    try:
        await room.measure_if_long(call, element, fields)
        moves = await room.moves_for(call, element, fields, below) if below else []
        return await submit(call, address, [fields | {"op": "update", "id": key}, *moves], report)
    except Refusal as refusal:
        if refusal.code == "INVALID_FIELD":  # It names a stored field, which the caller knows by its key.
            keys = {name: key for key, name in kind.keys.items()} | {"hidden": "closed"}
            if "`$." in refusal.reason:
                refusal.hint = hint
            refusal.reason = _PLACE.sub(lambda found: f"at `{keys.get(found[1], found[1])}", refusal.reason)
        raise


class CloseCanvas(AddressedWrite, kw_only=True):
    component: ComponentId | None = field(default=None, name="canvas_id")


@tool("present", complexity=2, destructive=True, category="canvas", tags=("close", "hide"))
async def close_canvas(call: Call, arguments: CloseCanvas) -> Record:
    """Hide a component or, with no canvas_id, all of a session's. Closing others' work waits for approval."""
    address, keys = await locate(call, arguments), []
    if arguments.component is not None:
        await find(call, address, arguments.component)
        keys = [arguments.component]
    elif address.exists:
        keys = [key for key, _ in await open_in(call, await call.scene())]
    if not keys:
        raise invalid("NOTHING_CHANGED", "No component is open here.", "There is no need to retry.")
    operations = [{"op": "update", "id": key, "hidden": True} for key in keys]
    return await submit(call, address, operations, {"canvas_id": arguments.component})


class DeleteCanvasComponent(AddressedWrite, kw_only=True):
    component: ComponentId = field(name="canvas_id")


@tool("present", destructive=True, category="canvas", tags=("delete", "remove"))
async def delete_canvas_component(call: Call, arguments: DeleteCanvasComponent) -> Record:
    """Delete a component. One that another has made, edited or answered takes AUTONOMOUS, or a person's approval."""
    address = await locate(call, arguments)
    await find(call, address, arguments.component)
    return await submit(
        call, address, [{"op": "remove", "id": arguments.component}], {"canvas_id": arguments.component}
    )
