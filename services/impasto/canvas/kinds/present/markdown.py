"""A document. Its text is Markdown, and its name is its title."""

from impasto.canvas.kinds.present.card import Card
from impasto.canvas.kinds.present.component import Component
from impasto.canvas.values import Record


class Markdown(Component):
    name = component = "markdown"
    shown = ("text",)
    aliases = {"content": "text"}

    def stated(self, state: Record, element: Record) -> Record:
        return state | {"content": element["text"]}

    def paint(self, card: Card, element: Record) -> None:
        from impasto.canvas.prose import blocks  # The parser is loaded only by a process that needs it.

        card.heading(element["name"])
        blocks.paint(card, element["text"])
