"""The types that a field can have."""

import re
from functools import lru_cache
from typing import Annotated, Any

from fractional_indexing import FIError, validate_order_key
from msgspec import Meta
from PIL.ImageColor import colormap

from impasto.canvas.limits import MAX_COORDINATE, MAX_POINTS, MAX_SECONDS, MAX_TEXT

Record = dict[str, Any]
"""A page, board, element or the settings, as plain fields. A stored record is replaced, never mutated."""

ONE_LINE = r"^[^\x00-\x1f]*$(?!\n)"  # Python's $ also matches before a last newline.

Id = Annotated[str, Meta(min_length=1, max_length=128, pattern=ONE_LINE)]
Name = Annotated[str, Meta(max_length=200, pattern=ONE_LINE)]
Text = Annotated[str, Meta(max_length=MAX_TEXT, pattern=r"^[^\x00]*$")]
Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Length = Annotated[float, Meta(ge=0, le=MAX_COORDINATE)]
Extent = Annotated[float, Meta(ge=1, le=1_000_000)]
Degrees = Annotated[float, Meta(ge=-3600, le=3600)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=MAX_SECONDS)]
Point = tuple[Coordinate, Coordinate]
Points = Annotated[list[Point], Meta(max_length=MAX_POINTS)]
Order = Annotated[str, Meta(min_length=2, max_length=1024, pattern=r"^[0-9A-Za-z]+$")]
Color = Annotated[str, Meta(max_length=64, extra_json_schema={"format": "color"})]

_COLOR = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|(rgb|hsl)a?\([0-9.]+%?(, ?[0-9.]+%?){2,3}\)")
_CLEAR = re.compile(r"none|transparent|#[0-9a-f]{3}0|#[0-9a-f]{6}00|(rgb|hsl)a?\(([^,]+,){3} ?[0.]+%?\)")
_FAINT = re.compile(r"#[0-9a-f]{6}0[0-9a-c]|(rgb|hsl)a?\(([^,]+,){3} ?(0*\.0[0-4]\d*|0*[0-4](\.\d*)?%)\)")


def is_color(value: str) -> bool:
    value = value.lower()
    return value in colormap or value in ("none", "transparent") or _COLOR.fullmatch(value) is not None


@lru_cache(maxsize=1024)
def rgba(color: str) -> tuple[int, int, int, int]:
    """A CSS colour, with each part from 0 to 255. What a browser would not paint is clear."""
    from tinycss2 import color4  # Many workers read no colour, and every one would wait for it to load.

    if not isinstance(parsed := color4.parse_color(color), color4.Color):
        return 0, 0, 0, 0
    red, green, blue, alpha = (round(min(1, max(0, part or 0)) * 255) for part in parsed.to("srgb"))
    return red, green, blue, alpha


def is_clear(color: str) -> bool:
    return _CLEAR.fullmatch(color.lower()) is not None


def is_faint(color: str) -> bool:
    """Clear, or under a twentieth opaque."""
    return is_clear(color) or _FAINT.fullmatch(color.lower()) is not None


def is_order(value: str) -> bool:
    try:
        validate_order_key(value)
    except FIError:
        return False
    return True


def whole(value: Any) -> Any:
    """Write 100.0 as 100, at any depth. Yjs and protobuf know only one type of number."""
    if type(value) is float:
        return int(value) if value.is_integer() else value
    if type(value) is list:
        return [whole(item) for item in value]
    if type(value) is dict:
        return {key: whole(item) for key, item in value.items()}
    return value


def rounded(value: float) -> float:
    """A computed length, to a hundredth of a pixel."""
    value = round(value, 2)
    return int(value) if value == int(value) else value
