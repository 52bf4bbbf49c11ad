"""Changing a canvas."""

import re
from typing import Annotated, Any

from msgspec import Meta

from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record, rounded
from impasto.formats.images import ImageFile
from impasto.tools.call import Call
from impasto.tools.figures import prepare_figures
from impasto.tools.files import load_image, store_image
from impasto.tools.layout import submit_edit
from impasto.tools.registry import WriteArguments, tool
from impasto.tools.schemas import operation_schema

_HASH = re.compile(r"[0-9a-f]{64}")
_LARGEST_NATURAL_SIDE = 800

Operation = Annotated[dict[str, Any], Meta(extra_json_schema=operation_schema())]


class EditCanvas(WriteArguments):
    operations: Annotated[list[Operation], Meta(min_length=1, max_length=MAX_OPERATIONS)]


@tool("core", destructive=True)
async def edit_canvas(call: Call, arguments: EditCanvas) -> Record:
    """Apply operations, all or nothing.

    {op:"add",id?,kind,near?,parent?,...fields}, {op:"update",id,...fields}, {op:"remove",id},
    {op:"connect",from,to,id?,text?} (an arrow that follows its ends),
    {op:"align",ids,to:left|center|right|top|middle|bottom},
    {op:"distribute",ids,axis:horizontal|vertical}, {op:"reorder",ids,to:front|back}, {op:"group",ids},
    {op:"layout",ids?,mode?:layered|tree|grid|row|column,direction?:down|right|up|left}.
    Kinds: shape (shape:rectangle|ellipse|diamond|triangle|hexagon), text, arrow, line and freehand (points),
    image (src), table (rows:[[text]] or cells:{B2:text}), math (LaTeX text).
    Fields: x, y, width, height, text (the label), fill, stroke, color, fontSize; describe_tools has the rest.
    Leave out the size to fit the text, and x and y to have elements laid out by their arrows, in free space, beside
    near or in the titled container parent.
    Pass the returned turnId to your next writes, so that one undo covers them. Pass expectedRevision to avoid
    overwriting a person's edit. Removing others' work waits for approval.
    """
    operations = arguments.operations
    with_images = [pair for pair in enumerate(operations) if isinstance(pair[1].get("src"), str)]
    if with_images:
        await call.engine.writer(call.canvas, call.caller)  # Nothing is stored for a canvas that is out of reach.
        stored: dict[str, tuple[str, ImageFile]] = {}
        for index, operation in with_images:
            try:
                await _prepare_image(call, operation, stored)
            except Refusal as refusal:
                raise refusal.at(f"operations[{index}]") from None
        call.encoded = None
    return await submit_edit(call, await prepare_figures(call, operations))


async def _prepare_image(call: Call, operation: Record, stored: dict[str, tuple[str, ImageFile]]) -> None:
    """Leave only the image's hash in the operation, and give a new image its natural proportions."""
    src = operation["src"]
    if src not in stored:
        if src.startswith("data:"):
            image = await call.services.workers.run("impasto.formats.images:from_data_url", src)
            stored[src] = await store_image(call.services, call.canvas, image), image
        elif _HASH.fullmatch(src) and (found := await load_image(call.services, call.canvas, src)):
            stored[src] = src, await call.services.workers.run("impasto.formats.images:read_image", found[0])
        else:
            hint = f"Give a data: URL, or the src from POSTing the file to /api/canvases/{call.canvas}/files."
            raise invalid("UNKNOWN_FILE", f"This canvas has no image {quoted(src)}.", hint)
    operation["src"], image = stored[src]
    given = {name: operation[name] for name in ("width", "height") if name in operation}
    if operation.get("op") == "add" and all(type(side) in (int, float) and abs(side) < 1e12 for side in given.values()):
        natural = {"width": image.width, "height": image.height}
        scale = next(
            (side / natural[name] for name, side in given.items()),
            min(1, _LARGEST_NATURAL_SIDE / max(natural.values())),
        )
        operation |= {name: rounded(side * scale) for name, side in natural.items()} | given
