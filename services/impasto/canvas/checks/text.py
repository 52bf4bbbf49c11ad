"""Checks on an element's own text."""

import re

from impasto.canvas.drawing import ALIGNMENTS, Typesetter, font_of
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.kinds import filled
from impasto.canvas.kinds.shape import label_room
from impasto.canvas.values import Record

LETTERED = ("shape", "text", "arrow")
"""The kinds whose `text` is drawn as it is."""

_WORD = re.compile(r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\uffef]+")
"""Of the scripts in which a line does not break within a word."""
_READ = 2_000


def lacking_width(element: Record, typeset: Typesetter) -> float:
    """How much wider a filled element's room for text has to be, for no word to be cut in two."""
    if element["kind"] == "arrow" or (element["kind"] == "text" and element["autoSize"]):
        return 0
    room: float = element["width"] if element["kind"] == "text" else label_room(element).width
    text, size = element["text"][:_READ], element["fontSize"]
    if max(map(len, text.split()), default=0) * size <= max(0, room):
        return 0
    long = [word for word in _WORD.findall(text) if len(word) * size > room] or [text.strip()[:1]]
    return max(0, typeset("\n".join(long), font_of(element), None).width - room - 0.05)


def ink_of(element: Record, typeset: Typesetter) -> Box:
    """The box of an element or, for bare text, of its letters."""
    box = bounds(element)
    if element["kind"] != "text" or element["rotation"] or element.get("autoSize") or element["fill"] != "none":
        return box
    full = filled(element)
    width = typeset(full["text"][:_READ], font_of(full), box.width).width
    share = ALIGNMENTS[full["align"]]
    return box._replace(x=box.x + (box.width - width) * share, width=width)
