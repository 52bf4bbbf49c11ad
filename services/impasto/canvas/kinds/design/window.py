"""A desktop or browser window round a picture. Its text is the title."""

from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.drawing import Font, Mark, Picture, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.kinds.design.parts import caption, ink_on, slab, strokes
from impasto.canvas.kinds.design.title_bars import WindowStyle, title_bar
from impasto.canvas.kinds.image import Source
from impasto.canvas.values import Color, Length, Record

_ADDRESS_BAR = 40
_BACK, _FORWARD = (2.5, -5, -2.5, 0, 2.5, 5), (23.5, -5, 28.5, 0, 23.5, 5)


class WindowFields(Element):
    internal = ("src", "stroke")

    width: Length = 400
    height: Length = 200
    fill: Color = "#ffffff"
    stroke: Color = "none"
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of its corners.")] = 12
    src: Source = ""
    url: Annotated[str, Meta(max_length=2048, pattern=r"^[^\x00-\x1f]*$", description="Shown, never opened.")] = ""
    window_style: WindowStyle = "mac"
    window_type: Literal["normal", "browser"] = "normal"


class Window(Kind):
    name = "window"
    fields = WindowFields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        width, height, fill, radius = (element[name] for name in ("width", "height", "fill", "radius"))
        unit = max(0.01, min(max(1, width / 720), width / 240, height / 120))
        box, font = Box(0, 0, width, height), Font("sans", 13 * unit, False)
        bar, room = title_bar(element["windowStyle"], width, unit, radius, fill)
        marks = [slab(box, radius, fill), *bar]
        top = room.bottom
        if element["windowType"] == "normal" or element["text"]:
            marks.append(caption(element["text"], font, ink_on(fill, 0.72), room, typeset))
        if element["windowType"] == "browser":
            if element["text"]:  # The address has a row of its own.
                room = Box(76 * unit, top, width - 92 * unit, _ADDRESS_BAR * unit)
                marks.append(strokes(22 * unit, room.centre[1], unit, ink_on(fill, 0.45), _BACK, _FORWARD))
                top = room.bottom
            field = Box(room.x, room.y + 7 * unit, room.width, room.height - 14 * unit)
            words = field._replace(x=field.x + 12 * unit, width=field.width - 24 * unit)
            marks.append(slab(field, 7 * unit, ink_on(fill, 0.07)))
            marks.append(caption(element["url"], font, ink_on(fill, 0.62), words, typeset))
        marks.append(slab(Box(0, top - unit, width, unit), 0, ink_on(fill, 0.1)))
        if element["src"]:
            page = Box(0, top, width, height - top)
            marks.append(Picture(element["src"], page, fit="cover", focus=(0.5, 0), corners=(0, 0, radius, radius)))
        return [*marks, slab(box.grown(-unit / 2), radius - unit / 2, "none", ink_on(fill, 0.14), unit)]
