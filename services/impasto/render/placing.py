"""Where an element's coordinates fall among a picture's pixels."""

import math
from typing import NamedTuple

from impasto.canvas.geometry import Box, box_around
from impasto.canvas.values import Record
from impasto.render.framing import Size

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""


class Place(NamedTuple):
    """From an element's coordinates to pixels: a turn and a scale in one, then a shift."""

    cos: float
    sin: float
    x: float
    y: float

    @property
    def scale(self) -> float:
        return math.hypot(self.cos, self.sin)

    def of(self, x: float, y: float) -> tuple[float, float]:
        return self.x + x * self.cos - y * self.sin, self.y + x * self.sin + y * self.cos

    def around(self, box: Box) -> Box:
        return box_around(self.of(x, y) for x in (box.x, box.right) for y in (box.y, box.bottom))


def place_of(record: Record, region: Box, scale: float) -> Place:
    """Only an animation's pose has a `scale` of its own, which is about its centre."""
    left, top = (record["x"] - region.x) * scale, (record["y"] - region.y) * scale
    if not record.get("rotation") and "scale" not in record:
        return Place(scale, 0, left, top)
    angle, x, y = math.radians(record.get("rotation", 0)), record["width"] / 2, record["height"] / 2
    posed = scale * max(record.get("scale", 1), 1e-4)
    turned = Place(math.cos(angle) * posed, math.sin(angle) * posed, left + x * scale, top + y * scale)
    return Place(turned.cos, turned.sin, *turned.of(-x, -y))


def snapped(box: Box) -> Box:
    left, top = round(box.x), round(box.y)
    return Box(left, top, max(1, round(box.right) - left), max(1, round(box.bottom) - top))


def window(box: Box, size: Size) -> Window | None:
    """The part of a box that is in a picture."""
    left, top = max(0, round(box.x)), max(0, round(box.y))
    right, bottom = min(size[0], round(box.right)), min(size[1], round(box.bottom))
    return (left, top, right, bottom) if left < right and top < bottom else None
