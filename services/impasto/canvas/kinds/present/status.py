"""Figures at a glance, each with its trend. Its name is its title."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.drawing import Font, Path
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.card import BODY, GREEN, MUTED, RED, SMALL, WASH, Card
from impasto.canvas.kinds.present.component import Component, ComponentFields, Number, Part
from impasto.canvas.kinds.present.scales import spelled
from impasto.canvas.values import Name, Record

_TILE, _GAP = 140, 10
_SIZES = (24, 18, 14)


class StatusItem(Part):
    label: Name
    value: Name | Number
    trend: Annotated[Name, Meta(description="Such as up, down, +12% or -3.")] = ""


Items = Annotated[list[StatusItem], Meta(max_length=60)]


class StatusFields(ComponentFields):
    items: Items = []


class Status(Component):
    name = "status"
    component = "status_panel"
    fields = StatusFields
    shown = ("items",)

    def wording(self, element: Record) -> str:
        return "\n".join(f"{item['label']}: {item['value']}" for item in element.get("items", ()))

    def paint(self, card: Card, element: Record) -> None:
        card.heading(element["name"])
        items: list[StatusItem] = self.parts(element, "items")
        if not items:
            card.paragraph("Nothing to report yet", BODY, MUTED)
            return
        most = max(1, int((card.width + _GAP) // (_TILE + _GAP)))
        rows = -(-len(items) // most)
        columns = -(-len(items) // rows)
        width, height = (card.width + _GAP) / columns - _GAP, 92 if any(item.trend for item in items) else 72
        for index, item in enumerate(items):
            row, column = divmod(index, columns)
            _tile(card, item, Box(card.left + column * (width + _GAP), card.y + row * (height + _GAP), width, height))
        card.y += rows * (height + _GAP) - _GAP


def _tile(card: Card, item: StatusItem, tile: Box) -> None:
    card.box(tile, WASH, 8)
    x, y, width, _ = tile.grown(-12)
    card.text(item.label, SMALL, MUTED, Box(x, y, width, 0))
    value, fonts = spelled(item.value), [Font("sans", size, True) for size in _SIZES]
    font = next((font for font in fonts if card.measure(value, font) <= width), fonts[-1])
    card.text(value, font, INK, Box(x, y + 18, width, 32))
    trend = item.trend.strip().lower()
    way = trend.startswith(("+", "up")) - trend.startswith(("-", "\u2212", "down"))
    color = {1: GREEN.ink, -1: RED.ink}.get(way, MUTED)
    if way:
        card.marks.append(Path(f"M{x:.2f} {y + 61 + 3 * way}h9l-4.5 {-7 * way}Z", color))
    card.text(item.trend, SMALL, color, Box(x + 14 * abs(way), y + 53, width - 14, 0))
