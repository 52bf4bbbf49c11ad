"""The ends of an arrow."""

from typing import Literal

from impasto.canvas.drawing import Path, polyline
from impasto.canvas.geometry import Box
from impasto.canvas.metrics import ARROW
from impasto.canvas.sketch.marks import Corners, Hand, course, pairs
from impasto.canvas.sketch.metrics import HEADS, SKETCH_HEADS
from impasto.canvas.sketch.pen import at, smooth
from impasto.canvas.values import Record

Head = Literal[
    "none",
    "arrow",
    "triangle",
    "dot",
    "bar",
    "cross",
    "diamond",
    "hollowTriangle",
    "hollowDot",
    "hollowDiamond",
    "one",
    "many",
    "oneOrMany",
]


def head_marks(
    arrow: Record, name: str, points: Corners, hand: Hand | None, gap: Box | None
) -> tuple[list[Path], complex]:
    """The head at the first of the points, and where the shaft starts. Its strokes keep out of `gap`."""
    tip, way = points[0], points[1] - points[0]
    if name == "none":
        return [], tip
    head, length = HEADS[name], ARROW["headLength"] + ARROW["headPerWidth"] * arrow["strokeWidth"]
    if hand is not None:
        head = SKETCH_HEADS.get(name, head)
        length = min(head["size"], abs(way) / (4 if "diamond" in name.lower() else 2))
        if arrow["path"] == "curved":
            way = at(smooth(points[:3])[0], 0.3) - tip
    back = length * (way / abs(way) if way else -1)
    marks = []
    for line in head["lines"]:
        corners = tuple(tip + back * complex(*point) for point in line)
        if hand is None or corners[0] == corners[-1]:
            data = polyline(pairs(corners))
        else:
            data = course(hand._replace(roughness=min(1, hand.roughness)), "straight", corners, gap)
        marks.append(Path(data, arrow["stroke"] if head["solid"] else "none", arrow["stroke"], arrow["strokeWidth"]))
    return marks, tip + back * head["hollow"]
