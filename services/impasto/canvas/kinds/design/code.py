"""Highlighted code in a window. Its text is the code."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from msgspec import Meta

from impasto.canvas.drawing import Font, Label, Mark, Path, TextBlock, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Element, Kind, Surroundings, stop_auto_sizing
from impasto.canvas.kinds.design.highlighting import THEMES, ThemeName, check_language, colors_of
from impasto.canvas.kinds.design.parts import caption, contour, ink_on, slab
from impasto.canvas.kinds.design.title_bars import BAR, WindowStyle, has_left_buttons, title_bar
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Color, Length, Name, Record, is_clear

MAX_CODE = 20_000
SMALLEST = 460, 140
"""When it fits its code."""

_UNITS, _PITCH, _PADDING, _ADVANCE = 14, 1.6, 1.5, 0.6
"""The title bar's units to the em. Then, in ems: from line to line, round the code, and from letter to letter."""
_UNPRINTED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff]")


class CodeFields(Element):
    internal = ("stroke",)

    width: Length = SMALLEST[0]
    height: Length = SMALLEST[1]
    fill: Annotated[Color, Meta(description="With none it is the theme's.")] = "none"
    stroke: Color = "none"
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of its corners.")] = 12
    title: Name = ""
    language: Annotated[str, Meta(max_length=40, pattern=r"^[ -~]*$", description="As Pygments names it.")] = "jsx"
    theme: ThemeName = "coldarkDark"
    window_style: WindowStyle = "mac"
    font_size: Annotated[float, Meta(ge=4, le=200, description="Code that would not fit is drawn smaller.")] = 14
    tab: Annotated[bool, Meta(description="Shows the title as a tab.")] = False
    line_numbers: bool = False
    wrap: bool = False
    auto_size: Annotated[bool, Meta(description="Width and height follow the code.")] = False
    auto_height: Annotated[bool, Meta(description="The height follows the code.")] = False


class _Layout(NamedTuple):
    font: Font
    block: TextBlock
    gutter: float

    @property
    def width(self) -> float:
        return self.gutter + self.block.width

    @property
    def height(self) -> float:
        return len(self.block.lines) * self.font.size * _PITCH


def _code(element: Record) -> str:
    return _UNPRINTED.sub("", re.sub(r"\r\n?", "\n", element["text"][:MAX_CODE])).expandtabs(4).strip("\n").rstrip()


def _laid_out(element: Record, size: float, width: float | None, typeset: Typesetter) -> _Layout:
    code, font = _code(element), Font("mono", size, False)
    gutter = (len(str(code.count("\n") + 1)) + 2) * _ADVANCE * size if element["lineNumbers"] else 0
    room = max(width - gutter, 4 * size) if width is not None and element["wrap"] else None
    return _Layout(font, typeset(code, font, room), gutter)


def _fitted(element: Record, width: float, height: float, typeset: Typesetter) -> _Layout:
    """Code is never cut off: where it would not fit, it is smaller."""
    layout = _laid_out(element, element["fontSize"], width, typeset)
    for _ in range(8):
        share = min(max(width, 1) / max(layout.width, 1), max(height, 1) / layout.height)
        if share > 0.999:
            break
        shrink = min(0.97, math.sqrt(share)) if element["wrap"] else share
        layout = _laid_out(element, layout.font.size * shrink, width, typeset)
    return layout


def largest_size(element: Record, width: float, height: float) -> float:
    """The font size at which its code would just fill a box."""
    lines = _code(element).split("\n")
    columns = max(map(len, lines)) + (len(str(len(lines))) + 2) * element["lineNumbers"]
    return min(
        width / (columns * _ADVANCE + 2 * _PADDING), height / (len(lines) * _PITCH + 2 * _PADDING + BAR / _UNITS)
    )


class Code(Kind):
    name = "code"
    fields = CodeFields
    inputs = frozenset({"text", "width", "height", "fontSize", "lineNumbers", "wrap", "autoSize", "autoHeight"})

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        if isinstance(fields.get("language"), str):
            check_language(fields["language"][:40])
        if isinstance(fields.get("text"), str) and len(fields["text"]) > MAX_CODE:
            reason = f"Code has at most {MAX_CODE:,} characters, and this has {len(fields['text']):,}."
            raise invalid("TOO_LARGE", reason, "Show the part that matters.")
        return fields

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        meant = stop_auto_sizing(before, element, written)
        if "autoHeight" in written:
            return meant
        if "height" in written and (before is None or element["height"] != before["height"]):
            return meant | {"autoHeight": False}
        is_given_width = meant or (before is None and not element["autoSize"])
        return meant | {"autoHeight": True} if is_given_width else meant

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        size = element["fontSize"]
        margin, sizes = 2 * _PADDING * size, {}
        if element["autoSize"]:
            layout = _laid_out(element, size, None, around.typeset)
            sizes["width"] = max(SMALLEST[0], math.ceil(layout.width + margin))
        elif element["autoHeight"]:
            layout = _fitted(element, element["width"] - margin, math.inf, around.typeset)
        else:
            return {}
        return sizes | {"height": max(SMALLEST[1], math.ceil(layout.height + margin + BAR * size / _UNITS))}

    def has_ink(self, element: Record) -> bool:
        return bool(min(element["width"], element["height"]) >= 20)

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        width, height, theme = element["width"], element["height"], THEMES[element["theme"]]
        fill = theme.background if is_clear(element["fill"]) else element["fill"]
        unit = max(0.01, min(element["fontSize"] / _UNITS, width / 240, height / 100))
        box, padding = Box(0, 0, width, height), _PADDING * _UNITS * unit
        radius = 0 if element["windowStyle"] == "pixel" else element["radius"]
        bar, title_room = title_bar(element["windowStyle"], width, unit, radius, fill)
        room = Box(0, title_room.bottom, width, height - title_room.bottom).grown(-padding)
        return [
            slab(box, radius, fill),
            *bar,
            *_title(element, title_room, unit, fill, typeset),
            *_lines(element, _fitted(element, room.width, room.height, typeset), room, typeset),
            slab(box.grown(-unit / 2), radius - unit / 2, "none", ink_on(fill, 0.12), unit),
        ]


def _title(element: Record, room: Box, unit: float, fill: str, typeset: Typesetter) -> list[Mark]:
    font, ink = Font("sans", 12.5 * unit, False), ink_on(fill, 0.68)
    if not element["tab"]:
        return [caption(element["title"], font, ink, room, typeset)]
    left = room.x - 8 * unit if has_left_buttons(element["windowStyle"]) else 12 * unit
    room = Box(left + 16 * unit, 7 * unit, room.right - left - 32 * unit, room.height - 7 * unit)
    title = caption(element["title"] or element["language"], font, ink, room, typeset, "left")
    tab = Box(left, room.y, title.block.width + 32 * unit, room.height + 0.5)
    return [Path(contour(tab, (7 * unit, 7 * unit, 0, 0)), fill), title]


def _lines(element: Record, layout: _Layout, room: Box, typeset: Typesetter) -> Iterator[Label]:
    code, font, theme = _code(element), layout.font, THEMES[element["theme"]]
    colors, pitch = colors_of(code, element["language"], theme), font.size * _PITCH
    start = number = 0
    for row, line in enumerate(layout.block.lines):
        start, x = code.index(line, start), room.x + layout.gutter
        top = room.y + row * pitch + (pitch - layout.block.height / len(layout.block.lines)) / 2
        if layout.gutter and row not in layout.block.continued:
            number += 1
            gutter = Box(room.x, top, layout.gutter - 2 * _ADVANCE * font.size, pitch)
            yield Label(typeset(str(number), font, None), font, f"{theme.comment}b0", gutter, "right")
        for color, run in groupby(colors[start : start + len(line)]):
            piece = code[start : (start := start + len(list(run)))]
            block = typeset(piece, font, None)
            if piece.strip():
                yield Label(block, font, color, Box(x, top, block.width, pitch), "left")
            x += block.width
