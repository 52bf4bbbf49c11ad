"""Variables: named values that elements show in place of {{name}}. The element keeps the placeholder."""

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.grid import filled_cells, is_cell
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record

MAX_VARIABLES, MAX_VALUE = 50, 20_000
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
PLACEHOLDER = re.compile(rf"\{{\{{ *({NAME.pattern}) *\}}\}}")
TODAY = "today"

VariableKind = Literal["text", "multiline", "date"]
DateFormat = Literal["long", "medium", "short", "iso"]
Value = Annotated[str, Meta(max_length=MAX_VALUE, pattern=r"^[^\x00]*$", description="A date is YYYY-MM-DD or today.")]
VariableLabel = Annotated[str, Meta(max_length=60, pattern=r"^[^\x00-\x1f]*$(?!\n)")]

Day = tuple[int, int, int]
WIDEST_DAY = (2028, 9, 28)
"""Stored sizes are measured with this for today, so that they hold on any day."""

_TEXTS = ("text", "title", "url", "html", "js")
_OWN_BRACES = ("math", "diagram")
"""In LaTeX and in Mermaid, double braces mean something else."""
_MAX_GROWTH = 200_000
VAR_LINE = re.compile(r"^[ \t]*+//[ \t]*+@var\b.*", re.MULTILINE)
_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        hint = "A name is a letter, then up to 39 letters, digits, _ and -."
        raise invalid("INVALID_VARIABLE", f"{quoted(name)} cannot be a variable's name.", hint)


def check_value(name: str, variable: Record) -> None:
    if variable["kind"] == "date" and variable["value"] not in ("", TODAY) and not _day_of(variable["value"]):
        reason = f"{name} is a date, and {quoted(variable['value'])} is none."
        raise invalid("INVALID_VARIABLE", reason, "Write it as YYYY-MM-DD, or today.")


def _day_of(value: str) -> Day | None:
    if not (found := _DATE.fullmatch(value)):
        return None
    year, month, day = map(int, found.groups())
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    days = 28 + is_leap if month == 2 else 30 if month in (4, 6, 9, 11) else 31
    return (year, month, day) if 1 <= month <= 12 and 1 <= day <= days else None


def shown(variable: Record, today: Day) -> str:
    value: str = variable["value"]
    if variable["kind"] != "date" or not (found := today if value == TODAY else _day_of(value)):
        return value
    year, month, day = found
    return {
        "long": f"{_MONTHS[month - 1]} {day}, {year}",
        "medium": f"{_MONTHS[month - 1][:3]} {day}, {year}",
        "short": f"{month}/{day}/{year % 100:02}",
        "iso": f"{year:04}-{month:02}-{day:02}",
    }[variable["format"]]


def values_of(variables: Mapping[str, Record], today: Day) -> dict[str, str]:
    return {name: shown(variable, today) for name, variable in variables.items() if not variable.get("removed")}


def _templates(element: Record) -> list[str]:
    if element["kind"] == "table":
        asking = [name for name, text in element.items() if is_cell(name) and "{{" in text]
        return sorted(filled_cells(element).intersection(asking)) if asking else []
    return [name for name in _TEXTS if "{{" in element.get(name, "")] if element["kind"] not in _OWN_BRACES else []


def names_in(element: Record) -> list[str]:
    """The variables that an element asks for."""
    texts = (element[name] if name != "js" else _content(element[name]) for name in _templates(element))
    return [name for text in texts for name in PLACEHOLDER.findall(text)]


def _content(script: str) -> str:
    return "\n".join(VAR_LINE.findall(script))


def with_values(element: Record, values: Mapping[str, str]) -> Record:
    """The element as it shows. A value is only ever text: not markup, not script, and not another placeholder."""
    if not (fields := _templates(element)):
        return element
    room = _MAX_GROWTH

    def fill(text: str, escape: Callable[[str], str]) -> str:
        def value(found: re.Match[str]) -> str:
            nonlocal room
            if found[1] not in values or (room := room - len(values[found[1]])) < 0:
                return found[0]
            return escape(values[found[1]])

        return PLACEHOLDER.sub(value, text)

    filled = {name: fill(element[name], html.escape if name == "html" else str) for name in fields if name != "js"}
    if "js" in fields:
        filled["js"] = VAR_LINE.sub(lambda line: fill(line[0], _in_string), element["js"])
    return element | filled


def _in_string(value: str) -> str:
    return json.dumps(value)[1:-1].replace("'", "\\u0027")


def usage(elements: Iterable[Record], defined: Iterable[str]) -> dict[str, list[str]]:
    asked, defined = dict.fromkeys(name for element in elements for name in names_in(element)), list(defined)
    return {
        "used": [name for name in defined if name in asked],
        "unused": [name for name in defined if name not in asked],
        "missing": [name for name in asked if name not in defined][:MAX_VARIABLES],
    }
