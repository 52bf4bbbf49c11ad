"""Submitting operations that may need a layered layout, which is too slow for the writer (rule A1).

Only the writer knows the graph: it depends on the sizes and arrows that the operations leave. So the writer hands it
back unsolved, having changed nothing, and the same operations go in again with the worker's answer.
"""

from typing import Unpack

from impasto.canvas.commands import Edit
from impasto.canvas.layout.graph import Solved
from impasto.canvas.operations.base import LAYOUT_NEEDED
from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.values import Record
from impasto.tools.call import Call, Extras

_SOLVE = "impasto.render.graphviz:solve"
_SECONDS = 20
_TRIES = 4


async def submit_edit(
    call: Call, operations: list[Record], *, geometry: bool = False, **extras: Unpack[Extras]
) -> Record:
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
