"""A phone round a picture."""

from typing import Literal

from impasto.canvas.drawing import Mark, Path, Picture, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.kinds.design.parts import contour, disc, slab
from impasto.canvas.kinds.image import Source
from impasto.canvas.values import Color, Length, Record

_GLASS, _LENS = "#050506", "#1b2440"
_BUTTONS = (0, 0.17, 0.04), (0, 0.24, 0.075), (0, 0.335, 0.075), (1, 0.27, 0.12)
"""The side, and the top and length as fractions of the height."""


class PhoneFields(Element):
    internal = ("src", "text", "radius")

    width: Length = 320
    height: Length = 620
    fill: Color = "#f3f4f6"
    stroke: Color = "#3a3d45"
    src: Source = ""
    camera: Literal["hole", "wideNotch", "notch", "island"] = "hole"


class Phone(Kind):
    name = "phone"
    fields = PhoneFields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        width, height, metal = element["width"], element["height"], element["stroke"]
        unit = min(width, height) / 320
        body, radius = Box(3 * unit, 0, width - 6 * unit, height), (42 if element["camera"] == "hole" else 52) * unit
        screen, inner = body.grown(-12 * unit), radius - 12 * unit
        marks: list[Mark] = [
            slab(Box(side * (width - 5 * unit), top * height, 5 * unit, length * height), 1.5 * unit, metal)
            for side, top, length in _BUTTONS
        ]
        marks += [
            slab(body, radius, metal),
            slab(body.grown(-1.5 * unit), radius - 1.5 * unit, "none", "#ffffff30", unit),
            slab(body.grown(-3.5 * unit), radius - 3.5 * unit, _GLASS),
            slab(screen, inner, element["fill"]),
        ]
        if element["src"]:
            corners = inner, inner, inner, inner
            marks.append(Picture(element["src"], screen, fit="cover", focus=(0.5, 0), corners=corners))
        # Drawn over the screen's edge, this hides the seam between a picture and what is under it.
        marks.append(slab(screen, inner, "none", _GLASS, 1.5 * unit))
        return marks + _camera(element["camera"], width / 2, screen.y, unit)


def _camera(camera: str, middle: float, top: float, unit: float) -> list[Mark]:
    if camera == "hole":
        return [disc(middle, top + 18 * unit, 7 * unit, _GLASS), disc(middle, top + 18 * unit, 3 * unit, _LENS)]
    if camera == "island":
        island = Box(middle - 45 * unit, top + 9 * unit, 90 * unit, 26 * unit)
        return [slab(island, 13 * unit, _GLASS), disc(middle + 31 * unit, island.centre[1], 4 * unit, _LENS)]
    half = (78 if camera == "wideNotch" else 60) * unit
    notch = Box(middle - half, top - 8 * unit, 2 * half, 33 * unit)
    return [
        Path(contour(notch, (0, 0, 16 * unit, 16 * unit)), _GLASS),
        slab(Box(middle - 20 * unit, top + 6 * unit, 40 * unit, 4.5 * unit), 3 * unit, "#23252b"),
        disc(middle + 34 * unit, top + 8 * unit, 3.5 * unit, _LENS),
    ]
