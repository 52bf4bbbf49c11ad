"""Arrows that keep a gap from their ends, and what they run through."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from impasto.canvas.geometry import Box, Vector, box_of, entry, rotated
from impasto.canvas.values import Record


def edge(element: Record, towards: Vector, gap: float) -> Vector:
    """Where the line from an element's centre is `gap` clear of it."""
    box = box_of(element)
    centre, across, down = box.centre, box.width / 2, box.height / 2
    x, y = rotated(towards, centre, -element["rotation"])
    dx, dy = abs(x - centre[0]), abs(y - centre[1])
    if element.get("shape") == "ellipse":
        reach = math.hypot(dx / (across + gap), dy / (down + gap))
    elif element.get("shape") == "diamond" and across and down:
        reach = (dx / across + dy / down) / (1 + gap * math.hypot(1 / across, 1 / down))
    else:
        reach = max(dx / (across + gap), dy / (down + gap))
    if not reach:
        return centre
    return centre[0] + (towards[0] - centre[0]) / reach, centre[1] + (towards[1] - centre[1]) / reach


def aimed(route: Sequence[Vector], centred: Mapping[int, tuple[Record, float]]) -> list[Vector] | None:
    """Point some ends, by their index 0 or -1, at the centres of their elements. None if there is no room."""
    aims, tips = list(route), list(route)
    for index, (element, _) in centred.items():
        aims[index] = box_of(element).centre
    for index, (element, gap) in centred.items():
        tips[index] = edge(element, aims[inward(index)], gap)
    for index in centred:
        was, now = (complex(*points[inward(index)]) - complex(*points[index]) for points in (aims, tips))
        if (now * was.conjugate()).real <= 0:
            return None
    return tips


def inward(index: int) -> int:
    return 1 if index == 0 else -2


def crosses(route: Sequence[Vector], box: Box) -> bool:
    return any(entry(a, b, box) is not None for a, b in pairwise(route))
