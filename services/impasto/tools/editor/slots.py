"""Filling a slot."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from impasto.canvas.geometry import box_of
from impasto.canvas.refusal import blocked, invalid, quoted
from impasto.canvas.slots import SLOT
from impasto.canvas.values import Id, Record
from impasto.engine.request import Ask
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.editor.adding import Content, Source, fetched_image, formula_in
from impasto.tools.editor.arguments import Write, bad_input
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.items import brief, slot_of
from impasto.tools.editor.markup import plain_text
from impasto.tools.editor.writing import begin, finish, new_id
from impasto.tools.figures import draw
from impasto.tools.registry import tool


class SetLayoutSlotRole(Write, kw_only=True):
    element_id: Id
    role: Literal["text", "image", "table", "math", "diagram"]
    replace_content: Annotated[bool, Meta(description="Asks a person to let what the slot holds go.")] = False
    content: Annotated[Content, Meta(description="Text, LaTeX or Mermaid. By default, a placeholder.")] | None = None
    src: Source | None = None


@tool("editor", destructive=True)
async def set_layout_slot_role(call: Call, arguments: SetLayoutSlotRole) -> Record:
    """Fill a slot with text, an image, a table, math or a diagram. It keeps its id and bounds.

    Replacing what it holds answers APPROVAL_REQUIRED, with a proposalId. get_changes reports what a person decides.
    """
    desk = await (await begin(call, arguments)).with_only(call, arguments.element_id)
    key = await compute(desk.is_large, desk.object_id, arguments.element_id)
    slot, held = desk.shown[key], desk.contents.get(key)
    if slot["kind"] != SLOT:
        hint = "load_layout_template adds slots, and capture_canvas marks them with layoutSlot."
        raise invalid("NOT_LAYOUT_SLOT", f"{quoted(key)} is not a slot.", hint)
    if held and not arguments.replace_content:
        hint = f"Send replaceContent true to ask a person, or change element {held} with edit_canvas."
        raise blocked("SLOT_CONTENT_PRESENT", f"Slot {quoted(key)} holds a {desk.shown[held]['kind']} already.", hint)
    content = {"kind": arguments.role, **box_of(slot)._asdict(), **await _content(call, slot, arguments)}
    groups, added = _groups(call, desk, key), new_id(call)
    shared = {"page": desk.page, "name": slot["name"], "rotation": slot["rotation"], "groups": groups}
    operations = [{"op": "add", "id": added, **content, **shared}]
    operations.append({"op": "remove", "id": held} if held else {"op": "update", "id": key, "groups": groups})
    element = brief(key, slot, content) | {"layoutSlot": slot_of(slot, arguments.role), "contentId": added}
    asks = Ask(f"replace what {quoted(slot['name'] or key, 40)} holds with a new {arguments.role}") if held else None
    return await finish(
        call, operations, asks=asks, view=replace(desk.view, selection=(key,)), report={"element": element}
    )


def _groups(call: Call, desk: Desk, key: str) -> list[str]:
    """The pair's group comes first. One that the slot is alone in was left by content that has gone."""
    groups: list[str] = desk.shown[key].get("groups", [])
    members = sum(groups[0] in element.get("groups", ()) for element in desk.shown.values()) if groups else 0
    return groups if key in desk.contents or members == 1 else [new_id(call), *groups]


async def _content(call: Call, slot: Record, arguments: SetLayoutSlotRole) -> Record:
    role, content, box = arguments.role, arguments.content, box_of(slot)
    if (arguments.src and role != "image") or (content and role in ("image", "table")):
        raise bad_input(f"A slot for {role} does not take that.", "src is for an image; content for the text roles.")
    if role == "image":
        return {"src": await fetched_image(call, arguments.src) if arguments.src else "", "fit": "cover"}
    if role == "table":
        return {"rows": [["Heading", "Heading"], ["", ""], ["", ""]], "leastHeight": box.height}
    if role == "math":
        return await formula_in(call, content or "E = mc^2", box.width, box.height)
    if role == "diagram":
        await draw(call.services, "diagram", content := content or "flowchart LR\n  Start --> End", "")
        return {"text": content}
    return {"text": plain_text(content or slot["name"] or "New Text"), "leastHeight": box.height}
