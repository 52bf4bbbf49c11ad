"""A line through points. With a fill it is a polygon."""

from typing import Literal

from impasto.canvas.drawing import Mark, Typesetter, stroked, trace
from impasto.canvas.geometry import local_points
from impasto.canvas.kinds.base import Kind, Stroked
from impasto.canvas.values import Length, Points, Record


class LineFields(Stroked):
    internal = ("text",)

    height: Length = 0
    points: Points = []
    path: Literal["straight", "curved"] = "straight"


class Line(Kind):
    name = "line"
    fields = LineFields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        return [stroked(element, trace(element, local_points(element)), element["fill"])]
