"""Rows of values for a canvas's variables, from CSV as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from charset_normalizer import from_bytes

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record
from impasto.canvas.variables import MAX_VALUE, TODAY, check_value
from impasto.formats.fences import unfenced

MAX_ROWS = 10_000

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_TIME = r"(?:[T ]\d\d?:\d\d(?::[\d.]+)?(?: ?[AP]M|Z)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}", re.ASCII | re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}", re.ASCII | re.IGNORECASE)

_Line = tuple[int, list[str]]


class Rows(NamedTuple):
    rows: list[dict[str, str]]
    """By variable. A column that is no variable is under its own heading, for naming files."""
    columns: list[str]
    """The variables that have one."""
    notes: list[str]


def read_rows(content: bytes, variables: Mapping[str, Record]) -> Rows:
    found = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False)
    if (best := found.best()) is None or "\0" in (text := str(best)):
        raise _broken("The file is not text", "Save it from the spreadsheet as CSV UTF-8.")
    notes = ["The file is not UTF-8, and was read as Windows-1252."] * (best.encoding == "cp1252")
    text = unfenced(re.sub(r"\r\n?", "\n", text))
    delimiter, start, names = _header(text, variables)
    columns = [name for name in names if name in variables]
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise _broken(f"Line {start}: two columns are for {twice[0]}", "Remove or rename one.")
    lines = list(islice(((n, cells) for n, cells in _lines(text, delimiter, True) if n > start), MAX_ROWS + 1))
    if not 0 < len(lines) <= MAX_ROWS:
        raise _broken(f"The file has {'too many' if lines else 'no'} rows", f"Give 1 to {MAX_ROWS:,} under the header.")
    rows = [(line[0], _row(line, names, delimiter)) for line in lines]
    for name in columns:
        if variables[name]["kind"] == "date":
            _read_dates(name, rows)
    if others := [quoted(name) for name in names if name and name not in variables]:
        notes.append(f"No variable is named {', '.join(others[:10])}.")
    if absent := [name for name in variables if name not in columns]:
        notes.append(f"No column is for {', '.join(absent)}, which will be as on the canvas.")
    return Rows([row for _, row in rows], columns, notes)


def _lines(text: str, delimiter: str, strict: bool) -> Iterator[_Line]:
    """Rows that hold something, each with the line that it starts on."""
    reader, start = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield start, stripped
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise _broken(f"Line {start}: {error}", 'Close each quote, and double a " within a cell.') from None


def _plain(name: str) -> str:
    return re.sub(r"[\s_{}-]", "", unicodedata.normalize("NFKC", name).casefold())


def _header(text: str, variables: Mapping[str, Record]) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the row that names the most variables, by name or by label."""
    known = {_plain(variable["label"]): name for name, variable in variables.items() if variable.get("label")}
    known |= {_plain(name): name for name in variables}
    candidates = [
        (delimiter, number, [cell if cell in variables else known.get(_plain(cell), cell) for cell in cells])
        for delimiter in _DELIMITERS
        for number, cells in islice(_lines(text, delimiter, False), _ROWS_ABOVE_HEADER)
    ]
    best = max(candidates, key=lambda found: (len(variables.keys() & found[2]), -found[1]), default=None)
    if best is None or variables.keys().isdisjoint(best[2]):
        raise _broken("No row names a variable of the canvas", f"Head the columns with: {', '.join(variables)}.")
    return best


def _row(line: _Line, names: list[str], delimiter: str) -> dict[str, str]:
    number, cells = line
    if len(names) == 1 and delimiter == "," and len(cells) > 1:
        raise _broken(f"Line {number} has a comma, and the header has one column", "Put the cell in double quotes.")
    if any(cells[len(names) :]):
        hint = f"Put a cell that holds {delimiter!r} in double quotes."
        raise _broken(f"Line {number} has {len(cells)} cells, and the header {len(names)}", hint)
    if max(map(len, cells)) > MAX_VALUE:
        raise _broken(f"Line {number} has a cell of over {MAX_VALUE:,} characters", "Shorten it.")
    return dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))


def _read_dates(name: str, rows: list[tuple[int, dict[str, str]]]) -> None:
    """Whether 03/04/2027 starts with the day is settled by the other dates of its column, or not at all."""
    parts = [found for _, row in rows if (found := _YEAR_LAST.fullmatch(row[name]))]
    day_first = any(found[2] == "." or int(found[1]) > 12 for found in parts)
    month_first = any(int(found[3]) > 12 for found in parts)
    for number, row in rows:
        given = row[name]
        if found := _YEAR_FIRST.fullmatch(given):
            row[name] = "{}-{:0>2}-{:0>2}".format(*found.groups())
        elif found := _YEAR_LAST.fullmatch(given):
            if day_first == month_first and int(found[1]) != int(found[3]):
                raise _broken(
                    f"Line {number}: {quoted(given)} could start with the day or the month", "Use YYYY-MM-DD."
                )
            month, day = found.group(3, 1) if day_first else found.group(1, 3)
            year = found[4] if found[4][2:] else datetime.strptime(found[4], "%y").year
            row[name] = f"{year}-{month:0>2}-{day:0>2}"
        else:
            row[name] = TODAY if given.lower() == TODAY else _in_words(given)
        try:
            check_value(name, {"kind": "date", "value": row[name]})
        except Refusal as refusal:
            raise _broken(f"Line {number}: {name} is a date, and {quoted(given)} is none", refusal.hint) from None


def _in_words(given: str) -> str:
    """13 Feb 2027, 13-Feb-27 and February 13, 2027 leave no doubt. Anything else comes back as it is."""
    words = " ".join(re.findall(r"\w+", given))
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%A %B %d %Y", "%A %d %B %Y"):
        with suppress(ValueError):
            return datetime.strptime(words, form).date().isoformat()
    return given


def _broken(cause: str, hint: str) -> Refusal:
    return invalid("INVALID_FILE", f"{cause}.", hint)
