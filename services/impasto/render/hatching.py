"""Hatching that is too fine to see, as the tint that it would leave."""

from impasto.canvas.sketch.marks import hatch_gap, is_sketched
from impasto.canvas.values import Record, is_clear
from impasto.render.framing import Frame
from impasto.render.layers import rgba

_COVER = {"hachure": 0.19, "cross-hatch": 0.37, "zigzag": 0.37}
"""The share of a shape that its hatching inks."""
_FINEST = 2
"""In pixels between strokes."""


def seen_at(frame: Frame, scale: float) -> Frame:
    """`scale` is in pixels to the unit. Each stroke costs as much far away as near, and there it only makes moiré."""
    return frame._replace(elements=[_tinted(element, scale) for element in frame.elements])


def _tinted(element: Record, scale: float) -> Record:
    cover = _COVER.get(element.get("fillStyle", "solid"))
    if not cover or is_clear(element["fill"]) or not is_sketched(element):
        return element
    if hatch_gap(element.get("strokeWidth", 2)) * scale >= _FINEST:
        return element
    red, green, blue, alpha = rgba(element["fill"])
    tint = f"#{red:02x}{green:02x}{blue:02x}{round(alpha * cover):02x}"
    return element | {"fill": tint, "fillStyle": "solid", "seed": element.get("seed") or 1}
