"""A rectangle, ellipse or polygon with a label."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.drawing import ALIGNMENTS, Label, Mark, Typesetter, font_of, polyline, rounded_rectangle, stroked
from impasto.canvas.geometry import Box, Vector
from impasto.canvas.kinds.base import FONT_FIELDS, Kind, Labelled, Surroundings, stop_auto_sizing
from impasto.canvas.metrics import AUTO_SIZE, LABEL_ROOMS
from impasto.canvas.outlines import HOLES, ShapeName, corners_of
from impasto.canvas.schema import Schema
from impasto.canvas.sketch.marks import FillStyle, Roughness, Seed, is_sketched, shape_marks
from impasto.canvas.values import Color, Fraction, Length, Record


class ShapeFields(Labelled):
    internal = ("seed", "overflow")

    shape: ShapeName = "rectangle"
    sides: Annotated[int, Meta(ge=3, le=100, description="Of a polygon, or a star's tips.")] = 5
    inner_radius: Annotated[float, Meta(ge=0.01, le=1, description="Of a star, as a share of the outer.")] = 0.4
    vertices: Annotated[
        list[tuple[Fraction, Fraction]],
        Meta(max_length=100, description="A polygon's own corners, as fractions of its width and height."),
    ] = []
    width: Length = 120
    height: Length = 60
    fill: Color = "#ffffff"
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of a rectangle's corners.")] = 8
    padding: Annotated[float, Meta(ge=0, le=1000, description="Around the label.")] = 12
    align: Literal["left", "center", "right"] = "center"
    vertical_align: Literal["top", "middle", "bottom"] = "middle"
    auto_size: Annotated[bool, Meta(description="Width and height follow the label.")] = False
    min_height: (
        Annotated[Length, Meta(description="Derived: the height asked for, while the label needs more.")] | None
    ) = None
    overflow: Annotated[bool, Meta(description="A tall label spills out, and the shape does not grow.")] = False
    roughness: Roughness = 0
    fill_style: FillStyle = "solid"
    seed: Seed = 0


_DEFAULTS = Schema("", ShapeFields).defaults
_SHARES = ALIGNMENTS | {"top": 0, "middle": 0.5, "bottom": 1}


def label_room(shape: Record) -> Box:
    x, y, width, height = LABEL_ROOMS[shape["shape"]]
    across, down, padding = shape["width"], shape["height"], shape["padding"]
    return Box(x * across + padding, y * down + padding, width * across - 2 * padding, height * down - 2 * padding)


def label_box(element: Record, typeset: Typesetter) -> Box | None:
    """Where the letters of an upright shape's label are on the page."""
    if element["kind"] != Shape.name or not element["text"] or element["rotation"]:
        return None
    shape = _DEFAULTS | element
    room = label_room(shape)
    block = typeset(shape["text"], font_of(shape), room.width)
    x = room.x + (room.width - block.width) * _SHARES[shape["align"]]
    y = room.y + (room.height - block.height) * _SHARES[shape["verticalAlign"]]
    return Box(shape["x"] + x, shape["y"] + y, block.width, block.height)


class Shape(Kind):
    name = "shape"
    fields = ShapeFields
    inputs = FONT_FIELDS | {"width", "height", "shape", "padding", "autoSize", "overflow"}
    computed = frozenset({"minHeight"})

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        meant = stop_auto_sizing(before, element, written)
        is_reworded = before is not None and "text" in written and "overflow" not in written
        return meant | {"overflow": False} if is_reworded and element["overflow"] else meant

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        text, font, margin = element["text"], font_of(element), 2 * element["padding"]
        _, _, share_of_width, share_of_height = LABEL_ROOMS[element["shape"]]
        if element["autoSize"]:
            block = around.typeset(text, font, AUTO_SIZE["maxLabelWidth"] * font.size / 16)
            return {
                "width": max(AUTO_SIZE["minWidth"], math.ceil((block.width + margin) / share_of_width) + 1),
                "height": max(AUTO_SIZE["minHeight"], math.ceil((block.height + margin) / share_of_height)),
                "minHeight": None,
            }
        asked = element["height"] if "height" in written or element["minHeight"] is None else element["minHeight"]
        needed = 0
        if text and not element["overflow"]:
            block = around.typeset(text, font, label_room(element).width)
            needed = math.ceil((block.height + margin) / share_of_height)
        return {"height": needed, "minHeight": asked} if needed > asked else {"height": asked, "minHeight": None}

    def has_ink(self, element: Record) -> bool:
        """A polygon whose own corners lie on one line has nothing to fill."""
        is_flat = element["shape"] == "polygon" and not any(
            abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) > 1e-4
            for a in corners_of(element)[:1]
            for b, c in pairwise(corners_of(element))
        )
        return super().has_ink(element | {"fill": "none"} if is_flat else element)

    def outline(self, element: Record) -> Sequence[Vector]:
        return corners_of(element)

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        marks: list[Mark] = []
        if is_sketched(element):
            outline, hole = corners_of(element), HOLES.get(element["shape"])
            # A hand cuts in to draw a hole.
            marks += shape_marks(element, [*outline, outline[0], *hole, hole[0]] if hole else outline)
        else:
            marks.append(stroked(element, _contour(element), element["fill"]))
        if element["text"]:
            room, font = label_room(element), font_of(element)
            block = typeset(element["text"], font, room.width)
            top = room.y + (room.height - block.height) * _SHARES[element["verticalAlign"]]
            box = Box(room.x, top, room.width, room.height)
            marks.append(Label(block, font, element["color"], box, element["align"]))
        return marks


def _contour(shape: Record) -> str:
    width, height = shape["width"], shape["height"]
    if shape["shape"] == "rectangle":
        return rounded_rectangle(width, height, shape["radius"])
    if shape["shape"] == "ellipse":
        arc = f"A{width / 2} {height / 2} 0 0 1"
        return f"M0 {height / 2}{arc} {width} {height / 2}{arc} 0 {height / 2}Z"
    loops = filter(None, (corners_of(shape), HOLES.get(shape["shape"])))
    return "".join(polyline([(x * width, y * height) for x, y in loop]) + "Z" for loop in loops)
