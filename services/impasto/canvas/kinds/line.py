"""A line through points. With a fill it is a polygon."""

from typing import Literal

from impasto.canvas.drawing import Mark, Typesetter, stroked, trace
from impasto.canvas.geometry import local_points
from impasto.canvas.kinds.base import Kind, Stroked
from impasto.canvas.sketch.marks import FillStyle, Roughness, Seed, corners, hand_of, is_sketched, line_marks
from impasto.canvas.values import Length, Points, Record


class LineFields(Stroked):
    internal = ("text", "seed")

    height: Length = 0
    points: Points = []
    path: Literal["straight", "curved"] = "straight"
    roughness: Roughness = 0
    fill_style: FillStyle = "solid"
    seed: Seed = 0


class Line(Kind):
    name = "line"
    fields = LineFields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        points = local_points(element)
        if is_sketched(element):
            hand = hand_of(element, is_round=element["path"] == "curved")
            return [*line_marks(hand, element["path"], corners(points))]
        return [stroked(element, trace(element, points), element["fill"])]
