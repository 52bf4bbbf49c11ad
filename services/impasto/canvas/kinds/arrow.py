"""A labelled connector whose ends can be bound to other elements.

People and agents author `from`, `to` and `waypoints`. The route (`points` and the box around it) is always
derived from those, so that following a move never collides with an edit and never has to be undone.
"""

import math
from collections.abc import Collection
from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta, field

from impasto.canvas.drawing import Label, Mark, Path, TextBlock, Typesetter, font_of, polyline, stroked, trace
from impasto.canvas.geometry import (
    Vector,
    absolute_points,
    along,
    box_of,
    centred,
    local_points,
    on_page,
    path_fields,
    rotated,
)
from impasto.canvas.kinds.base import Kind, Labelled, Surroundings
from impasto.canvas.limits import MAX_POINTS
from impasto.canvas.metrics import ARROW
from impasto.canvas.values import Fraction, Id, Length, Points, Record, rounded

Head = Literal["none", "arrow", "triangle", "dot", "bar", "cross"]
Anchor = Annotated[tuple[Fraction, Fraction], Meta(description="The point of the bound element that the end aims at.")]

_DIAGONALS = (math.pi / 4, -math.pi / 4)
_AXES = (("x", "width"), ("y", "height"))
_ROUTE = frozenset({"x", "y", "width", "height", "rotation", "points"})


class ArrowFields(Labelled):
    internal = ("fill",)

    height: Length = 0
    font_size: Annotated[float, Meta(ge=1, le=2000)] = 14
    source: Id | None = field(default=None, name="from")
    to: Id | None = None
    from_anchor: Anchor = (0.5, 0.5)
    to_anchor: Anchor = (0.5, 0.5)
    waypoints: Annotated[Points, Meta(description="Absolute points to pass through, unbound ends included.")] = []
    points: Points = []
    path: Literal["straight", "curved", "elbow"] = "straight"
    avoid: Annotated[bool, Meta(description="Once bound, it goes round other elements.")] = True
    label_at: Annotated[Fraction, Meta(description="Derived: how far along the route the label is.")] | None = None
    start_head: Head = "none"
    end_head: Head = "arrow"


class Arrow(Kind):
    name = "arrow"
    fields = ArrowFields
    inputs = _ROUTE | {"from", "to", "fromAnchor", "toAnchor", "waypoints", "path"}
    computed = _ROUTE | {"labelAt"}
    bindings = ("from", "to")

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        if "waypoints" in written:
            return {}
        has_detours = element["from"] or element["to"] or element["path"] == "elbow"
        if before and has_detours and "points" not in written and not _ROUTE.isdisjoint(written):
            # Its detours are not bends, so only the waypoints go along with its box.
            return {"waypoints": [_carried(point, before, element) for point in before["waypoints"]]}
        if before is None or not _ROUTE.isdisjoint(written):
            centre = box_of(element).centre
            route = [rotated(point, centre, element["rotation"]) for point in absolute_points(element)]
        elif "from" in written or "to" in written:
            last = absolute_points(before)
            bends = before["waypoints"][not before["from"] : None if before["to"] else -1]
            route = [last[0], *bends, last[-1]]
        else:
            return {}
        unbound = route[bool(element["from"]) : -1 if element["to"] else None]
        return {"waypoints": [[rounded(x), rounded(y)] for x, y in unbound]}

    def derive(self, element: Record, written: Collection[str], around: Surroundings) -> Record:
        """Only for a free arrow. A bound one is routed once the whole edit is known."""
        if element["from"] or element["to"]:
            return {}
        route, last = element["waypoints"], absolute_points(element)
        route = route if len(route) > 1 else [last[0], last[-1]]
        return {**path_fields(_squared(route) if element["path"] == "elbow" else route), "rotation": 0, "labelAt": None}

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        points = local_points(element)
        marks: list[Mark] = [stroked(element, trace(element, points))]
        if len(points) > 1:
            marks += _head(element, element["startHead"], points[1], points[0])
            marks += _head(element, element["endHead"], points[-2], points[-1])
        if element["text"]:
            block = _label(element, typeset)
            box = centred(along(points, element["labelAt"]), block.width, block.height)
            marks.append(Label(block, font_of(element), element["color"], box, "center", on_background=True))
        return marks


def _squared(stops: list[Vector]) -> list[Vector]:
    route = stops[:1]
    for (x0, y0), (x1, y1) in pairwise(stops):
        if x0 != x1 and y0 != y1 and len(stops) < MAX_POINTS // 3:
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
            route += [(x, y0), (x, y1)] if abs(x1 - x0) >= abs(y1 - y0) else [(x0, y), (x1, y)]
        route.append((x1, y1))
    return route


def _carried(point: Vector, before: Record, after: Record) -> Vector:
    unit = [(point[i] - before[at]) / before[size] if before[size] else 0 for i, (at, size) in enumerate(_AXES)]
    return [rounded(value) for value in on_page(after, unit)]


def _label(arrow: Record, typeset: Typesetter) -> TextBlock:
    font = font_of(arrow)
    return typeset(arrow["text"], font, ARROW["labelWidth"] * font.size / 14)


def label_size(arrow: Record, typeset: Typesetter) -> tuple[float, float]:
    """With the background around it."""
    if not arrow["text"]:
        return 0, 0
    block = _label(arrow, typeset)
    return block.width + 2 * ARROW["labelPadding"], block.height + 2 * ARROW["labelPadding"]


def _head(arrow: Record, head: str, previous: Vector, tip: Vector) -> list[Mark]:
    if head == "none":
        return []
    angle = math.atan2(tip[1] - previous[1], tip[0] - previous[0])
    length = ARROW["headLength"] + ARROW["headPerWidth"] * arrow["strokeWidth"]

    def back(turn: float, distance: float) -> Vector:
        return tip[0] - math.cos(angle + turn) * distance, tip[1] - math.sin(angle + turn) * distance

    if head == "dot":
        r = length / 3
        data = f"{polyline([(tip[0] - r, tip[1])])}a{r} {r} 0 0 1 {2 * r} 0a{r} {r} 0 0 1 {-2 * r} 0Z"
    elif head == "bar":
        data = polyline([back(math.pi / 2, length / 2), back(-math.pi / 2, length / 2)])
    elif head == "cross":
        x, y = back(0, length / 2)
        arms = [(math.cos(angle + turn) * length / 2, math.sin(angle + turn) * length / 2) for turn in _DIAGONALS]
        data = "".join(polyline([(x - dx, y - dy), (x + dx, y + dy)]) for dx, dy in arms)
    else:
        wings = [back(ARROW["headSpread"], length), tip, back(-ARROW["headSpread"], length)]
        data = polyline(wings) + ("Z" if head == "triangle" else "")
    fill = arrow["stroke"] if data.endswith("Z") else "none"
    return [Path(data, fill, arrow["stroke"], arrow["strokeWidth"])]
