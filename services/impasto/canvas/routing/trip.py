"""One arrow on its way: its ends, and what it must keep clear of."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from impasto.canvas.geometry import Box, Vector, bounds, first_crossing, on_page, route_of
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.nearby import Nearby
from impasto.canvas.routing.search import Point
from impasto.canvas.values import Record

MARGIN = 3
"""A new route stays at least this far from what it passes."""
GRAZE = 2
"""A route that is this near to something looks as if it ran through it."""
_CENTRE = [0.5, 0.5]


class End(NamedTuple):
    aim: Point
    box: Box
    """With no size, if the end is free or its element was removed."""
    element: Record | None = None
    pinned: bool = False
    """Whether someone chose the point of the element that it aims at."""

    def outline(self) -> list[Vector]:
        assert self.element is not None
        return outline_of(self.element)

    def landing(self, start: Vector, aim: Vector | None = None) -> Point:
        """Where a segment from `start` meets the outline."""
        if self.element is None:
            return self.aim
        outline, centre = self.outline(), self.box.centre
        x, y = (
            first_crossing(start, aim or self.aim, outline)
            or first_crossing(start, centre, outline)
            or first_crossing(centre, (centre[0] + 1, centre[1]), outline)
            or min(outline, key=partial(math.dist, start))  # A polygon need not hold the centre of its box.
        )
        return x, y


def outline_of(element: Record) -> list[Vector]:
    corners = KINDS[element["kind"]].outline(filled(element))
    if element["rotation"]:
        return [on_page(element, corner) for corner in corners]
    x, y, width, height = element["x"], element["y"], element["width"], element["height"]
    return [(x + u * width, y + v * height) for u, v in corners]


class Trip:
    def __init__(self, arrow_id: str, nearby: Nearby, ends: Sequence[Record | None], searches: int) -> None:
        self.id, self.nearby = arrow_id, nearby
        self.arrow = arrow = filled(nearby.element(arrow_id))
        self.page: str = arrow["page"]
        self.last = route_of(arrow)
        self.bends: list[Point] = [(x, y) for x, y in arrow["waypoints"]]
        self.start, self.end = self._end("from", ends[0], 0), self._end("to", ends[1], -1)
        self.spared = [self.start.box, self.end.box, *(Box(x, y, 0, 0) for x, y in self.bends[:32])]
        """What overlaps these is not in the way: a container of an end, or a box that a person put a bend on."""
        self._limit = nearby.searches + searches

    def _end(self, name: str, element: Record | None, index: int) -> End:
        if element is not None:
            anchor = self.arrow[f"{name}Anchor"]
            x, y = on_page(element, anchor)
            return End((x, y), bounds(element), element, list(anchor) != _CENTRE)
        # An end whose element was removed stays where it last was (rule P4).
        x, y = self.bends.pop(index) if self.bends and not self.arrow[name] else self.last[index]
        return End((x, y), Box(x, y, 0, 0))

    def may_go_on(self) -> bool:
        return self.nearby.searches < self._limit

    def blocker(self, a: Vector, b: Vector, margin: float = MARGIN) -> Box | None:
        return next((box for _, box in self.nearby.crossed(self.page, a, b, margin, self.spared)), None)

    def crossed(self, route: Sequence[Vector]) -> Iterator[tuple[str, Box]]:
        """What a route runs through."""
        for a, b in pairwise(route):
            if self.may_go_on():
                yield from self.nearby.crossed(self.page, a, b, GRAZE, self.spared)
