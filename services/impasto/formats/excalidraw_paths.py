"""Where Excalidraw's lines, arrows and pen strokes run, in our fields."""

import math
from collections.abc import Mapping, Sequence

from impasto.canvas.geometry import Box, Vector, box_around, box_of, rotated
from impasto.canvas.limits import MAX_POINTS
from impasto.canvas.routing.drawn import as_drawn, is_square
from impasto.canvas.sketch.marks import corners, pairs
from impasto.canvas.sketch.pen import flattened, smooth
from impasto.canvas.values import Record, rounded
from impasto.formats.excalidraw_file import Item, points_of_item

CENTRE = [0.5, 0.5]
_LOOP = 8


def thinned(values: Sequence[object]) -> slice:
    """Takes few enough of them for a field, with the first. The last is for the caller to add."""
    return slice(0, -1, math.ceil(len(values) / (MAX_POINTS - 5)))


def is_loop(points: Sequence[Vector]) -> bool:
    return len(points) > 2 and math.dist(points[0], points[-1]) <= _LOOP


def path_of(item: Item) -> str:
    if item.elbowed and item.type == "arrow":
        return "elbow" if is_square(route_of_item(item)) else "straight"
    return "curved" if item.is_round else "straight"


def pivot_of(points: Sequence[Vector], *, is_curved: bool) -> Vector:
    """Excalidraw turns a line about the middle of its ink, where we turn it about the middle of its points."""
    return box_around(pairs(flattened(smooth(corners(points)))) if is_curved and len(points) > 2 else points).centre


def shift_for(ours: Vector, theirs: Vector, radians: float) -> Vector:
    """How far to move a thing, so that turning it about our pivot leaves it where turning about theirs would."""
    x, y = rotated(ours, theirs, math.degrees(radians))
    return x - ours[0], y - ours[1]


def _points(item: Item) -> list[Vector]:
    points = points_of_item(item)
    return points[thinned(points)] + points[-1:]


def unturned(item: Item) -> list[list[float]]:
    """The points of a line or a pen stroke, which keeps its rotation."""
    points, (dx, dy) = _points(item), (0.0, 0.0)
    if item.angle:
        pivot = pivot_of(points, is_curved=item.is_round and item.type != "freedraw")
        dx, dy = shift_for(box_around(points).centre, pivot, item.angle)
    return [[rounded(x + dx), rounded(y + dy)] for x, y in points]


def route_of_item(item: Item) -> list[Vector]:
    """An arrow's points as they show, because ours have no rotation."""
    points = _points(item)
    if not item.angle:
        return points
    pivot = pivot_of(points, is_curved=item.is_round)
    return [rotated(point, pivot, math.degrees(item.angle)) for point in points]


def bound_route(
    route: Sequence[Vector], path: str, targets: Mapping[str, Record], anchors: Mapping[str, Vector] | None = None
) -> Record:
    """The fields of an arrow that runs just so. `targets` has the element at `from` and at `to`, if it is bound."""
    fields: Record = {"points": [list(point) for point in route]}
    ends: list[tuple[Record, Vector] | None] = []
    for end, tip, previous in (("from", route[0], route[1]), ("to", route[-1], route[-2])):
        if (target := targets.get(end)) is None:
            ends.append(None)
            continue
        anchor = anchors[end] if anchors else _anchor(target, tip, None if path == "elbow" else previous)
        fields[f"{end}Anchor"] = anchor
        ends.append((target, anchor))
    free = route["from" in targets : -1 if "to" in targets else None]
    if path == "elbow" and targets:
        # Its corners are no bends to pass through once an end has moved.
        free = [tip for end, tip in (("from", route[0]), ("to", route[-1])) if end not in targets]
    fields["waypoints"] = [[rounded(x), rounded(y)] for x, y in free]
    return fields | {"drawn": as_drawn(route, ends)} if targets or path == "elbow" else fields


def _anchor(target: Record, tip: Vector, previous: Vector | None) -> list[float]:
    """The centre if the arrow points there, and otherwise the nearest point, so that it keeps its direction."""
    box = box_of(target)
    if previous is not None and _misses_by(box, previous, tip) < max(2, min(box.width, box.height) / 20):
        return CENTRE
    x, y = rotated(tip, box.centre, -target["rotation"])
    shares = ((x - box.x) / (box.width or 1), (y - box.y) / (box.height or 1))
    return [round(min(1, max(0, share)), 4) for share in shares]


def _misses_by(box: Box, start: Vector, tip: Vector) -> float:
    way, to_centre = complex(*tip) - complex(*start), complex(*box.centre) - complex(*start)
    return abs((to_centre / way).imag * way) if way else 0
