"""A pen stroke."""

from typing import Annotated

from msgspec import Meta
from perfect_freehand import get_stroke

from impasto.canvas.drawing import Mark, Path, Typesetter, polyline
from impasto.canvas.geometry import local_points
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.metrics import FREEHAND
from impasto.canvas.values import Points, Record


class FreehandFields(Element):
    internal = ("text", "fill")

    stroke_width: Annotated[float, Meta(ge=0.1, le=200)] = 2
    points: Points = []


class Freehand(Kind):
    name = "freehand"
    fields = FreehandFields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        outline = get_stroke(
            local_points(element),
            size=element["strokeWidth"] * FREEHAND["sizePerWidth"],
            thinning=FREEHAND["thinning"],
            smoothing=FREEHAND["smoothing"],
            streamline=FREEHAND["streamline"],
            last=True,
        )
        return [Path(polyline(outline) + "Z", element["stroke"])] if outline else []
