"""A picture that comes with a write's answer, which saves an agent a call each time that it checks its work."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.geometry import Box
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.tools.call import Call
from impasto.tools.core.arguments import Region
from impasto.tools.core.pictures import GetCanvasSnapshot, get_canvas_snapshot

Snapshot = Annotated[bool, Meta(description="Adds a PNG of the result to the answer.")]

_MARGIN = 32


async def with_snapshot(call: Call, answer: Record) -> Record:
    """Of the answer's bounds, or else of the page that it changed first. A proposal has nothing to show yet."""
    if not answer["ok"]:
        return answer
    revision = answer["revision"]
    region = Region(*Box(*answer["bounds"]).grown(_MARGIN)) if "bounds" in answer else None
    try:
        elements = (await call.engine.scene(call.canvas, call.caller, revision)).records[ELEMENTS]
        changed = (elements[key] for key in answer["ids"] if key in elements)
        page = next((element["page"] for element in changed), None)
        shown = await get_canvas_snapshot(call, GetCanvasSnapshot(page=page, region=region, at=revision))
    except Refusal as refusal:  # The write is stored, so it must not be reported as refused.
        return answer | {"warnings": [*answer["warnings"], f"There is no picture. {refusal.reason}"]}
    warnings = [*answer["warnings"], *shown.get("warnings", ())]
    return answer | {"warnings": warnings, "mimeType": shown["mimeType"], "image": shown["image"]}
