"""Routes that someone drew in another program, with whatever gaps and corners they chose.

An arrow's `drawn` is such a route between two witnesses of each end: the corner of the box around its element, and
the point that it aims at. The route holds for as long as the witnesses do, so it comes back with an undo, and goes
along when everything is moved or copied together.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from impasto.canvas.geometry import Vector, bounds, on_page
from impasto.canvas.routing.trip import End, Trip
from impasto.canvas.values import Record, rounded

_SAME = 0.05


def as_drawn(route: Sequence[Vector], ends: Sequence[tuple[Record, Vector] | None]) -> list[list[float]]:
    """The value of `drawn`. Each end is its element and its anchor, or None if it is free."""
    start, end = (
        [tip, tip] if bound is None else [bounds(bound[0])[:2], on_page(*bound)]
        for bound, tip in zip(ends, (route[0], route[-1]), strict=True)
    )
    first, last = ([[rounded(x), rounded(y)] for x, y in witnesses] for witnesses in (start, end))
    return [*first, *map(list, route), *last]


def drawn_route(trip: Trip) -> list[Vector] | None:
    drawn = trip.arrow["drawn"]
    if len(drawn) < 6:
        return None
    shifts = [*_shifts(trip.start, drawn[:2], drawn[2]), *_shifts(trip.end, drawn[-2:], drawn[-3])]
    if any(math.dist(shift, shifts[0]) > _SAME for shift in shifts):
        return None
    dx, dy = shifts[0] if math.hypot(*shifts[0]) > _SAME / 4 else (0, 0)
    route: list[Vector] = [(x + dx, y + dy) for x, y in drawn[2:-2]]
    if trip.arrow["path"] == "elbow":
        if not is_square(route):
            return None
        if not trip.bends:
            return route
    bends = route[1:-1]
    is_same = len(bends) == len(trip.bends) and all(gap <= _SAME for gap in map(math.dist, bends, trip.bends))
    return route if is_same else None


def is_square(route: Sequence[Vector]) -> bool:
    """Other programs leave a right angle up to a pixel off."""
    return all(min(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 1 for a, b in pairwise(route))


def _shifts(end: End, witnesses: Sequence[Vector], tip: Vector) -> list[Vector]:
    moves = [(tip, end.aim)] if end.element is None else zip(witnesses, (end.box[:2], end.aim), strict=True)
    return [(now[0] - then[0], now[1] - then[1]) for then, now in moves]
