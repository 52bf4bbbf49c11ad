"""Detail that is too fine for a picture's pixels, as the ink that it would leave.

It costs as much to draw far away as near, and there it is a blur at best. Each `scale` is in pixels to the unit.
"""

from functools import lru_cache

from impasto.canvas.effects import EFFECT_FIELDS
from impasto.canvas.geometry import Box
from impasto.canvas.kinds import KINDS
from impasto.canvas.metrics import FREEHAND
from impasto.canvas.sketch.marks import hatch_gap, is_sketched
from impasto.canvas.values import Record, is_clear, rgba

_COVER = {"hachure": 0.19, "cross-hatch": 0.37, "zigzag": 0.37}
"""The share of a shape that its hatching inks."""
_LETTERS = 0.2
"""The same of a line of text."""
_FINEST_HATCHING, _THINNEST_PEN, _LARGEST_SPECK = 2, 0.75, 6
"""In pixels: between strokes, of a pen's width, and of an element's longer side."""
_PEN = 0.8 * FREEHAND["sizePerWidth"]
"""About how wide a pen draws, for each unit of its strokeWidth."""
_PLAIN_KINDS = ("shape", "text", "arrow", "line", "freehand")
_EFFECTS = EFFECT_FIELDS - {"radius"}
_SHADES = 32

Speck = list[tuple[Box, str]]
"""The boxes of colour that stand for an element of a few pixels."""


def seen_at(element: Record, scale: float) -> Record:
    """Hatching as a tint, and a pen's stroke as a line of even width."""
    cover = _COVER.get(element.get("fillStyle", "solid"))
    if cover and not is_clear(element["fill"]) and is_sketched(element):
        if hatch_gap(element.get("strokeWidth", 2)) * scale < _FINEST_HATCHING:
            solid = {"fill": _tint(element["fill"], cover), "fillStyle": "solid", "seed": element.get("seed") or 1}
            return element | solid
    elif element["kind"] == "freehand" and len(element.get("points", ())) > 1:
        width = element.get("strokeWidth", 2) * _PEN
        if width * scale * element.get("scale", 1) < _THINNEST_PEN:
            return element | {"kind": "line", "strokeWidth": width, "seed": 0, "fillStyle": "solid"}
    return element


def smudge_of(color: str) -> str:
    """For the box of a text that is too small to read."""
    return _tint(color, _LETTERS)


def speck_of(element: Record, scale: float) -> Speck | None:
    """None if it must be drawn."""
    width, height, kind = element["width"], element["height"], element["kind"]
    if max(width, height) * scale > _LARGEST_SPECK or kind not in _PLAIN_KINDS or not _EFFECTS.isdisjoint(element):
        return None
    value, opacity = KINDS[kind].schema.value, element.get("opacity", 1)
    stroke = 0 if kind == "text" else value(element, "strokeWidth") * (_PEN if kind == "freehand" else 1)
    size = value(element, "fontSize") if element["text"] and kind in ("shape", "text", "arrow") else 0
    if max(stroke, size) * scale > 1:  # A dot, or a label that sticks out, is seen at any size of the box.
        return None
    box, outer = Box(0, 0, width, height), Box(0, 0, width, height).grown(stroke / 2)
    drawn = (width + height) * (2 if kind == "shape" else 1) * stroke
    lettered = len(element["text"]) * size * size * 2 / 3
    washes = [
        (box, element["fill"], _COVER.get(element.get("fillStyle", "solid"), 1)),
        (outer, element["stroke"], drawn / (outer.width * outer.height or 1)),
    ]
    if size:
        washes.append((box, value(element, "color"), _LETTERS * min(1, lettered / (width * height or 1))))
    shaded = ((box, color, round(min(1, share) * opacity * _SHADES)) for box, color, share in washes)
    return [(box, _tint(color, shade / _SHADES)) for box, color, shade in shaded if shade and color != "none"]


@lru_cache(maxsize=1024)
def _tint(color: str, share: float) -> str:
    red, green, blue, alpha = rgba(color)
    return f"#{red:02x}{green:02x}{blue:02x}{round(alpha * share):02x}"
