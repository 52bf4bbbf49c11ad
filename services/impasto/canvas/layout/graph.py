"""What a layout is given and what it gives. Both are plain data, which a worker takes and a command carries."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from impasto.canvas.geometry import Box, length_of

Direction = Literal["down", "up", "right", "left", "outward"]
Size = tuple[float, float]
Point = tuple[float, float]

PADDING = 24
"""Between a container's edge and its children."""


class Node(Struct, frozen=True):
    size: Size
    """For a container, that of its title."""
    parent: int | None = None
    """It comes before its children."""
    holds: bool = False
    flat: bool = True
    """Whether an arrow may end anywhere along a side, and not only near the middle."""


class Edge(Struct, frozen=True):
    source: int
    target: int
    label: Size = (0, 0)


class Graph(Struct, frozen=True):
    """Nodes go by number, since a call's generated ids differ each time that it is tried."""

    nodes: list[Node]
    edges: list[Edge]
    direction: Direction = "down"
    gap: float = 40


class Route(Struct, frozen=True):
    edge: int
    points: list[Point]
    label_at: float | None = None


class Arrangement(Struct, frozen=True):
    boxes: list[tuple[float, float, float, float]]
    routes: list[Route]
    """An edge that has none is routed like any other arrow."""


class Solved(Struct, frozen=True):
    graph: Graph
    arrangement: Arrangement


class Flow:
    """Turns the page so that a layout can always run downward: x goes across the flow and y along it."""

    def __init__(self, direction: Direction) -> None:
        self._sideways = direction in ("right", "left", "outward")
        self._sign = -1 if direction in ("up", "left") else 1

    def size(self, size: Size) -> Size:
        return (size[1], size[0]) if self._sideways else size

    def point_on_page(self, x: float, y: float) -> Point:
        return self.size((x, y * self._sign))

    def box_on_page(self, box: Box) -> Box:
        top = box.y if self._sign > 0 else box.bottom
        return Box(*self.point_on_page(box.x, top), *self.size((box.width, box.height)))

    def box_from_page(self, box: Box) -> Box:
        (x, y), (width, height) = self.size((box.x, box.y)), self.size((box.width, box.height))
        return Box(x, y if self._sign > 0 else -y - height, width, height)


def share_at(points: Sequence[Point], on: Point) -> float | None:
    """How far along an elbow route a point of it is."""
    for index, (a, b) in enumerate(pairwise(points)):
        if all(min(a[i], b[i]) - 0.01 <= on[i] <= max(a[i], b[i]) + 0.01 for i in (0, 1)):
            return round(length_of([*points[: index + 1], on]) / (length_of(points) or 1), 5)
    return None
