"""Rows and columns of text. Several people can edit its cells at once."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from impasto.canvas import grid
from impasto.canvas.drawing import Font, Label, Mark, Path, TextBlock, Typesetter, font_of, rounded_rectangle, stroked
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import FONT_FIELDS, Kind, Labelled, Surroundings, stop_auto_sizing
from impasto.canvas.refusal import invalid
from impasto.canvas.schema import Schema
from impasto.canvas.values import Color, Length, Record, is_clear, rounded

_PADDING_X, _PADDING_Y, _NARROWEST, _WIDEST = 0.75, 0.5, 5, 20
"""In ems. The client's table.css has the same padding."""

_Cell = str | int | float | bool | None
_Rows = Annotated[list[Annotated[list[_Cell], Meta(min_length=1)]], Meta(min_length=1)]


class TableFields(Labelled):
    internal = ("text",)

    fill: Color = "#ffffff"
    stroke: Color = "#c9ced8"
    stroke_width: Annotated[float, Meta(ge=0, le=200)] = 1
    font_size: Annotated[float, Meta(ge=1, le=2000)] = 14
    rows: Annotated[
        list[list[str]],
        Meta(description='Every cell. To change only some, send `cells`, such as {"B2": "text"}, in its place.'),
    ] = []
    header: Annotated[bool, Meta(description="The first row is a heading.")] = True
    header_fill: Color = "#eef1f6"
    auto_size: Annotated[bool, Meta(description="The width follows the cells. Otherwise they wrap to fit it.")] = False
    least_height: Annotated[Length, Meta(description="The rows grow to fill it.")] = 0
    column_widths: Annotated[list[Length], Meta(max_length=grid.MAX_COLUMNS, description="Derived.")] = []


class _Defaults(dict[str, Any]):
    """Any row, column or cell is a field of every table, and is empty until it is set."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or grid.is_key(name)

    def __missing__(self, name: str) -> str:
        if not grid.is_key(name):
            raise KeyError(name)
        return ""


class _TableSchema(Schema):
    def __init__(self) -> None:
        super().__init__("kind table", TableFields)
        self.defaults = _Defaults(self.defaults)

    def check(self, fields: Record) -> None:
        plain = {}
        for name, value in fields.items():
            if grid.is_key(name):
                grid.check_value(name, value)
            else:
                plain[name] = value
        super().check(plain)
        if plain.get("rows"):
            raise invalid("INVALID_FIELD", "`rows` is not stored as one value.", "Set row:, column: and cell: keys.")


class _Layout(NamedTuple):
    widths: list[float]
    heights: list[float]
    fonts: list[Font]
    blocks: list[list[TextBlock]]


class Table(Kind):
    name = "table"
    fields = TableFields
    inputs = FONT_FIELDS | {"width", "height", "autoSize", "header", "leastHeight", "columnWidths"}
    computed = frozenset({"height", "columnWidths"})

    def __init__(self) -> None:
        super().__init__()
        self.schema = _TableSchema()

    def depends_on(self, written: Collection[str]) -> bool:
        return not self.inputs.isdisjoint(written) or grid.touches_grid(written)

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        if fields.get("text"):
            raise invalid("INVALID_FIELD", "A table has no text of its own.", 'Give rows, such as [["a", "b"]].')
        table, stored = element or {}, {name: value for name, value in fields.items() if name not in ("rows", "cells")}
        if "rows" in fields or element is None:
            rows = _converted(fields.get("rows"), _Rows, "rows", 'a list of rows, such as [["City"], ["Oslo"]]')
            grid.check_extent(len(rows), max(map(len, rows)))  # Before millions of cells are copied.
            stored |= grid.fields_for_rows(table, [[_text(cell) for cell in row] for row in rows])
        if "cells" in fields:
            cells = _converted(fields["cells"], dict[str, _Cell], "cells", 'an object such as {"B2": "text"}')
            shown = grid.grid_of(table | stored)
            stored |= {grid.key_at(shown, address): _text(cell) for address, cell in cells.items()}
        self.schema.check(stored)
        grid.check_growth(table, stored)
        return stored

    def public_form(self, element: Record) -> Record:
        return {name: value for name, value in element.items() if not grid.is_key(name)} | {
            "rows": grid.rows_of(element)
        }

    def words(self, element: Record) -> str:
        return "\n".join(" | ".join(row) for row in grid.rows_of(element))

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        return stop_auto_sizing(before, element, [name for name in written if name != "height"])

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        widths, heights, _, _ = _layout(element, around.typeset)
        width = sum(widths) if element["autoSize"] and widths else element["width"]
        return {"width": rounded(width), "height": rounded(sum(heights)), "columnWidths": widths}

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        widths, heights, fonts, blocks = _layout(element, typeset)
        width, height, size = element["width"], element["height"], element["fontSize"]
        lefts, tops = [0.0, *accumulate(widths)], [0.0, *accumulate(heights)]
        marks: list[Mark] = [Path(rounded_rectangle(width, height, 0), element["fill"])]
        if element["header"] and heights:
            marks.append(Path(rounded_rectangle(width, heights[0], 0), element["headerFill"]))
        rules = [*(f"M{x:.2f} 0V{height}" for x in lefts), *(f"M0 {y:.2f}H{width}" for y in tops)]
        marks.append(stroked(element, "".join(rules)))
        for top, font, row in zip(tops, fonts, blocks, strict=False):
            for left, block in zip(lefts, row, strict=False):
                if block.width and not is_clear(element["color"]):
                    box = Box(left + _PADDING_X * size, top + _PADDING_Y * size, block.width, block.height)
                    marks.append(Label(block, font, element["color"], box, "left"))
        return marks

    def cells(self, element: Record, typeset: Typesetter) -> list[list[Box]]:
        """Each cell's box, in the table's own coordinates."""
        widths, heights, _, _ = _layout(element, typeset)
        columns = list(zip([0.0, *accumulate(widths)], widths, strict=False))
        rows = zip([0.0, *accumulate(heights)], heights, strict=False)
        return [[Box(x, y, width, height) for x, width in columns] for y, height in rows]


def _converted(value: Any, wanted: Any, name: str, example: str) -> Any:
    try:
        return msgspec.convert(value, wanted)
    except msgspec.ValidationError as error:
        reason = "A table needs rows." if value is None else f"{str(error)[:200]}, in `{name}`."
        raise invalid("INVALID_FIELD", reason, f"`{name}` is {example}.") from None


def _text(cell: _Cell) -> str:
    if cell is None or isinstance(cell, str):
        return (cell or "").replace("\r\n", "\n")
    return msgspec.json.encode(cell).decode().removesuffix(".0")


_block: Callable[..., TextBlock] = lru_cache(4 * grid.MAX_CELLS)(lambda typeset, *asked: typeset(*asked))
"""Typesets, and remembers: a keystroke lays the whole table out again, and changes one cell."""


def _layout(table: Record, typeset: Typesetter) -> _Layout:
    rows, font, size = grid.rows_of(table), font_of(table), table["fontSize"]
    fonts = [font._replace(bold=True) if table["header"] and not number else font for number in range(len(rows))]
    margin = 2 * _PADDING_X * size
    natural = [[_block(typeset, text, font, None) for text in row] for row, font in zip(rows, fonts, strict=True)]
    longest = [max(block.width for block in column) + margin + 1 for column in zip(*natural, strict=True)]
    widths: list[float] = [math.ceil(min(max(width, _NARROWEST * size), _WIDEST * size)) for width in longest]
    if not table["autoSize"]:
        widths = shared_widths(table["width"], widths)
    blocks = [
        [
            block if block.width <= width - margin else _block(typeset, text, font, max(width - margin, 1))
            for text, block, width in zip(row, unwrapped, widths, strict=True)
        ]
        for row, unwrapped, font in zip(rows, natural, fonts, strict=True)
    ]
    heights = [max((block.height for block in row), default=0) + 2 * _PADDING_Y * size for row in blocks]
    spare = max(0, table["leastHeight"] - sum(heights))
    return _Layout(widths, [height + spare / len(heights) for height in heights], fonts, blocks)


def shared_widths(total: float, wanted: Sequence[float]) -> list[float]:
    """Spare room is shared in proportion. When room is short, only the widest columns give way."""
    if total >= sum(wanted):
        return [rounded(total * width / sum(wanted)) for width in wanted]
    left, cap = total, 0.0
    for number, width in enumerate(sorted(wanted)):
        cap = left / (len(wanted) - number)
        if width >= cap:
            break
        left -= width
    return [rounded(min(width, cap)) for width in wanted]
