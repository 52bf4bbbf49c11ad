"""Submitting operations, once the work that is too slow for the writer is done (rule A1)."""

from typing import Unpack

from impasto.canvas.commands import Edit
from impasto.canvas.layout.graph import Solved
from impasto.canvas.operations.base import LAYOUT_NEEDED
from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.values import Record
from impasto.tools.call import Call, Extras
from impasto.tools.figures import prepare_figures
from impasto.tools.images import StoredImage, take_image

_SOLVE = "impasto.render.graphviz:solve"
_SECONDS = 20
_TRIES = 4


async def submit_operations(call: Call, operations: list[Record], **extras: Unpack[Extras]) -> Record:
    """Any operations of edit_canvas, with their images, math and diagrams."""
    prepared = await prepare_figures(call, await _with_images(call, operations))
    return await submit_edit(call, prepared, **extras)


async def submit_edit(
    call: Call, operations: list[Record], *, geometry: bool = False, **extras: Unpack[Extras]
) -> Record:
    """Only the writer knows a layered layout's graph: it depends on the sizes and arrows that the operations leave.

    So the writer hands it back unsolved, having changed nothing, and the operations go in again with a worker's answer.
    """
    layouts: list[Solved] = []
    for _ in range(_TRIES):
        try:
            return await call.submit(Edit(operations, layouts, geometry), **extras)
        except Refusal as refusal:
            if refusal.code != LAYOUT_NEEDED:
                raise
            graphs = refusal.details["graphs"]
        layouts = layouts + await call.services.workers.run(_SOLVE, graphs, _SECONDS)
    raise failed("BUSY", "The elements kept changing while they were laid out, so nothing was done.", "Try again.")


async def _with_images(call: Call, operations: list[Record]) -> list[Record]:
    """Each src becomes a hash, and a new image gets its natural proportions."""
    prepared, stored = list(operations), dict[str, StoredImage]()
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
        given = {name: operation[name] for name in ("width", "height") if name in operation}
        is_new_image = operation.get("op") == "add" and operation.get("kind") == "image"
        if is_new_image and all(type(side) in (int, float) and abs(side) < 1e12 for side in given.values()):
            prepared[index] |= image.sized(given)
    return prepared
