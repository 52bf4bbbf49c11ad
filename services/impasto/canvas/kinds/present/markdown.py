"""A document. Its text is Markdown, and its name is its title."""

from functools import lru_cache

from impasto.canvas.drawing import Typesetter
from impasto.canvas.kinds.present.card import Card
from impasto.canvas.kinds.present.component import Component
from impasto.canvas.values import Record


class Markdown(Component):
    name = component = "markdown"
    shown = ("text",)
    aliases = {"content": "text"}

    def stated(self, state: Record, element: Record) -> Record:
        return state | {"content": element["text"]}

    def height_of(self, element: Record, typeset: Typesetter) -> int:
        return _height(self, element["name"], element["text"], element["width"], typeset)  # type: ignore[arg-type]

    def paint(self, card: Card, element: Record) -> None:
        from impasto.canvas.prose import blocks  # The parser is loaded only by a process that needs it.

        card.heading(element["name"])
        blocks.paint(card, element["text"])


@lru_cache(maxsize=8)
def _height(kind: Markdown, name: str, text: str, width: float, typeset: Typesetter) -> int:
    """A tool measures a long document before it goes to the writer, which then finds the answer here."""
    return Component.height_of(kind, {"name": name, "text": text, "width": width}, typeset)
