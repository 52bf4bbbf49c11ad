"""An element as its animations have it at one time, and the arrows that follow it there."""

import math

from impasto.canvas.animation.timeline import Channel
from impasto.canvas.drawing import Typesetter
from impasto.canvas.geometry import (
    Vector,
    absolute_points,
    box_of,
    centred,
    first_crossing,
    on_page,
    path_fields,
    rotated,
)
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.metrics import ANIMATED
from impasto.canvas.values import Record

_FAINTEST = 0.001


class _Around:
    def __init__(self, typeset: Typesetter) -> None:
        self.typeset = typeset


def posed(element: Record, channels: dict[str, Channel], time: float, typeset: Typesetter) -> Record:
    fields = {ANIMATED[name]: channel.at(time) for name, channel in channels.items()}
    pose = element | fields | {name: element[name] + fields[name] for name in "xy" if name in fields}
    if element["kind"] == "text" and ("fontSize" in fields or "width" in fields):
        pose |= {"autoSize": False} if "width" in fields else {}
        pose |= KINDS["text"].derive(filled(pose), fields, _Around(typeset))
    return pose


def is_seen(pose: Record) -> bool:
    return bool(min(pose.get("opacity", 1), pose.get("scale", 1)) >= _FAINTEST)


def following(arrow: Record, ends: list[tuple[Record, Record] | None]) -> Record:
    """`ends` has, for the start and the end, the bound element at rest and in its pose, if it is animated.

    The stored route is bent rather than found again, so that it cannot jump from one frame to the next.
    """
    route = [list(point) for point in absolute_points(arrow)]
    first, last = (_shift(route[index], *end) if end else (0, 0) for index, end in zip((0, -1), ends, strict=True))
    if max(map(abs, (*first, *last))) < _FAINTEST:
        return arrow
    if arrow.get("path") != "elbow":
        for index, point in enumerate(route):
            share = index / (len(route) - 1)
            point[:] = [point[axis] + first[axis] + (last[axis] - first[axis]) * share for axis in (0, 1)]
        for bound, (tip, before) in zip(ends, ((0, 1), (-1, -2)), strict=True):
            route[tip] = list(_landing(route[before], route[tip], bound[1])) if bound else route[tip]
        return arrow | path_fields(route)
    if len(route) == 2:
        route[1:1] = [[(a + b) / 2 for a, b in zip(*route, strict=True)] for _ in range(2)]
    legs = [(route[0], route[1], first), (route[-1], route[-2], last)]
    across = [int(abs(end[0] - corner[0]) >= abs(end[1] - corner[1])) for end, corner, _ in legs]
    for (end, corner, shift), axis in zip(legs, across, strict=True):
        end[:] = end[0] + shift[0], end[1] + shift[1]
        corner[axis] += shift[axis]
    return arrow | path_fields(route)


def _shift(point: Vector, resting: Record, pose: Record) -> tuple[float, float]:
    """How far a pose carries a point of its element."""
    box = box_of(resting)
    x, y = rotated(point, box.centre, -resting["rotation"])
    x, y = on_page(at_full_size(pose), ((x - box.x) / (box.width or 1), (y - box.y) / (box.height or 1)))
    return x - point[0], y - point[1]


def _landing(start: Vector, tip: Vector, pose: Record) -> Vector:
    """An end that has been carried to the far side of its element stops at the near one."""
    full = at_full_size(pose)
    crossing = first_crossing(start, tip, [on_page(full, unit) for unit in KINDS[pose["kind"]].outline(filled(pose))])
    return crossing if crossing and math.dist(start, crossing) < math.dist(start, tip) else tip


def at_full_size(pose: Record) -> Record:
    """With its scale in its box, for geometry."""
    scale = pose.get("scale", 1)
    return pose | centred(box_of(pose).centre, pose["width"] * scale, pose["height"] * scale)._asdict()
