"""A labelled connector whose ends can be bound to other elements.

People and agents author `from`, `to` and `waypoints`. The route (`points` and the box around it) is always
derived from those, so that following a move never collides with an edit and never has to be undone.
"""

from collections.abc import Collection
from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta, field

from impasto.canvas.drawing import Label, Mark, TextBlock, Typesetter, font_of, stroked, trace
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
from impasto.canvas.kinds.heads import Head, head_marks
from impasto.canvas.limits import MAX_POINTS
from impasto.canvas.metrics import ARROW
from impasto.canvas.sketch.marks import Roughness, Seed, corners, course, hand_of, is_sketched, pairs
from impasto.canvas.sketch.metrics import SKETCH
from impasto.canvas.sketch.pen import at, smooth
from impasto.canvas.values import Fraction, Id, Length, Points, Record, rounded

Anchor = Annotated[tuple[Fraction, Fraction], Meta(description="The point of the bound element that the end aims at.")]

_AXES = (("x", "width"), ("y", "height"))
_ROUTE = frozenset({"x", "y", "width", "height", "rotation", "points"})


class ArrowFields(Labelled):
    internal = ("fill", "seed", "labelWidth")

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
    label_width: Annotated[Length, Meta(description="Where the label wraps.")] | None = None
    roughness: Roughness = 0
    seed: Seed = 0
    drawn: Annotated[Points, Meta(description="An imported route, which holds until one end moves.")] = []


class Arrow(Kind):
    name = "arrow"
    fields = ArrowFields
    inputs = _ROUTE | {"from", "to", "fromAnchor", "toAnchor", "waypoints", "path", "drawn"}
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
        if element["path"] == "elbow":
            route = _squared(route, 1 if element["drawn"] else 0)
        return {**path_fields(route), "rotation": 0, "labelAt": None}

    def public_form(self, element: Record) -> Record:
        return {name: value for name, value in element.items() if name != "drawn"} if "drawn" in element else element

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        points, path = corners(local_points(element)), element["path"]
        hand = hand_of(element | {"fill": "none"}, is_round=path == "curved") if is_sketched(element) else None
        label = placed_label(element, typeset) if element["text"] else None
        gap = label.box.grown(SKETCH["labelGap"]) if label else None
        marks: list[Mark] = []
        if len(points) > 1:
            first, start = head_marks(element, element["startHead"], points, hand, gap)
            last, end = head_marks(element, element["endHead"], points[::-1], hand, gap)
            marks, points = [*first, *last], (start, *points[1:-1], end)
        if hand is None:
            shaft = stroked(element, trace(element, pairs(points)))
        else:
            shaft = hand.stroked(course(hand, path, points, gap))
        return [shaft, *marks, *filter(None, [label])]


def placed_label(arrow: Record, typeset: Typesetter) -> Label:
    """A hand-drawn arrow breaks off around its label, so that what lies behind them shows."""
    points, block = local_points(arrow), _label(arrow, typeset)
    centre = along(points, arrow["labelAt"])
    if arrow["path"] == "curved" and arrow["labelAt"] is None and len(points) % 2 == 0:
        [centre] = pairs([at(smooth(corners(points))[len(points) // 2 - 1], 0.5)])
    box = centred(centre, block.width, block.height)
    return Label(block, font_of(arrow), arrow["color"], box, "center", on_background=not is_sketched(arrow))


def _squared(stops: list[Vector], slack: float) -> list[Vector]:
    route = stops[:1]
    for (x0, y0), (x1, y1) in pairwise(stops):
        if min(abs(x1 - x0), abs(y1 - y0)) > slack and len(stops) < MAX_POINTS // 3:
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
            route += [(x, y0), (x, y1)] if abs(x1 - x0) >= abs(y1 - y0) else [(x0, y), (x1, y)]
        route.append((x1, y1))
    return route


def _carried(point: Vector, before: Record, after: Record) -> Vector:
    unit = [(point[i] - before[edge]) / before[size] if before[size] else 0 for i, (edge, size) in enumerate(_AXES)]
    return [rounded(value) for value in on_page(after, unit)]


def _label(arrow: Record, typeset: Typesetter) -> TextBlock:
    font = font_of(arrow)
    return typeset(arrow["text"], font, arrow.get("labelWidth") or ARROW["labelWidth"] * font.size / 14)


def label_size(arrow: Record, typeset: Typesetter) -> tuple[float, float]:
    """With the background around it."""
    if not arrow["text"]:
        return 0, 0
    block = _label(arrow, typeset)
    return block.width + 2 * ARROW["labelPadding"], block.height + 2 * ARROW["labelPadding"]
