"""Finding a way round obstacles.

It is A* over the corners of obstacles, which it learns of only by running into them. So its cost follows the length
of the way, and not the size of the canvas.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import NamedTuple

from impasto.canvas.geometry import Box, Vector

Point = tuple[float, float]
Blocker = Callable[[Vector, Vector], Box | None]
"""Gives the first obstacle between two points."""

CLEARANCE = 16
BEND = 30
"""What a bend costs, as a length."""
_MOST_GREED = 3
_SHORT = 700
_REVERSAL = 20 * BEND


class Port(NamedTuple):
    """Where a leg of an elbow route may start or end."""

    at: Point
    heading: Point = (0, 0)
    """Away from the element."""
    foot: Point | None = None
    """On the element's box."""
    toll: float = 0


def slanted(
    start: Point, goal: Point, blocker: Blocker, may_go_on: Callable[[], bool], clearance: float
) -> list[Point] | None:
    order, greed = count(), _greed(math.dist(start, goal))
    heap: list[tuple[float, int, float, Point, Point]] = [(0, next(order), 0, start, goal)]
    reached: dict[Point, Point | None] = {start: None}
    tried: set[tuple[Point, Box]] = set()
    while heap and may_go_on():
        _, _, cost, here, there = heappop(heap)
        if there in reached and there != goal:
            continue
        if (box := blocker(here, there)) is None:
            if there == goal:
                return _taut([*_trail(reached, here), goal], blocker, may_go_on)
            reached[there] = here
            cost += math.dist(here, there) + BEND
            heappush(heap, (cost + greed * math.dist(there, goal), next(order), cost, there, goal))
        elif (here, box) not in tried:
            tried.add((here, box))
            for corner in _corners(box, clearance):
                estimate = cost + math.dist(here, corner) + BEND + greed * math.dist(corner, goal)
                heappush(heap, (estimate, next(order), cost, here, corner))
    return None


def _greed(distance: float) -> float:
    """Above 1, a search gives up the very shortest way for far fewer tries. On a short way that would show."""
    return min(_MOST_GREED, max(1, distance / _SHORT))


def _trail(reached: dict[Point, Point | None], last: Point) -> list[Point]:
    points = [last]
    while (previous := reached[points[-1]]) is not None:
        points.append(previous)
    return points[::-1]


def _taut(points: list[Point], blocker: Blocker, may_go_on: Callable[[], bool]) -> list[Point]:
    kept = points[:1]
    for corner, following in pairwise(points[1:]):
        if not may_go_on() or blocker(kept[-1], following) is not None:
            kept.append(corner)
    return [*kept, points[-1]]


def _corners(box: Box, clearance: float) -> list[Point]:
    x, y, width, height = box.grown(clearance)
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


class _Step(NamedTuple):
    at: Point
    heading: Point
    cost: float
    previous: "_Step | None"
    added: Sequence[Point]


def square(
    starts: Sequence[Port], goals: Sequence[Port], blocker: Blocker, may_go_on: Callable[[], bool]
) -> list[Point] | None:
    """A way of level and upright segments, from the foot of a start to the foot of a goal."""
    order = count()
    heap: list[tuple[float, int, _Step, Port | None]] = []
    reached: set[tuple[Point, Point]] = set()
    tried: set[tuple[Point, Box]] = set()
    known: dict[tuple[Point, Point], Box | None] = {}
    centre = sum(goal.at[0] for goal in goals) / len(goals), sum(goal.at[1] for goal in goals) / len(goals)
    greed = _greed(_blocks(starts[0].at, centre))
    near = max(_blocks(goal.at, centre) for goal in goals)

    def first_in(points: Sequence[Point]) -> Box | None:
        for pair in pairwise(points):
            if pair not in known:
                known[pair] = blocker(*pair)
            if known[pair]:
                return known[pair]
        return None

    def offer(here: _Step, there: Point, goal: Port | None) -> None:
        for added in _ells(here.at, there):
            cost, heading, last = here.cost + _blocks(here.at, there), here.heading, here.at
            for point in added:
                turned = _heading(last, point)
                cost, heading, last = cost + _turn(heading, turned), turned, point
            if goal is not None:
                cost += goal.toll + _turn(heading, (-goal.heading[0], -goal.heading[1]))
            ahead = cost - here.cost if goal else max(0, _blocks(there, centre) - near) + BEND
            estimate = (here.cost if goal else cost) + greed * ahead
            heappush(heap, (estimate, next(order), _Step(there, heading, cost, here, added), goal))

    for port in starts:
        for goal in goals:
            offer(_Step(port.at, port.heading, port.toll, None, [port.foot or port.at, port.at]), goal.at, goal)
    while heap and may_go_on():
        _, _, step, arrival = heappop(heap)
        here = step.previous
        assert here is not None
        if arrival is None and (step.at, step.heading) in reached:
            continue
        if (box := first_in([here.at, *step.added])) is None:
            if arrival is not None:
                return straightened([*_steps(step), arrival.foot or arrival.at])
            reached.add((step.at, step.heading))
            for goal in goals:
                offer(step, goal.at, goal)
        elif (here.at, box) not in tried:
            tried.add((here.at, box))
            for corner in _corners(box, CLEARANCE):
                offer(here, corner, None)
    return None


def _steps(last: _Step | None) -> Iterator[Point]:
    parts = []
    while last is not None:
        parts.append(last.added)
        last = last.previous
    return (point for part in reversed(parts) for point in part)


def _ells(a: Point, b: Point) -> list[list[Point]]:
    if a[0] == b[0] or a[1] == b[1]:
        return [[b] if a != b else []]
    return [[(b[0], a[1]), b], [(a[0], b[1]), b]]


def _blocks(a: Point, b: Point) -> float:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def _heading(a: Point, b: Point) -> Point:
    return (b[0] > a[0]) - (b[0] < a[0]), (b[1] > a[1]) - (b[1] < a[1])


def _turn(before: Point, after: Point) -> float:
    if before == after or (0, 0) in (before, after):
        return 0
    return _REVERSAL if before == (-after[0], -after[1]) else BEND


def straightened(points: Sequence[Point]) -> list[Point]:
    """An elbow route without the points that are no corner."""
    kept = [points[0]]
    for point in points[1:]:
        if len(kept) > 1 and any(abs(kept[-2][i] - kept[-1][i]) + abs(kept[-1][i] - point[i]) < 0.01 for i in (0, 1)):
            kept.pop()
        if point != kept[-1]:
            kept.append(point)
    return kept if len(kept) > 1 else [points[0], points[-1]]
