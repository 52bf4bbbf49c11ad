"""A terminal's output, which shows its latest lines and runs nothing. Its text is the lines."""

import re
from collections.abc import Collection, Iterator
from typing import Annotated

from msgspec import Meta

from impasto.canvas.drawing import Label
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.present.card import MONO, SMALL, Card
from impasto.canvas.kinds.present.component import CanvasType, Component, ComponentFields, Part, converted, faulty
from impasto.canvas.limits import MAX_TEXT
from impasto.canvas.values import Color, Length, Name, Record

MAX_LINES = 1_000

_BAR, _PITCH, _LONGEST_LINE = 38, 18, 10_000
_PLAIN, _DIM = "#d9dde6", "#8b93a5"
_COLORS = (_DIM, "#ff8a8a", "#76d495", "#f5cf62", "#82b1ff", "#d9a0f5", "#6fd8e0", "#ffffff")
_ESCAPE = re.compile(r"\x1b(?:\[([0-?]*)[ -/]*([@-~])|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)")
_EXTENDED_COLOR = re.compile(r"\b[34]8;(?:5;\d+|2;\d+;\d+;\d+)")

Lines = Annotated[list[Annotated[str, Meta(max_length=MAX_TEXT)]], Meta(max_length=100 * MAX_LINES)]


class CursorPos(Part, omit_defaults=False):
    row: Annotated[int, Meta(ge=0, le=MAX_TEXT)]
    col: Annotated[int, Meta(ge=0, le=MAX_TEXT)]


class TerminalFields(ComponentFields):
    height: Length = 340
    fill: Color = "#171a23"
    stroke: Color = "#171a23"
    canvas_type: CanvasType = "terminal"
    working_dir: Name = ""
    cursor_pos: Annotated[CursorPos, Meta(description="From 0. Left out, it is after the last line.")] | None = None


class Terminal(Component):
    name = "terminal"
    component = "terminal_canvas"
    fields = TerminalFields
    shown = ("text",)
    aliases = {"lines": "lines", "append_lines": "appendLines"}
    computed = frozenset()

    def prepared(self, element: Record, fields: Record) -> Record:
        if "lines" not in fields and "appendLines" not in fields:
            return fields
        text = "" if "lines" in fields or not element["text"] else element["text"].removesuffix("\n") + "\n"
        for name, key in (("lines", "lines"), ("appendLines", "append_lines")):
            text += "".join(_ended(converted(fields.pop(name, []), Lines, key), key))
        if len(text) > MAX_TEXT or text.count("\n") > MAX_LINES:
            # A fifth goes at once, so that most appends are stored as one short splice.
            kept = text[-MAX_TEXT * 4 // 5 :].split("\n")[1:]
            text = "\n".join(kept[-MAX_LINES * 4 // 5 - 1 :])
        return fields | {"text": text}

    def stated(self, state: Record, element: Record) -> Record:
        lines = _lines(element)
        return state | {"lines": lines, "cursor_pos": state["cursor_pos"] or {"row": len(lines), "col": 0}}

    def given(self, element: Record, names: Collection[str] | None = None) -> Record:
        return super().given(element, names) | ({"lines": _lines(element)} if names is None or "text" in names else {})

    def paint(self, card: Card, element: Record) -> None:
        for number, color in enumerate(("#ff5f57", "#febc2e", "#28c840")):
            card.dot(card.left + 1 + 17 * number, _BAR / 2, 5, color)
        title = " · ".join(filter(None, (element["name"], element["workingDir"])))
        card.text(title, SMALL, "#aab1c0", Box(card.left + 56, 0, card.width - 112, _BAR), "center")
        card.line(f"M1 {_BAR}H{element['width'] - 1}", "#2b3040")
        lines, cell = _lines(element), card.measure("0", MONO)
        cursor = element["cursorPos"] or {"row": len(lines), "col": 0}
        columns, fitting = int((card.width + 8) / cell), max(1, int((element["height"] - _BAR - 20) / _PITCH))
        lines += [""] * (cursor["row"] >= len(lines))
        rows = [
            (number, part, spans)
            for number in range(max(0, len(lines) - fitting), len(lines))
            for part, spans in enumerate(_rows(card, lines[number], columns * cell))
        ]
        for place, (number, part, spans) in enumerate(rows[-fitting:]):
            x, y = card.left - 4, _BAR + 12 + place * _PITCH
            if (number, part) == (min(cursor["row"], len(lines) - 1), cursor["col"] // columns):
                card.box(Box(x + cursor["col"] % columns * cell, y, cell, 15), _DIM, 1)
            for text, color in spans:
                block = card.typeset(text, MONO, None)
                card.marks.append(Label(block, MONO, color, Box(x, y, block.width, block.height), "left"))
                x += block.width


def _lines(element: Record) -> list[str]:
    return str(element["text"]).removesuffix("\n").split("\n") if element["text"] else []


def _ended(lines: list[str], key: str) -> Iterator[str]:
    for index, given in enumerate(lines):
        for line in given.replace("\0", "").removesuffix("\n").split("\n"):
            # A progress bar redraws its line after a carriage return.
            if len(line := line.rstrip("\r").rpartition("\r")[2]) > _LONGEST_LINE:
                raise faulty(f"{key}[{index}]", f"A line has at most {_LONGEST_LINE:,} characters", "Split it.")
            yield line + "\n"


def _coloured(line: str) -> Iterator[tuple[str, str]]:
    """The sixteen ANSI colours are shown, and every other escape sequence is left out."""
    color, start = _PLAIN, 0
    if line.startswith("$ "):
        yield "$ ", _COLORS[2]
        color, start = _COLORS[7], 2
    for escape in _ESCAPE.finditer(line):
        yield line[start : escape.start()], color
        start = escape.end()
        for code in _EXTENDED_COLOR.sub("1", escape[1]).split(";") if escape[2] == "m" else ():
            if code in ("", "0", "00", "39"):
                color = _PLAIN
            elif len(code) == 2 and code[0] in "39" and code[1] in "01234567":
                color = _COLORS[int(code[1])]
    yield line[start:], color


def _rows(card: Card, line: str, width: float) -> Iterator[list[tuple[str, str]]]:
    """A line wraps at the edge, whatever word that cuts."""
    row: list[tuple[str, str]] = []
    room = width + 0.1
    for text, color in _coloured(line[:_LONGEST_LINE].expandtabs()):
        while text:
            count = int(room / card.measure("0", MONO))
            while count and card.measure(text[:count], MONO) > room:
                count = min(count, len(text)) - 1
            if count or not row:
                row.append((text[: max(count, 1)], color))
                room, text = room - card.measure(row[-1][0], MONO), text[max(count, 1) :]
            if text:
                yield row
                row, room = [], width + 0.1
    yield row
