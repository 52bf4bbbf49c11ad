"""A presented component's marks as JSON, for the editor. Its text stays text there, for screen readers."""

import msgspec

from impasto.canvas.drawing import ALIGNMENTS, Label, Path
from impasto.canvas.kinds.present.component import Component
from impasto.canvas.values import Record
from impasto.render.typesetting import typeset


def drawing_of(kind: Component, fields: Record) -> bytes:
    kind.schema.check(fields)
    card = kind.card(kind.schema.filled(fields), typeset)
    marks = [
        _path(mark) if isinstance(mark, Path) else _words(mark) for mark in card.marks if isinstance(mark, Path | Label)
    ]
    spots = [{"role": spot.role, "value": spot.value, **spot.box._asdict()} for spot in card.spots]
    return msgspec.json.encode({"ok": True, "marks": marks, "spots": spots})


def _path(path: Path) -> Record:
    return {"d": path.data, "fill": path.fill, "stroke": path.stroke, "strokeWidth": path.width}


def _words(label: Label) -> Record:
    """`x` is where its lines are aligned, and `y` the middle of the first."""
    font, box = label.font, label.box
    pitch = font.size * font.line_height
    return {
        "lines": label.block.lines,
        "x": round(box.x + box.width * ALIGNMENTS[label.align], 2),
        "y": round(box.y + pitch / 2, 2),
        "pitch": pitch,
        "align": label.align,
        "color": label.color,
        "font": (font.family, font.size, font.shown_weight, font.italic),
    }
