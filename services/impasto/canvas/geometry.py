"""Boxes, points and outlines."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import add
from typing import NamedTuple

from impasto.canvas.values import Record, rounded

Vector = Sequence[float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def fields(self) -> Record:
        """As it is stored and reported."""
        return {name: rounded(value) for name, value in self._asdict().items()}

    def grown(self, margin: float) -> "Box":
        x, y, width, height = self
        return Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin)

    def touches(self, other: "Box") -> bool:
        return self.x <= other.right and other.x <= self.right and self.y <= other.bottom and other.y <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        """Unlike `touches`, a shared edge is not enough."""
        x, y, width, height = self
        left, top, across, down = other
        return x < left + across and left < x + width and y < top + down and top < y + height

    def holds(self, point: Vector) -> bool:
        return self.x <= point[0] <= self.right and self.y <= point[1] <= self.bottom

    def encloses(self, other: "Box") -> bool:
        return self.x <= other.x and self.y <= other.y and other.right <= self.right and other.bottom <= self.bottom


def box_of(record: Record) -> Box:
    return Box(record["x"], record["y"], record["width"], record["height"])


def centred(centre: Vector, width: float, height: float) -> Box:
    return Box(centre[0] - width / 2, centre[1] - height / 2, width, height)


def box_around(points: Iterable[Vector]) -> Box:
    xs, ys = zip(*points, strict=True)
    left, top = min(xs), min(ys)
    return Box(left, top, max(xs) - left, max(ys) - top)


def union(boxes: Iterable[Box]) -> Box:
    xs, ys, widths, heights = zip(*boxes, strict=True)
    across, down = (*xs, *map(add, xs, widths)), (*ys, *map(add, ys, heights))
    left, top = min(across), min(down)
    return Box(left, top, max(across) - left, max(down) - top)


def rotated(point: Vector, centre: Vector, degrees: float) -> Vector:
    if not degrees:
        return point
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    dx, dy = point[0] - centre[0], point[1] - centre[1]
    return centre[0] + dx * cos - dy * sin, centre[1] + dx * sin + dy * cos


def on_page(record: Record, unit: Vector) -> Vector:
    """Where a point of the unit square lies once it is stretched and turned like this element."""
    box = box_of(record)
    return rotated((box.x + unit[0] * box.width, box.y + unit[1] * box.height), box.centre, record["rotation"])


UNIT_SQUARE: list[Vector] = [(0, 0), (1, 0), (1, 1), (0, 1)]


def bounds(record: Record) -> Box:
    """The upright box around an element, with its rotation."""
    if not record.get("rotation"):
        return box_of(record)
    return box_around(on_page(record, corner) for corner in UNIT_SQUARE)


def first_crossing(start: Vector, towards: Vector, outline: Sequence[Vector]) -> Vector | None:
    """The first point where the ray from `start` through `towards` meets a closed outline."""
    dx, dy = towards[0] - start[0], towards[1] - start[1]
    nearest = math.inf
    previous = outline[-1]
    for corner in outline:
        ex, ey = corner[0] - previous[0], corner[1] - previous[1]
        if determinant := dx * ey - dy * ex:
            ox, oy = previous[0] - start[0], previous[1] - start[1]
            along_ray, along_edge = (ox * ey - oy * ex) / determinant, (ox * dy - oy * dx) / determinant
            if 0 <= along_ray < nearest and -1e-9 <= along_edge <= 1 + 1e-9:
                nearest = along_ray
        previous = corner
    return None if nearest == math.inf else (start[0] + dx * nearest, start[1] + dy * nearest)


def entry(a: Vector, b: Vector, box: Box, margin: float = 0) -> float | None:
    """The share of the way from `a` to `b` at which a segment enters a box grown by `margin`, if it does."""
    first, last = 0.0, 1.0
    for axis in (0, 1):
        low = box[axis] - margin - a[axis]
        high = low + box[axis + 2] + 2 * margin
        if step := b[axis] - a[axis]:
            low, high = (low / step, high / step) if step > 0 else (high / step, low / step)
            first, last = low if low > first else first, high if high < last else last
        elif not low < 0 < high:
            return None
    return first if first < last else None


def distance_to(point: Vector, outline: Sequence[Vector]) -> float:
    nearest = math.inf
    for a, b in pairwise([outline[-1], *outline]):
        dx, dy, px, py = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
        share = min(1, max(0, (px * dx + py * dy) / (dx * dx + dy * dy or 1)))
        nearest = min(nearest, math.hypot(px - share * dx, py - share * dy))
    return nearest


def convex_overlap(first: Sequence[Vector], second: Sequence[Vector]) -> bool:
    """Whether two convex outlines overlap by over a pixel. Of a round one, a few corners are enough."""
    first, second = (outline[:: len(outline) // 16 or 1] for outline in (first, second))
    for a, b in (*pairwise([first[-1], *first]), *pairwise([second[-1], *second])):
        if length := math.dist(a, b):
            nx, ny = (a[1] - b[1]) / length, (b[0] - a[0]) / length
            ours, theirs = ([x * nx + y * ny for x, y in outline] for outline in (first, second))
            if max(ours) - 1 <= min(theirs) or max(theirs) - 1 <= min(ours):
                return False
    return True


def midpoint(points: Sequence[Vector]) -> Vector:
    """The middle corner of a path or, where it has none, the centre of its middle segment."""
    a, b = points[(len(points) - 1) // 2], points[len(points) // 2]
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def length_of(points: Sequence[Vector]) -> float:
    return sum(map(math.dist, points, points[1:]))


def along(points: Sequence[Vector], share: float | None) -> Vector:
    """The point at a share of a path's length or, for None, its midpoint."""
    if share is None:
        return midpoint(points)
    left = share * length_of(points)
    for a, b in pairwise(points):
        if 0 < (step := math.dist(a, b)) >= left:
            return a[0] + (b[0] - a[0]) * left / step, a[1] + (b[1] - a[1]) * left / step
        left -= step
    return points[-1]


def path_fields(points: Sequence[Vector]) -> Record:
    """The stored form of absolute points: their box, and the points relative to it, so a move is one value."""
    box = box_around(points)
    return {
        **box.fields(),
        "points": [[rounded(x - box.x), rounded(y - box.y)] for x, y in points],
    }


def local_points(record: Record) -> list[Vector]:
    """The stored points stretched over the element's present size. With none stored, its diagonal."""
    points = record.get("points") or [(0, 0), (1, 1)]
    box = box_around(points)
    scale_x = record["width"] / box.width if box.width else 0
    scale_y = record["height"] / box.height if box.height else 0
    return [((x - box.x) * scale_x, (y - box.y) * scale_y) for x, y in points]


def route_of(arrow: Record) -> list[Vector]:
    """An arrow's absolute points. They are derived along with its box, so they need no stretching."""
    x, y = arrow["x"], arrow["y"]
    points = arrow.get("points") or ()
    return [(x + dx, y + dy) for dx, dy in (points if len(points) > 1 else [(0, 0), (arrow["width"], arrow["height"])])]


def absolute_points(record: Record) -> list[Vector]:
    return [[rounded(record["x"] + x), rounded(record["y"] + y)] for x, y in local_points(record)]
