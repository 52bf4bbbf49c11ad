"""What a kind draws, as plain marks in the element's own coordinates."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from impasto.canvas.geometry import Box, Vector
from impasto.canvas.metrics import DASHES, LINE_HEIGHT
from impasto.canvas.values import Record

ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}
"""The share of a line's spare room that lies to its left."""
GENERIC_FAMILIES = {"sans-serif": "sans", "system-ui": "sans", "monospace": "mono"}
"""Our names for those of CSS."""


class Font(NamedTuple):
    family: str
    size: float
    bold: bool
    weight: int = 400
    italic: bool = False
    line_height: float = LINE_HEIGHT
    letter_spacing: float = 0
    underline: bool = False
    justify: bool = False

    @property
    def shown_weight(self) -> int:
        return max(self.weight, 700) if self.bold else self.weight


class TextBlock(NamedTuple):
    lines: tuple[str, ...]
    width: float
    height: float
    continued: frozenset[int] = frozenset()
    """The numbers of the lines that carry on a paragraph."""


class Typesetter(Protocol):
    def __call__(self, text: str, font: Font, max_width: float | None, /) -> TextBlock:
        """Break text into lines no wider than `max_width`, and measure them."""


class Path(NamedTuple):
    data: str
    """SVG path data."""
    fill: str = "none"
    stroke: str = "none"
    width: float = 0
    dashes: Sequence[float] = ()


class Label(NamedTuple):
    block: TextBlock
    font: Font
    color: str
    box: Box
    """The lines start at its top and are aligned within its width."""
    align: str
    on_background: bool = False
    """Whether the page's colour is painted behind it first."""


class Picture(NamedTuple):
    src: str
    box: Box
    crop: Sequence[float] = (0, 0, 1, 1)
    """The part of the file that is shown, as fractions."""
    fit: str = "fill"
    focus: tuple[float, float] = (0.5, 0.5)
    """With `fit`, as CSS's object-position and object-fit."""
    zoom: float = 1
    corners: tuple[float, float, float, float] = (0, 0, 0, 0)
    """The radii of the box, clockwise from its top left."""


class Embedded(NamedTuple):
    """An SVG that the server makes, stretched over a box."""

    function: str
    """`module:name`, called in the worker. It gives an inert SVG with a viewBox and no <style>, or refuses."""
    arguments: tuple[str | float | bool, ...]
    box: Box


Mark = Path | Label | Picture | Embedded


def font_of(element: Record) -> Font:
    return Font(
        element["fontFamily"],
        element["fontSize"],
        element["bold"],
        element.get("fontWeight", 400),
        element.get("italic", False),
        element.get("lineHeight", LINE_HEIGHT),
        element.get("letterSpacing", 0),
        element.get("underline", False),
        element.get("justify", False),
    )


def stroked(element: Record, data: str, fill: str = "none") -> Path:
    width = element["strokeWidth"]
    return Path(data, fill, element["stroke"], width, [dash * width for dash in DASHES[element["strokeStyle"]]])


def polyline(points: Sequence[Vector]) -> str:
    return "M" + "L".join([f"{x:.2f} {y:.2f}" for x, y in points])


def spline(points: Sequence[Vector]) -> str:
    """A Catmull-Rom curve through the points."""
    padded = [points[0], *points, points[-1]]
    data = polyline(points[:1])
    for a, b, c, d in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        data += (
            f"C{b[0] + (c[0] - a[0]) / 6:.2f} {b[1] + (c[1] - a[1]) / 6:.2f} "
            f"{c[0] - (d[0] - b[0]) / 6:.2f} {c[1] - (d[1] - b[1]) / 6:.2f} {c[0]:.2f} {c[1]:.2f}"
        )
    return data


def trace(element: Record, points: Sequence[Vector]) -> str:
    return spline(points) if element["path"] == "curved" else polyline(points)


def rounded_rectangle(width: float, height: float, radius: float) -> str:
    r = min(radius, width / 2, height / 2)
    near, far, low = str(r), str(width - r), str(height - r)  # Writing numbers is most of the work.
    arc = f"A{near} {near} 0 0 1"
    return f"M{near} 0H{far}{arc} {width} {near}V{low}{arc} {far} {height}H{near}{arc} 0 {low}V{near}{arc} {near} 0Z"
