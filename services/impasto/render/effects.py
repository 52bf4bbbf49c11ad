"""What pixels and SVG share of an element's effects. The figures are those of CSS's filter functions."""

import math
from collections.abc import Iterator

from impasto.canvas.drawing import Label
from impasto.canvas.effects import COLOR_FILTERS, EFFECT_FIELDS, IDENTITY, has_shadow, matrix_of
from impasto.canvas.geometry import Box, union
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.design.parts import contour
from impasto.canvas.values import Record
from impasto.render.layers import Layer

ColorMatrix = list[list[float]]
"""For red, green and blue: the shares of the three, and a constant from 0 to 1."""

_UNCHANGED = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
_GREY = [[0.213, 0.715, 0.072]] * 3
_SEPIA = [[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]]
_QUARTER_TURN = [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]]


def has_effects(record: Record) -> bool:
    if EFFECT_FIELDS.isdisjoint(record) or "kind" not in record:
        return False
    return bool(cut_of(record) or matrix_of(record) != IDENTITY or is_filtered(record))


def is_filtered(record: Record) -> bool:
    return bool(record.get("blur") or has_shadow(record) or any(color_matrices(record)))


def cut_of(record: Record) -> str:
    """The path that it is clipped to, if any. A kind with corners of its own has a default radius above 0."""
    schema = KINDS[record["kind"]].schema
    draws_corners = schema.defaults["radius"] or "radius" in schema.internal or "points" in schema.defaults
    radius, (top, right, bottom, left) = 0 if draws_corners else record.get("radius", 0), schema.value(record, "clip")
    if not (radius or top or right or bottom or left):
        return ""
    width, height = record["width"], record["height"]
    kept = Box(left * width, top * height, max(0, 1 - left - right) * width, max(0, 1 - top - bottom) * height)
    return contour(kept, (radius, radius, radius, radius))


def ink_of(layer: Layer) -> Box:
    """No less than what its marks cover. Strokes, curves and letters can reach out of the box."""
    record = layer.record
    box = Box(0, 0, record["width"], record["height"])
    margin = 2 + 2 * record.get("strokeWidth", 2)
    if record["kind"] in ("arrow", "line", "freehand", "drawing", "icon") or record.get("roughness"):
        margin += max(box.width, box.height) / 4 + 24
    labels = (mark for mark in layer.marks if isinstance(mark, Label))
    letters = (
        label.box._replace(height=label.block.height).grown(
            label.font.size + max(0, label.block.width - label.box.width)
        )
        for label in labels
    )
    return union([box.grown(margin), *letters])


def color_matrices(record: Record) -> Iterator[ColorMatrix]:
    for name, neutral in COLOR_FILTERS.items():
        if (value := record.get(name, neutral)) != neutral:
            yield _color_matrix(name, value)


def _color_matrix(name: str, value: float) -> ColorMatrix:
    share, cos, sin = value / 100, math.cos(math.radians(value)), math.sin(math.radians(value))
    same, grey, sepia, turned, constant = {
        "brightness": (share, 0, 0, 0, 0),
        "contrast": (share, 0, 0, 0, (1 - share) / 2),
        "saturate": (share, 1 - share, 0, 0, 0),
        "grayscale": (1 - share, share, 0, 0, 0),
        "hueRotate": (cos, 1 - cos, 0, sin, 0),
        "invert": (1 - 2 * share, 0, 0, 0, share),
        "sepia": (1 - share, 0, share, 0, 0),
    }[name]
    return [
        [*(same * a + grey * b + sepia * c + turned * d for a, b, c, d in zip(*rows, strict=True)), constant]
        for rows in zip(_UNCHANGED, _GREY, _SEPIA, _QUARTER_TURN, strict=True)
    ]
