"""What math and diagrams share: their `text` is source, which a worker draws and which is then fitted in their box."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.drawing import Embedded, Mark, Typesetter, rounded_rectangle, stroked
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Kind, Stroked
from impasto.canvas.values import Color, Record, is_clear


class FigureFields(Stroked):
    internal = ("text",)

    stroke: Color = "none"
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of the corners of its fill and stroke.")] = 8
    padding: Annotated[float, Meta(ge=0, le=1000, description="Around the picture.")] = 8


class Figure(Kind):
    def has_ink(self, element: Record) -> bool:
        room = min(element["width"], element["height"]) - 2 * element["padding"]
        return bool(room >= 2 and element["text"].strip())

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        box = Box(0, 0, element["width"], element["height"])
        room = box.grown(-element["padding"])
        marks: list[Mark] = []
        if not (is_clear(element["fill"]) and is_clear(element["stroke"])):
            marks.append(stroked(element, rounded_rectangle(box.width, box.height, element["radius"]), element["fill"]))
        if self.has_ink(element):
            arguments = self.name, element["text"], element.get("color", ""), room.width, room.height
            marks.append(Embedded("impasto.render.figures:fitted", arguments, room))
        return marks
