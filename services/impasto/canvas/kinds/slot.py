"""A place in a layout, which holds one other element. It shows only in the editor."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.drawing import Mark, Typesetter
from impasto.canvas.effects import EFFECT_FIELDS
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.values import Color, Name, Record


class SlotFields(Element):
    internal = ("text", "fill", "stroke", "opacity", "template", "templateSlot", *EFFECT_FIELDS)

    stroke: Color = "none"
    template: Annotated[Name, Meta(description="The id of the template that it came from.")] = ""
    template_slot: Name = ""


class Slot(Kind):
    name = "slot"
    fields = SlotFields

    def has_ink(self, element: Record) -> bool:
        return False

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        return []
