"""Outlines and fills as Excalidraw draws them. The client's kinds/sketch.ts does the same with Rough.js."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from impasto.canvas.drawing import Path, polyline
from impasto.canvas.geometry import Box, Vector, entry
from impasto.canvas.sketch.metrics import SKETCH
from impasto.canvas.sketch.pen import Curve, Pen, Segment, flattened, path_data, smooth
from impasto.canvas.values import Record, is_clear

Roughness = Annotated[float, Meta(ge=0, le=5, description="Over 0 it is drawn by hand: 1 is neat, 2 is loose.")]
Seed = Annotated[int, Meta(ge=0, lt=2**31, description="Picks the wobble. With one, it is drawn as Excalidraw would.")]
FillStyle = Literal["solid", "hachure", "cross-hatch", "zigzag"]

_HATCH_WIDTH = 0.4
"""Of the outline's. A browser is given half, and makes less of thin lines that overlap than our rasteriser does."""

Corners = tuple[complex, ...]


class Hand(NamedTuple):
    """All of an element that decides how its strokes come out."""

    seed: int
    roughness: float
    hits_corners: bool
    stroke: str
    width: float
    style: str
    fill: str
    fill_style: str

    def pen(self) -> Pen:
        return Pen(self.seed, self.roughness, twice=self.style == "solid", hits_corners=self.hits_corners)

    def stroked(self, data: str) -> Path:
        if self.style == "solid" or not self.width:
            return Path(data, "none", self.stroke, self.width)
        dashes = (8, 8 + self.width) if self.style == "dashed" else (1.5, 6 + self.width)
        return Path(data, "none", self.stroke, self.width + 0.5, dashes)


def is_sketched(element: Record) -> bool:
    is_asked = element.get("seed") or element.get("roughness") or element.get("fillStyle", "solid") != "solid"
    return bool(is_asked) and bool(element["width"] + element["height"] <= SKETCH["largest"])


def hand_of(element: Record, *, is_round: bool = False) -> Hand:
    """Small things are drawn more carefully."""
    shorter, longer = sorted((element["width"], element["height"]))
    asked = element["roughness"]
    is_large = (longer >= 50 and (shorter >= 20 or "points" in element)) or (is_round and shorter >= 15)
    roughness = asked if is_large else min(2.5, asked / (3 if longer < 10 else 2))
    stroke = element["stroke"], element["strokeWidth"], element.get("strokeStyle", "solid")
    return Hand(element["seed"] or 1, roughness, asked < 2, *stroke, element["fill"], element.get("fillStyle", "solid"))


def hatch_gap(stroke_width: float) -> int:
    return max(2, math.ceil(4 * (stroke_width or 1)))


def corners(points: Sequence[Vector]) -> Corners:
    return tuple(complex(x, y) for x, y in points)


def pairs(points: Sequence[complex]) -> list[Vector]:
    return [(point.real, point.imag) for point in points]


def shape_marks(shape: Record, outline: Sequence[Vector]) -> list[Path]:
    """`outline` is on the unit square."""
    width, height, name = shape["width"], shape["height"], shape["shape"]
    is_round = name in ("rectangle", "diamond") and shape["radius"] > 0
    hand = hand_of(shape, is_round=is_round)
    if name == "ellipse":
        return list(_ellipse(hand, complex(width, height) / 2))
    points = corners([(x * width, y * height) for x, y in outline])
    if not is_round:
        return list(polygon(hand, points))
    segments = (_round_rectangle if name == "rectangle" else _round_diamond)(points, shape["radius"])
    return list(_contour(hand._replace(hits_corners=True), tuple(segments)))


def _round_rectangle(points: Corners, radius: float) -> Iterator[Segment]:
    radius = min(radius, points[2].real / 4, points[2].imag / 4)
    for side, (start, corner) in enumerate(pairwise([*points, points[0]])):
        step = radius * 1j**side
        yield start + step, corner - step
        yield _bend(corner - step, corner, corner + step * 1j)


def _round_diamond(points: Corners, radius: float) -> Iterator[Segment]:
    across, down = min(radius, points[1].real / 8), min(radius, points[2].imag / 8)
    steps = [complex(across, down), complex(-across, down), complex(-across, -down), complex(across, -down)]
    for side, (start, corner) in enumerate(pairwise([*points, points[0]])):
        yield start + steps[side], corner - steps[side]
        yield corner - steps[side], corner, corner, corner + steps[(side + 1) % 4]


def _bend(start: complex, corner: complex, end: complex) -> Curve:
    return start, start + (corner - start) * 2 / 3, end + (corner - end) * 2 / 3, end


def _round_elbows(points: Corners) -> Iterator[Segment]:
    reached = points[0]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        if radius := min(SKETCH["elbowRadius"], abs(corner - before) / 2, abs(after - corner) / 2):
            start, end = (corner + (other - corner) * radius / abs(other - corner) for other in (before, after))
            yield reached, start
            yield _bend(start, corner, end)
            reached = end
    yield reached, points[-1]


def course(hand: Hand, path: str, points: Corners, gap: Box | None = None) -> str:
    """Path data for a line with no fill, which keeps out of `gap`."""
    if path == "elbow":
        strokes = hand._replace(hits_corners=True).pen().path(_round_elbows(points))
    else:
        strokes = hand.pen().curve(points) if path == "curved" else hand.pen().path(pairwise(points))
    return path_data(strokes, lifts=path != "curved" or None) if gap is None else _around(strokes, gap)


def line_marks(hand: Hand, path: str, points: Corners) -> list[Path]:
    if is_clear(hand.fill) or len(points) < 3:
        return [hand.stroked(course(hand, path, points))]
    if path != "curved":
        return list(polygon(hand, points))
    strokes = path_data((pen := hand.pen()).curve(points))
    return list(_painted(hand, pen, strokes, flattened(smooth(points)), lambda: _blot(_looser(pen).curve(points))))


# A picture is often drawn again after a small change, and hatching is most of its cost.
@lru_cache(maxsize=1024)
def polygon(hand: Hand, points: Corners) -> tuple[Path, ...]:
    strokes = path_data((pen := hand.pen()).path(pairwise([*points, points[0]])), lifts=True)
    return _painted(hand, pen, strokes, points, lambda: polyline(pairs([point + pen.slip(2) for point in points])))


@lru_cache(maxsize=1024)
def _contour(hand: Hand, segments: tuple[Segment, ...]) -> tuple[Path, ...]:
    strokes = path_data((pen := hand.pen()).path(segments), lifts=True)
    return _painted(hand, pen, strokes, flattened(segments), lambda: _blot(_looser(pen).path(segments)))


@lru_cache(maxsize=1024)
def _ellipse(hand: Hand, radii: complex) -> tuple[Path, ...]:
    (pen := hand.pen()).slip(0)
    strokes, passed = pen.ellipse(radii)
    return _painted(hand, pen, path_data(strokes), passed, lambda: path_data(pen.ellipse(radii)[0]))


def _looser(pen: Pen) -> Pen:
    pen.twice, pen.roughness = False, pen.roughness and pen.roughness + 0.8
    return pen


def _blot(curves: list[Curve]) -> str:
    return path_data(curves, lifts=False)


def _painted(hand: Hand, pen: Pen, edges: str, outline: Sequence[complex], area: Callable[[], str]) -> tuple[Path, ...]:
    edge = hand.stroked(edges)
    if is_clear(hand.fill):
        return (edge,)
    if hand.fill_style == "solid":
        return Path(area(), hand.fill), edge
    width, length = hand.width or 1, sum(abs(b - a) for a, b in pairwise(outline))
    gap = max(hatch_gap(width), math.ceil(length / SKETCH["mostHatches"]))
    return Path(path_data(pen.hatch(outline, hand.fill_style, gap)), "none", hand.fill, width * _HATCH_WIDTH), edge


def _around(curves: Sequence[Curve], hole: Box) -> str:
    """Path data for what lies outside a box."""
    runs: list[list[Vector]] = []
    for curve in curves:
        for a, b in pairwise(flattened([curve], 16)):
            start, end = pairs((a, b))
            enters = entry(start, end, hole)
            pieces = [(0, 1)] if enters is None else [(0, enters), (1 - (entry(end, start, hole) or 0), 1)]
            for first, last in pieces:
                if first < last:
                    start, end = pairs((a + (b - a) * first, a + (b - a) * last))
                    if not runs or math.dist(runs[-1][-1], start) > 0.01:
                        runs.append([start])
                    runs[-1].append(end)
    return "".join(map(polyline, runs))
