"""An element's text fields, and changing one."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas import grid
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.figure import Figure
from impasto.canvas.refusal import blocked, invalid, quoted
from impasto.canvas.values import Name, Record, Text
from impasto.tools.call import Call
from impasto.tools.registry import WriteArguments, tool
from impasto.tools.studio.targets import Handle, target_of, write

_LISTED = 60
_WORDED = ("text", "title", "url", "submitLabel")


def text_fields(element: Record) -> dict[str, str]:
    """By key, for an element with its defaults filled in. A table has one for each cell, under its address."""
    kind = KINDS[element["kind"]]
    if kind.name == "table":
        return {address: element.get(key, "") for key, address in grid.addresses(element).items()}
    # Figures and Markdown keep their source in `text`, which the properties panel leaves to an editor of their own.
    has_source = isinstance(kind, Figure) or kind.name == "markdown"
    shown = (name for name in _WORDED if name in element and name not in kind.schema.internal)
    return {name: element[name] for name in (*(["text"] if has_source else []), *shown)}


class SetText(WriteArguments):
    text: Text
    field: Annotated[Name, Meta(description="A key from studio_inspect's textFields, if there are several.")] | None = (
        None
    )
    handle: Handle | None = None


@tool("studio")
async def studio_set_text(call: Call, arguments: SetText) -> Record:
    """Replace an element's text. If it has several text fields, as a table has its cells, name one in field."""
    scene, _, handle, element = await target_of(call, arguments.handle, to_edit=True)
    if not (fields := text_fields(element)):
        reason = f"{quoted(handle)} is of kind {element['kind']}, which has no text."
        raise blocked("NO_TEXT", reason, "Choose an element that has textFields in studio_inspect.")
    choices = list(fields)[:_LISTED]
    hint = f"Pass field, one of: {', '.join(choices)}{', …' * (len(fields) > _LISTED)}."
    if arguments.field is None and len(fields) > 1:
        reason = f"{quoted(handle)} has {len(fields)} text fields. Which one is meant?"
        raise invalid("AMBIGUOUS_FIELD", reason, hint, choices=choices)
    asked = choices[0] if arguments.field is None else arguments.field
    if (key := next((key for key in fields if key.lower() == asked.strip().lower()), None)) is None:
        raise invalid("UNKNOWN_FIELD", f"{quoted(handle)} has no text field {quoted(asked)}.", hint, choices=choices)
    text = arguments.text.replace("\r\n", "\n")
    report = {"handle": handle, "field": key, "text": text[:2000], "changed": text != fields[key]}
    if not report["changed"]:
        return await call.first_answer() or {"revision": scene.revision, **report}
    written = {"cells": {key: text}} if element["kind"] == "table" else {key: text}
    return await write(call, {"op": "update", "id": handle, **written}, report)
