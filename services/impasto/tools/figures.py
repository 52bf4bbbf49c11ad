"""Getting math and Mermaid drawn by a worker, and sizing their elements from that."""

import hashlib
import math
from contextlib import suppress

from cachetools import LRUCache

from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.kinds.figure import Figure
from impasto.canvas.kinds.math import MathFields
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.tools.call import Call, Services

DRAWING_SECONDS = 20

_CACHED_CHARACTERS = 16_000_000
_SIDES = ("width", "height")
_DRAWN_AT = MathFields().font_size

Drawn = tuple[str, float, float]

_latest: LRUCache[bytes, Drawn] = LRUCache(_CACHED_CHARACTERS, lambda drawn: len(drawn[0]))
"""By the hash of what each shows."""


async def draw(services: Services, kind: str, source: str, color: str) -> Drawn:
    """An SVG with its natural width and height. Refuses broken source with the line and the cause."""
    key = hashlib.sha256(f"{kind}\n{color}\n{source}".encode()).digest()
    drawn = _latest.get(key)
    if drawn is None:
        drawn = await services.workers.run("impasto.render.figures:draw", kind, source, color, seconds=DRAWING_SECONDS)
        with suppress(ValueError):  # It is larger than the whole cache.
            _latest[key] = drawn
    return drawn


async def prepare_figures(call: Call, operations: list[Record]) -> list[Record]:
    """Check the source in each operation on math or a diagram, and fill in the size that it needs.

    The caller's own operations stay as they are, so that a retry of them is known for one (rule A4).
    """
    operations = list(operations)
    added: dict[str, Record] = {}
    for index, operation in enumerate(operations):
        target, before = operation.get("id"), None
        if operation.get("op") == "add":
            kind = operation.get("kind")
        elif operation.get("op") == "update" and "text" in operation and isinstance(target, str):
            before = added.get(target) or await _stored(call, target)
            kind = before and before["kind"]
        else:
            continue
        if kind not in ("math", "diagram") or not isinstance(figure := KINDS[kind], Figure):
            continue
        if before is None:
            await call.engine.writer(call.canvas, call.caller)  # Nothing is drawn for a canvas that is out of reach.
        fields = {name: value for name, value in operation.items() if name in figure.schema.defaults}
        try:
            figure.schema.check(fields)
            element = filled((before or {}) | fields | {"kind": kind})
            size = await _size(call.services, element, before and filled(before), fields)
        except Refusal as refusal:
            raise refusal.at(f"operations[{index}]") from None
        operations[index] = operation | size
        if isinstance(target, str):
            added[target] = element | size
    return operations


async def _stored(call: Call, element_id: str) -> Record | None:
    return await call.engine.read(call.canvas, call.caller, lambda at: at.state.canvas.get((ELEMENTS, element_id)))


async def _natural(services: Services, element: Record) -> dict[str, float]:
    _, width, height = await draw(services, element["kind"], element["text"], element.get("color", ""))
    scale = element.get("fontSize", _DRAWN_AT) / _DRAWN_AT
    return {"width": width * scale, "height": height * scale}


async def _size(services: Services, element: Record, before: Record | None, given: Record) -> Record:
    """A side that is left out keeps the picture's proportions. New source is shown at the scale of the old."""
    natural, margin = await _natural(services, element), 2 * element["padding"]
    scale = next((max(given[side] - margin, 1) / natural[side] for side in _SIDES if side in given), None)
    if scale is None and before is not None:
        if before["text"] == element["text"]:
            return {}
        try:
            old = await _natural(services, before)
            scale = min(max(before[side] - 2 * before["padding"], 1) / old[side] for side in _SIDES)
            scale = 1 if abs(scale - 1) < 0.05 else scale  # Sizes are rounded up, and that must not add up.
        except Refusal:  # A person may have left it broken.
            scale = None
    return {side: math.ceil(natural[side] * (scale or 1)) + margin for side in _SIDES if side not in given}
