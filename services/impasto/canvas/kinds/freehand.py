"""A pen stroke."""

import math
from typing import Annotated

from msgspec import Meta
from perfect_freehand import get_stroke

from impasto.canvas.drawing import Mark, Path, Typesetter, polyline
from impasto.canvas.geometry import local_points
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.limits import MAX_POINTS
from impasto.canvas.metrics import FREEHAND
from impasto.canvas.sketch.marks import FillStyle, Seed, corners, hand_of, is_sketched, polygon
from impasto.canvas.sketch.metrics import SKETCH
from impasto.canvas.values import Fraction, Points, Record, is_clear


class FreehandFields(Element):
    internal = ("text", "seed")

    stroke_width: Annotated[float, Meta(ge=0.1, le=200)] = 2
    points: Points = []
    pressures: Annotated[list[Fraction], Meta(max_length=MAX_POINTS, description="A stylus's, at each point.")] = []
    fill_style: FillStyle = "solid"
    seed: Seed = 0


class Freehand(Kind):
    name = "freehand"
    fields = FreehandFields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        points, pressures = local_points(element), element["pressures"]
        is_pressed, is_loose = len(pressures) == len(points), bool(element["seed"])
        outline = get_stroke(
            [(*point, pressure) for point, pressure in zip(points, pressures, strict=True)] if is_pressed else points,
            size=element["strokeWidth"] * FREEHAND["sizePerWidth"],
            thinning=SKETCH["penThinning"] if is_loose else FREEHAND["thinning"],
            smoothing=FREEHAND["smoothing"],
            streamline=SKETCH["penStreamline"] if is_loose else FREEHAND["streamline"],
            easing=lambda pressure: math.sin(pressure * math.pi / 2) if is_loose else pressure,
            simulate_pressure=not is_pressed,
            last=True,
        )
        marks: list[Mark] = [Path(polyline(outline) + "Z", element["stroke"])] if outline else []
        if is_clear(element["fill"]):
            return marks
        if element["fillStyle"] == "solid" or not is_sketched(element):
            return [Path(polyline(points), element["fill"]), *marks]
        hand = hand_of(element | {"roughness": 1, "strokeWidth": element["strokeWidth"] / SKETCH["penWidth"]})
        return [polygon(hand, corners(points))[0], *marks]
