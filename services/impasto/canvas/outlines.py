"""Each shape's corners on the unit square, and the room for its label. Curves are many short sides."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from impasto.canvas.values import Record

Corners = list[list[float]]
ShapeName = Literal[
    "rectangle", "ellipse", "diamond", "triangle", "hexagon", "parallelogram", "trapezoid", "cylinder", "capsule",
    "right_triangle", "kite", "pentagon", "heptagon", "octagon", "nonagon", "decagon", "polygon", "star", "badge",
    "semicircle", "pie", "ring", "crescent", "heart", "cloud", "flower", "shield", "speech_bubble", "wave", "arrow",
    "chevron", "lightning", "plus", "minus", "cross",
]  # fmt: skip


def _arc(x: float, y: float, radius: float, start: float, end: float) -> Corners:
    """Angles are in degrees, clockwise from the right."""
    steps = math.ceil(abs(end - start) / 5)
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [[x + radius * math.cos(angle), y + radius * math.sin(angle)] for angle in angles]


def _fitted(corners: Corners) -> Corners:
    xs, ys = zip(*corners, strict=True)
    left, top, width, height = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    return [[round((x - left) / width, 4), round((y - top) / height, 4)] for x, y in corners]


def _around(radii: list[float]) -> Corners:
    """Corners at even angles from the top."""
    step = math.tau / len(radii)
    return _fitted([[r * math.sin(n * step), -r * math.cos(n * step)] for n, r in enumerate(radii)])


@lru_cache(maxsize=64)
def polygon(sides: int) -> Corners:
    return _around([1] * sides)


@lru_cache(maxsize=64)
def star(tips: int, inner: float) -> Corners:
    return _around([1, inner] * tips)


@lru_cache(maxsize=256)
def _capsule(width: float, height: float) -> Corners:
    """Its ends are half circles at any size."""
    radius = min(width, height) / 2
    right, bottom = width - radius, height - radius
    centres = (right, bottom), (radius, bottom), (radius, radius), (right, radius)
    return _fitted(
        [corner for at, (x, y) in enumerate(centres) for corner in _arc(x, y, radius, 90 * at, 90 * at + 90)]
    )


def _pairs(numbers: str) -> Corners:
    return _fitted([[float(part) for part in pair.split(",")] for pair in numbers.split()])


_CIRCLE = [
    [round(0.5 + math.cos(step * math.tau / 64) / 2, 4), round(0.5 + math.sin(step * math.tau / 64) / 2, 4)]
    for step in range(64)
]
_RIM = [[x, round(0.12 + (y - 0.5) * 0.24, 4)] for x, y in _CIRCLE[:33:2]]
# One stroke draws a cylinder: over the top, along the rim and back, then round the bottom.
_CYLINDER = [
    *([x, round(0.24 - y, 4)] for x, y in reversed(_RIM)),
    *_RIM[1:],
    *reversed(_RIM[:-1]),
    *([x, round(y + 0.76, 4)] for x, y in _RIM),
]
_RIPPLE = [[step / 48, -math.sin(step * math.tau / 48)] for step in range(49)]
_CLOUD = [
    *_arc(20, 44, 20, 90, 265),
    *_arc(43, 25, 25, 182, 337),
    *_arc(70, 29, 14.2, 253, 345),
    *_arc(80, 44.5, 19.5, 281, 450),
]
_BUBBLE: Corners = [
    *_arc(12, 12, 12, 180, 270),
    *_arc(88, 12, 12, 270, 360),
    *_arc(88, 64, 12, 0, 90),
    [42, 76],
    [18, 100],
    [22, 76],
    *_arc(12, 64, 12, 90, 180),
]

OUTLINES: dict[str, Corners] = {
    "rectangle": [[0, 0], [1, 0], [1, 1], [0, 1]],
    "ellipse": _CIRCLE,
    "diamond": [[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]],
    "triangle": [[0.5, 0], [1, 1], [0, 1]],
    "hexagon": [[0.2, 0], [0.8, 0], [1, 0.5], [0.8, 1], [0.2, 1], [0, 0.5]],
    "parallelogram": [[0.15, 0], [1, 0], [0.85, 1], [0, 1]],
    "trapezoid": [[0.15, 0], [0.85, 0], [1, 1], [0, 1]],
    "cylinder": _CYLINDER,
    "capsule": _capsule(2, 1),
    "right_triangle": _pairs("0,0 1,1 0,1"),
    "kite": _pairs("1,0 2,1 1,3 0,1"),
    "pentagon": polygon(5),
    "heptagon": polygon(7),
    "octagon": _pairs("29,0 71,0 100,29 100,71 71,100 29,100 0,71 0,29"),
    "nonagon": polygon(9),
    "decagon": polygon(10),
    "polygon": polygon(5),
    "star": star(5, 0.4),
    "badge": star(14, 0.85),
    "semicircle": _fitted(_arc(0, 0, 1, 180, 360)),
    "pie": _fitted([[0, 0], *_arc(0, 0, 1, 0, 270)]),
    "ring": _CIRCLE,
    "crescent": _fitted([*_arc(0, 0, 1, 60, 300), *_arc(0.75, 0, 0.9014, 253.9, 106.1)]),
    "heart": _fitted([*_arc(-1, 0, 1.1, 135, 335.4), *_arc(1, 0, 1.1, 204.6, 405), [0, 2.556]]),
    "cloud": _fitted(_CLOUD),
    "flower": _around([0.6 + 0.4 * abs(math.cos(step * math.pi / 24)) ** 0.6 for step in range(144)]),
    "shield": _fitted([[0, -1.2], [1, -0.9], *_arc(-0.5, 0, 1.5, 0, 70.5), *_arc(0.5, 0, 1.5, 109.5, 180), [-1, -0.9]]),
    "speech_bubble": _fitted(_BUBBLE),
    "wave": _fitted([*_RIPPLE, *([x, y + 7] for x, y in reversed(_RIPPLE))]),
    "arrow": _pairs("0,3 6,3 6,0 10,5 6,10 6,7 0,7"),
    "chevron": _pairs("0,0 7,0 10,5 7,10 0,10 3,5"),
    "lightning": _pairs("7,0 0,12 4.5,12 3,20 10,8 5.5,8"),
    "plus": _pairs("1,0 2,0 2,1 3,1 3,2 2,2 2,3 1,3 1,2 0,2 0,1 1,1"),
    "minus": [[0, 0.35], [1, 0.35], [1, 0.65], [0, 0.65]],
    "cross": _pairs("2,0 5,3 8,0 10,2 7,5 10,8 8,10 5,7 2,10 0,8 3,5 0,2"),
}

HOLES: dict[str, Corners] = {"ring": [[round(0.2 + x * 0.6, 4), round(0.2 + y * 0.6, 4)] for x, y in _CIRCLE[::-1]]}
"""They run the other way round, which leaves them unfilled."""

LABEL_ROOMS: dict[str, list[float]] = {name: [0.2, 0.25, 0.6, 0.5] for name in OUTLINES} | {
    "rectangle": [0, 0, 1, 1],
    "ellipse": [0.146, 0.146, 0.708, 0.708],
    "diamond": [0.25, 0.25, 0.5, 0.5],
    "triangle": [0.25, 0.5, 0.5, 0.5],
    "hexagon": [0.15, 0.1, 0.7, 0.8],
    "parallelogram": [0.12, 0, 0.76, 1],
    "trapezoid": [0.12, 0, 0.76, 1],
    "cylinder": [0, 0.24, 1, 0.7],
    "capsule": [0.08, 0, 0.84, 1],
    "right_triangle": [0, 0.5, 0.5, 0.5],
    "kite": [0.2, 0.2, 0.6, 0.4],
    "star": [0.27, 0.36, 0.46, 0.4],
    "semicircle": [0.15, 0.3, 0.7, 0.7],
    "heart": [0.15, 0.2, 0.7, 0.45],
    "cloud": [0.12, 0.35, 0.76, 0.6],
    "speech_bubble": [0, 0, 1, 0.76],
    "wave": [0, 0.22, 1, 0.56],
    "arrow": [0, 0.25, 0.8, 0.5],
}
"""The part of the unit square, as x, y, width and height, that holds a shape's label."""


def corners_of(shape: Record) -> Sequence[Sequence[float]]:
    name = shape["shape"]
    if name == "star":
        return star(shape["sides"], shape["innerRadius"])
    if name == "capsule":
        return _capsule(max(shape["width"], 1), max(shape["height"], 1))
    if name == "polygon":
        vertices: Corners = shape["vertices"]
        return vertices if len(vertices) >= 3 else polygon(shape["sides"])
    return OUTLINES[name]
