"""Asking a person to remove an element."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Id, Name, Record
from impasto.engine.request import Ask
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.editor.arguments import Write, bad_input
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.items import brief
from impasto.tools.editor.writing import begin, finish
from impasto.tools.lookups import under
from impasto.tools.registry import tool

_LISTED = 10


class RemoveElement(Write, kw_only=True):
    element_id: Id | None = None
    element_name: Annotated[Name, Meta(description="Used if there is no elementId. Any letter case.")] | None = None
    reason: Annotated[str, Meta(max_length=300, description="Shown to the person.")] | None = None


@tool("editor", destructive=True)
async def remove_element(call: Call, arguments: RemoveElement) -> Record:
    """Ask a person to remove an element.

    It answers APPROVAL_REQUIRED at once, with a proposalId. get_changes reports what they decide.
    """
    desk = await _narrowed(call, await begin(call, arguments), arguments)
    key = await compute(desk.is_large, _meant, desk, arguments)
    operations = [{"op": "remove", "id": each} for each in (key, desk.contents.get(key)) if each]
    report = {"element": brief(key, desk.shown[key], desk.content(key)), "requiresConfirmation": True}
    return await finish(call, operations, asks=Ask(reason=arguments.reason), report=report)


def _by_name(element: Record) -> Iterable[tuple[str, str]]:
    return [(element["page"], element["name"].strip().casefold())] if element["name"] else ()


async def _narrowed(call: Call, desk: Desk, arguments: RemoveElement) -> Desk:
    """A wrong name needs all the elements, for its near matches."""
    if arguments.element_id is not None:
        return await desk.with_only(call, arguments.element_id)
    wanted = _by_name({"page": desk.page, "name": arguments.element_name})
    named = await under(call, desk.scene, _by_name, wanted)
    return await desk.narrowed(call, named) if named.records[ELEMENTS] else desk


def _meant(desk: Desk, arguments: RemoveElement) -> str:
    if arguments.element_id is not None:
        return desk.object_id(arguments.element_id)
    if not (name := (arguments.element_name or "").strip()):
        raise bad_input("This call names no element.", "Give elementId, from capture_canvas, or elementName.")
    found = [key for key in desk.objects if desk.shown[key]["name"].strip().casefold() == name.casefold()]
    if not found:
        near = near_matches(name, list({element["name"] for element in desk.shown.values()}))
        hint = f"Did you mean {quoted(near[0])}?" if near else "capture_canvas gives the names and ids."
        raise invalid("ELEMENT_NOT_FOUND", f"No element of the active page is named {quoted(name)}.", hint)
    if len(found) > 1:
        hint = f"Give one of their ids as elementId: {', '.join(found[:_LISTED])}."
        raise invalid(
            "AMBIGUOUS_ELEMENT", f"{len(found)} elements are named {quoted(name)}.", hint, ids=found[:_LISTED]
        )
    return found[0]
