"""Free text."""

import math
from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.drawing import Label, Mark, Path, TextBlock, Typesetter, font_of, rounded_rectangle
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import FONT_FIELDS, Kind, Labelled, Surroundings, stop_auto_sizing
from impasto.canvas.values import Color, Length, Record, is_clear


class TextFields(Labelled):
    internal = ("stroke", "strokeWidth", "strokeStyle", "leastHeight")

    stroke: Color = "none"
    font_size: Annotated[float, Meta(ge=1, le=2000)] = 20
    align: Literal["left", "center", "right"] = "left"
    auto_size: Annotated[bool, Meta(description="The width follows the text. Otherwise the text wraps.")] = False
    least_height: Annotated[Length, Meta(description="The box is this high even if its lines need less.")] = 0


class FreeText(Kind):
    name = "text"
    fields = TextFields
    inputs = FONT_FIELDS | {"width", "height", "autoSize", "leastHeight"}
    computed = frozenset({"height"})

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        return stop_auto_sizing(before, element, [name for name in written if name != "height"])

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        block = _block(element, around.typeset)
        width = math.ceil(block.width) + 1 if element["autoSize"] else element["width"]
        return {"width": width, "height": max(math.ceil(block.height), element["leastHeight"])}

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        box = Box(0, 0, element["width"], element["height"])
        label = Label(_block(element, typeset), font_of(element), element["color"], box, element["align"])
        if is_clear(element["fill"]):
            return [label]
        return [Path(rounded_rectangle(box.width, box.height, 0), element["fill"]), label]


def _block(element: Record, typeset: Typesetter) -> TextBlock:
    return typeset(element["text"], font_of(element), None if element["autoSize"] else element["width"])
