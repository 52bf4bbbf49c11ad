"""Submitting operations, once the work that is too slow for the writer is done (rule A1)."""

from typing import Unpack

from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record
from impasto.tools.call import Call, Extras
from impasto.tools.figures import prepare_figures
from impasto.tools.images import StoredImage, take_image
from impasto.tools.layout import submit_edit


async def submit_operations(call: Call, operations: list[Record], **extras: Unpack[Extras]) -> Record:
    """Any operations of edit_canvas, with their images, math and diagrams."""
    prepared = await prepare_figures(call, await _with_images(call, operations))
    return await submit_edit(call, prepared, **extras)


async def _with_images(call: Call, operations: list[Record]) -> list[Record]:
    """Each src becomes a hash, and a new image gets its natural proportions."""
    prepared = list(operations)
    stored: dict[str, StoredImage] = {}
    for index, operation in enumerate(operations):
        src = operation.get("src")
        if not isinstance(src, str) or (not src and operation.get("kind") != "image"):
            continue
        try:
            image = stored[src] = stored.get(src) or await take_image(call, src)
        except Refusal as refusal:
            raise refusal.at(f"operations[{index}]") from None
        if src.startswith("data:"):
            operation["src"] = image.src  # In the caller's own arguments, so that the log holds no copy of the file.
        prepared[index] = operation | {"src": image.src}
        given: Record = {name: operation[name] for name in ("width", "height") if name in operation}
        is_new_image = operation.get("op") == "add" and operation.get("kind") == "image"
        if is_new_image and all(type(side) in (int, float) and abs(side) < 1e12 for side in given.values()):
            prepared[index] |= image.sized(given)
    return prepared
