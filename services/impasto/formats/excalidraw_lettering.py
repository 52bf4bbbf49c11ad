"""Excalidraw's texts and labels, in our fields."""

import math
import re
from collections import Counter

from impasto.canvas.drawing import ALIGNMENTS, Font, font_of
from impasto.canvas.geometry import Box
from impasto.canvas.kinds import filled
from impasto.canvas.kinds.shape import label_room
from impasto.canvas.metrics import LINE_HEIGHT
from impasto.canvas.values import Record, rounded
from impasto.formats.excalidraw_file import FONTS, LABEL_PADDING, LINE_HEIGHTS, Item, box_of_item
from impasto.formats.excalidraw_paths import shift_for
from impasto.render.typesetting import typeset

_FAMILIES: dict[float | str, str] = {9: "Arimo", "Helvetica": "Arimo", "Cascadia": "Cascadia Code"}
_FAMILIES |= {either: name for number, name in FONTS.items() for either in (number, name)}
_OLD_FONT = re.compile(r"(\d+\.?\d*)px (\w+)")


def lettering(item: Item, losses: Counter[str]) -> Record:
    size, family = item.font_size, item.font_family
    if old := _OLD_FONT.match(item.font):
        size, family = float(old[1]), old[2]
    if family not in _FAMILIES:
        losses["an unknown font was replaced"] += 1
    size, lines = min(2000, max(1, size)), clean(item.text).count("\n") + 1
    usual = LINE_HEIGHTS.get(family, LINE_HEIGHT) if isinstance(family, int | float) else LINE_HEIGHT  # type: ignore[call-overload]
    line_height = item.line_height or abs(item.height) / lines / size or usual
    return weight_of(_FAMILIES.get(family)) | {
        "text": clean(item.original_text or item.text),
        "fontSize": size,
        "fontFamily": _FAMILIES.get(family, "sans"),
        "lineHeight": round(min(4, max(0.5, line_height)), 4),
    }


def weight_of(family: str | None) -> Record:
    return {"fontWeight": 500} if family == "Nunito" else {}


def free_text(item: Item, fields: Record) -> Record:
    """`fields` is its lettering."""
    box, align, font = box_of_item(item), _alignment(item), _font(fields)
    room = None if item.auto_resize else _wrapping_width(item, fields["text"], font, box.width)
    text = clean(item.text) if room is None else fields["text"]
    block = typeset(text, font, room)
    width = math.ceil(block.width) + 1 if room is None else room
    ours = Box(box.x + (box.width - width) * ALIGNMENTS[align], box.y, width, math.ceil(block.height))
    dx, dy = shift_for(ours.centre, box.centre, item.angle)
    place = {"x": rounded(ours.x + dx), "y": rounded(ours.y + dy), "width": rounded(width), "height": ours.height}
    return fields | place | {"kind": "text", "text": text, "align": align, "autoSize": room is None}


def shape_label(label: Item, shape: Record) -> Record:
    """`shape` has the label's lettering. It keeps its size, whatever the label needs."""
    fields = {"padding": LABEL_PADDING, "align": _alignment(label)}
    fields["verticalAlign"] = label.vertical_align if label.vertical_align in ("top", "bottom") else "middle"
    room, font = label_room(filled(shape | fields)), _font(shape)
    # A label that fills its room to the pixel must not wrap once more for a rounding.
    if 0 < (spill := typeset(clean(label.text), font, None).width - room.width) <= 2 * LABEL_PADDING:
        fields["padding"] = math.floor((LABEL_PADDING - spill / 2) * 10) / 10
        room = label_room(filled(shape | fields))
    return fields | {"overflow": True} if typeset(shape["text"], font, room.width).height > room.height - 1 else fields


def arrow_label(label: Item, fields: Record) -> Record:
    font, lines = _font(fields), clean(label.text)
    width = math.ceil(typeset(lines, font, None).width) + 1
    if lines == fields["text"]:
        return {"labelWidth": max(width, 11 * font.size)}
    room = _wrapping_width(label, fields["text"], font, width)
    return {"text": lines, "labelWidth": width} if room is None else {"labelWidth": room}


def _wrapping_width(item: Item, text: str, font: Font, width: float) -> float | None:
    """A width near this one at which the text breaks into the lines that the file shows."""
    shown = [line.rstrip() for line in clean(item.text).split("\n")]
    for room in (width, width + 2):
        if [line.rstrip() for line in typeset(text, font, room).lines] == shown:
            return room
    return None


def _font(fields: Record) -> Font:
    return font_of(filled({"kind": "text"}) | fields)


def _alignment(item: Item) -> str:
    return item.text_align if item.text_align in ALIGNMENTS else "left"


def clean(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
