"""A labelled connector whose ends can be bound to other elements.

People and agents author `from`, `to` and `waypoints`. The route (`points` and the box around it) is always
derived from those, so that following a move never collides with an edit and never has to be undone.
"""

import math
from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta, field

from impasto.canvas.drawing import Label, Mark, Path, Typesetter, font_of, polyline, stroked, trace
from impasto.canvas.geometry import (
    Box,
    Vector,
    absolute_points,
    bounds,
    box_of,
    first_crossing,
    local_points,
    midpoint,
    on_page,
    path_fields,
    rotated,
)
from impasto.canvas.kinds.base import Kind, Labelled, Surroundings
from impasto.canvas.metrics import ARROW
from impasto.canvas.values import Fraction, Id, Length, Points, Record, rounded

Head = Literal["none", "arrow", "triangle", "dot", "bar", "cross"]
Anchor = Annotated[tuple[Fraction, Fraction], Meta(description="The point of the bound element that the end aims at.")]

_DIAGONALS = (math.pi / 4, -math.pi / 4)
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
    inputs = _ROUTE | {"from", "to", "fromAnchor", "toAnchor", "waypoints"}
    computed = _ROUTE | {"labelAt"}
    bindings = ("from", "to")

    def interpret(self, before: Record | None, element: Record, written: Collection[str]) -> Record:
        if "waypoints" in written:
            return {}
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
        source, target = (_live(around, element[end]) for end in self.bindings)
        last = absolute_points(element)
        route: list[Vector] = list(element["waypoints"])
        if source is not None and element["from"] == element["to"] and not route:
            return {**path_fields(_loop(source, around)), "rotation": 0}
        # An end whose element was removed stays where it last was (rule P4).
        if element["from"]:
            route.insert(0, on_page(source, element["fromAnchor"]) if source else last[0])
        if element["to"]:
            route.append(on_page(target, element["toAnchor"]) if target else last[-1])
        if len(route) < 2:
            route = [last[0], last[-1]]
        start = _landing(route[1], route[0], source, around) if source else route[0]
        end = _landing(route[-2], route[-1], target, around) if target else route[-1]
        return {**path_fields([start, *route[1:-1], end]), "rotation": 0}

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        points = local_points(element)
        marks: list[Mark] = [stroked(element, trace(element, points))]
        if len(points) > 1:
            marks += _head(element, element["startHead"], points[1], points[0])
            marks += _head(element, element["endHead"], points[-2], points[-1])
        if element["text"]:
            font = font_of(element)
            block = typeset(element["text"], font, ARROW["labelWidth"] * font.size / 14)
            x, y = midpoint(points)
            box = Box(x - block.width / 2, y - block.height / 2, block.width, block.height)
            marks.append(Label(block, font, element["color"], box, "center", on_background=True))
        return marks


def _live(around: Surroundings, element_id: str | None) -> Record | None:
    element = around.element(element_id) if element_id else None
    return None if element is None or element.get("removed") else element


def _landing(start: Vector, aim: Vector, element: Record, around: Surroundings) -> Vector:
    """Where a segment from `start`, aimed at a point of the element, meets its outline."""
    outline = around.outline(element)
    centre = box_of(element).centre
    return (
        first_crossing(start, aim, outline)
        or first_crossing(start, centre, outline)
        or first_crossing(centre, (centre[0] + 1, centre[1]), outline)
        or centre
    )


def _loop(element: Record, around: Surroundings) -> list[Vector]:
    """Out of the top and back in at the right."""
    box = bounds(element)
    x, y = box.centre
    above, beside = box.y - ARROW["loop"], box.right + ARROW["loop"]
    out, back = (x + box.width / 4, above), (beside, y)
    start, end = _landing(out, (out[0], y), element, around), _landing(back, (x, y), element, around)
    return [start, out, (beside, above), back, end]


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
