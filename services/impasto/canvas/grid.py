"""How a table's rows, columns and cells are stored, and how plain rows turn into that.

`row:ID` and `column:ID` hold a fractional index, or "" once removed. `cell:ROW:COLUMN` holds a cell's text. Each is a
field of its own, so edits to different cells, and rows added at the same time, all survive a merge.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count, groupby
from typing import Any, NamedTuple

from fractional_indexing import generate_n_keys_between

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record, is_order

MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_CELL_TEXT = 500, 26, 5_000, 2_000
_MAX_KEYS = 50_000
"""With those of removed rows and columns, which stay for undo."""

_KEY = re.compile(r"(?:row|column|cell:[0-9a-z]{1,16}):[0-9a-z]{1,16}")
_ADDRESS = re.compile(r"([A-Z])([1-9][0-9]{0,5})")

Rows = Sequence[Sequence[str]]


class Grid(NamedTuple):
    """The ids of the rows and columns that show, in order."""

    rows: list[str]
    columns: list[str]


def is_key(name: object) -> bool:
    return isinstance(name, str) and _KEY.fullmatch(name) is not None


def is_cell(name: str) -> bool:
    return name.startswith("cell:")


def cell_key(row: str, column: str) -> str:
    return f"cell:{row}:{column}"


def grid_of(table: Record) -> Grid:
    def ids(prefix: str) -> list[str]:
        lines = sorted((order, name) for name, order in table.items() if name.startswith(prefix) and order)
        return [name.removeprefix(prefix) for _, name in lines]

    return Grid(ids("row:"), ids("column:"))


def rows_of(table: Record) -> list[list[str]]:
    rows, columns = grid_of(table)
    return [[table.get(cell_key(row, column), "") for column in columns] for row in rows]


def addresses(table: Record) -> dict[str, str]:
    """The key of each cell that shows, with its address, such as B2."""
    rows, columns = grid_of(table)
    return {cell_key(r, c): f"{chr(65 + j)}{i + 1}" for i, r in enumerate(rows) for j, c in enumerate(columns)}


def filled_cells(element: Record) -> set[str]:
    """The keys of the cells that show some text. Other kinds have none."""
    rows, columns = grid_of(element)
    keys = (cell_key(row, column) for row in rows for column in columns)
    return {key for key in keys if element.get(key, "").strip()}


def strands(fields: Record, written: Iterable[str]) -> bool:
    """Whether setting `fields` would remove the row or column of a cell among those `written`."""
    lines = (zip(("row", "column"), name.split(":")[1:], strict=True) for name in written if is_cell(name))
    return any(fields.get(f"{axis}:{line}") == "" for both in lines for axis, line in both)


def told(table: Record, fields: Record) -> Record:
    """Changed fields as agents read them: `cells` by their present address, and all `rows` if the grid changed."""
    plain = {name: value for name, value in fields.items() if not is_key(name)}
    if len(plain) == len(fields):
        return fields
    if any(not is_cell(name) for name in fields.keys() - plain.keys()):
        return plain | {"rows": rows_of(table)}
    return plain | {"cells": {address: fields[key] for key, address in addresses(table).items() if key in fields}}


def check_value(name: str, value: Any) -> None:
    if not is_cell(name):
        if not isinstance(value, str) or (value and not (len(value) <= 1024 and value.isalnum() and is_order(value))):
            raise invalid("INVALID_FIELD", f"`{name}` is not a fractional index.", 'Use "" to remove it.')
    elif not isinstance(value, str) or "\0" in value:
        raise invalid("INVALID_FIELD", f"`{name}` is not text.", "A cell holds a string, with no NUL in it.")
    elif len(value) > MAX_CELL_TEXT:
        reason = f"A cell holds at most {MAX_CELL_TEXT:,} characters, and {quoted(value, 30)} has {len(value):,}."
        raise invalid("TOO_LARGE", reason, "Split it over several cells.")


def check_growth(table: Record, fields: Record) -> None:
    """Refuse fields that take a table past its limits."""
    if any(is_key(name) and not (is_cell(name) and name in table) for name in fields):
        grown = table | fields
        check_extent(*map(len, grid_of(grown)))
        if len(grown) > _MAX_KEYS:
            reason = f"A table keeps at most {_MAX_KEYS:,} cells, counting those of removed rows and columns."
            raise invalid("TOO_LARGE", reason, "Put its rows in a new table.")


def check_extent(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        limits = f"{MAX_ROWS} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells"
        reason = f"A table has at most {limits}, and this one would be {rows:,} by {columns:,}."
        raise invalid("TOO_LARGE", reason, "Split it over several tables.")


def fields_for_rows(table: Record, rows: Rows) -> Record:
    """The fewest fields that make a table read as `rows`. What is already so is not written, and keeps its author."""
    width = max(map(len, rows))
    check_extent(len(rows), width)
    wanted = [(*row, *[""] * (width - len(row))) for row in rows]
    grid, held = grid_of(table), rows_of(table)
    fields: Record = {}
    headings = held[0] if held else [""] * len(grid.columns)
    columns = _line_up(table, fields, "column", dict(zip(grid.columns, headings, strict=True)), wanted[0])
    kept = [(place, column) for place, column in enumerate(columns) if column in grid.columns]
    before = {row: tuple(table.get(cell_key(row, column), "") for _, column in kept) for row in grid.rows}
    row_ids = _line_up(table, fields, "row", before, [tuple(row[place] for place, _ in kept) for row in wanted])
    for row, texts in zip(row_ids, wanted, strict=True):
        cells = zip((cell_key(row, column) for column in columns), texts, strict=True)
        fields |= {key: text for key, text in cells if table.get(key, "") != text}
    return fields


def _line_up(
    table: Record, fields: Record, axis: str, held: Mapping[str, object], wanted: Sequence[object]
) -> list[str]:
    """An id for each wanted row or column: that of its match where it has one. `fields` gets the difference."""
    old, ids = list(held), [""] * len(wanted)
    for _, i, i_end, j, j_end in SequenceMatcher(None, list(held.values()), wanted, autojunk=False).get_opcodes():
        paired = min(i_end - i, j_end - j)
        ids[j : j + paired] = old[i : i + paired]
        fields |= {f"{axis}:{gone}": "" for gone in old[i + paired : i_end]}
    fresh = (str(number) for number in count(1) if f"{axis}:{number}" not in table)
    orders = [table[f"{axis}:{line}"] if line else None for line in ids]
    if len(known := [order for order in orders if order]) > len(set(known)) and None in orders:
        orders = [None] * len(ids)  # Two people added one at the same place, and no index lies between equals.
    for is_new, run in groupby(range(len(ids)), key=lambda place: orders[place] is None):
        places = list(run)
        if is_new:
            low = orders[places[0] - 1] if places[0] else None
            high = orders[places[-1] + 1] if places[-1] + 1 < len(ids) else None
            for place, order in zip(places, generate_n_keys_between(low, high, len(places)), strict=True):
                ids[place] = ids[place] or next(fresh)
                fields[f"{axis}:{ids[place]}"] = order
    return ids


def key_at(grid: Grid, address: str) -> str:
    found = _ADDRESS.fullmatch(address.strip().upper())
    row, column = (int(found[2]) - 1, ord(found[1]) - 65) if found else (MAX_ROWS, MAX_COLUMNS)
    if row >= len(grid.rows) or column >= len(grid.columns):
        hint = f"Its cells are A1 to {chr(64 + len(grid.columns))}{len(grid.rows)}. Send rows to add or remove some."
        raise invalid("INVALID_FIELD", f"This table has no cell {quoted(address)}.", hint)
    return cell_key(grid.rows[row], grid.columns[column])


def touches_grid(written: Collection[str]) -> bool:
    return any(map(is_key, written))
