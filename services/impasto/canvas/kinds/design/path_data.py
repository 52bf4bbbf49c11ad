"""Checking and scaling SVG path data."""

import re
from collections.abc import Iterator

from impasto.canvas.geometry import Box
from impasto.canvas.refusal import invalid, quoted

_ARGUMENTS = {"m": "xy", "l": "xy", "t": "xy", "h": "x", "v": "y", "c": "xyxyxy", "s": "xyxy", "q": "xyxy"}
_ARGUMENTS |= {"a": "whaffxy", "z": ""}
"""A coordinate is x or y, a radius w or h, an angle a and a flag f."""
_LETTER = re.compile(r"[\s,]*([MLTHVCSQAZmlthvcsqaz])")
_NUMBER = re.compile(
    r"[\s,]*([-+]?(?:[0-9]{1,9}(?![0-9])(?:\.[0-9]*)?|\.[0-9]+)(?:[eE](?:-[0-9]{1,3}|\+?[0-6](?![0-9])))?)"
)
_FLAG = re.compile(r"[\s,]*([01])")

Segment = tuple[str, list[float]]


def segments(data: str) -> Iterator[Segment]:
    """Refuses at the first thing that is not path data."""
    data, position, letter = data.rstrip(), 0, ""
    while position < len(data):
        if found := _LETTER.match(data, position):
            if not letter and found[1] not in "Mm":
                break
            letter, position = found[1], found.end()
        elif letter in "zZ":
            break
        numbers = []
        for role in _ARGUMENTS[letter.lower()]:
            if not (found := (_FLAG if role == "f" else _NUMBER).match(data, position)):
                reason = f"The path needs a number at character {position + 1}: {quoted(data[position:], 20)}."
                raise invalid("INVALID_PATH", reason, f"{letter} takes {len(_ARGUMENTS[letter.lower()])} numbers.")
            numbers.append(float(found[1]))
            position = found.end()
        yield letter, numbers
        letter = {"M": "L", "m": "l"}.get(letter, letter)
    if position < len(data):
        reason = f"The path is broken at character {position + 1}: {quoted(data[position:], 20)}."
        raise invalid("INVALID_PATH", reason, 'Give what goes in the d of an SVG path, such as "M0 0L100 50".')


def reach_of(data: str) -> tuple[float, float]:
    """How far right and down its points and control points go."""
    pen, start, reach = {"x": 0.0, "y": 0.0}, {"x": 0.0, "y": 0.0}, {"x": 0.0, "y": 0.0}
    for letter, numbers in segments(data):
        origin = dict(pen) if letter.islower() else {"x": 0, "y": 0}
        for role, number in zip(_ARGUMENTS[letter.lower()], numbers, strict=True):
            if role in pen:
                pen[role] = origin[role] + number
                reach[role] = max(reach[role], pen[role])
        start = dict(pen) if letter in "Mm" else start
        pen = dict(start) if letter in "Zz" else pen
    return reach["x"], reach["y"]


def stretched(data: str, view: tuple[float, float], box: Box) -> str:
    """From a view of that size to a box."""
    across, down = box.width / view[0], box.height / view[1]
    scales = {"x": across, "w": across, "y": down, "h": down}
    parts: list[str] = []
    for letter, numbers in segments(data):
        shifts = {"x": box.x, "y": box.y} if letter.isupper() or not parts else {}
        placed = (
            number * scales.get(role, 1) + shifts.get(role, 0)
            for role, number in zip(_ARGUMENTS[letter.lower()], numbers, strict=True)
        )
        parts.append(letter + " ".join(f"{round(number, 3):.10g}" for number in placed))
    return "".join(parts)
