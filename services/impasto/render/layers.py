"""A frame as what is painted, back to front. Pixels and SVG are both made from this."""

import io
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image

from impasto.canvas.drawing import Embedded, Font, Label, Mark, Path, Picture, rounded_rectangle
from impasto.canvas.geometry import Box
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.kinds.design.parts import contour
from impasto.canvas.metrics import ARROW
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record
from impasto.render.framing import Frame
from impasto.render.lettering import underlines
from impasto.render.svg_root import svg_size
from impasto.render.typesetting import typeset

SVG_TYPE = "image/svg+xml"
MISSING_IMAGE = "#e5e7eb"

_BOARD_EDGE, _BOARD_NAME = "#c9ced8", "#6b7280"
_BOARD_FONT = Font("sans", 13, False)
_MOST_DASHES = 100_000

File = tuple[bytes, str]
"""An image's content and media type."""


class Inset(NamedTuple):
    """A whole file is stretched over `whole`, and what falls in `box` shows."""

    file: File
    box: Box
    whole: Box
    is_ours: bool = False
    """Whether it is an SVG that the server made, and so can be trusted."""
    corners: tuple[float, float, float, float] = (0, 0, 0, 0)


class Layer(NamedTuple):
    record: Record
    """Gives the place, the turn and the opacity."""
    marks: list[Path | Label | Inset]


def layers(frame: Frame, images: Mapping[str, File]) -> Iterator[Layer]:
    yield from map(board_layer, frame.boards)
    for element in frame.elements:
        yield layer_of(element, frame.background, images)


def board_layer(board: Record) -> Layer:
    edge = Path(rounded_rectangle(board["width"], board["height"], 0), board["fill"], _BOARD_EDGE, 1)
    name = typeset(board["name"], _BOARD_FONT, None)
    if name.width > (room := max(board["width"], 100)):
        name = typeset(typeset(board["name"], _BOARD_FONT, room - 12).lines[0] + "…", _BOARD_FONT, None)
    return Layer(board, [edge, Label(name, _BOARD_FONT, _BOARD_NAME, Box(0, -22, board["width"], 0), "left")])


def layer_of(element: Record, background: str, images: Mapping[str, File]) -> Layer:
    marks: list[Path | Label | Inset] = []
    for mark in KINDS[element["kind"]].draw(filled(element), typeset):
        if not isinstance(mark, Label):
            marks.append(paintable(mark, element, images))
            continue
        if mark.on_background:
            marks.append(rectangle(mark.box.grown(ARROW["labelPadding"]), background))
        marks += mark, *underlines(mark)
    return Layer(element, marks)


def paintable(mark: Mark, element: Record, images: Mapping[str, File]) -> Path | Label | Inset:
    if isinstance(mark, Path):
        endless = mark.dashes and element["width"] + element["height"] > _MOST_DASHES * sum(mark.dashes)
        return mark._replace(dashes=()) if endless else mark
    if isinstance(mark, Picture):
        return _cropped(images.get(mark.src), mark)
    if isinstance(mark, Embedded):
        try:
            svg = resolve_name(mark.function)(*mark.arguments)
            return Inset((svg.encode(), SVG_TYPE), mark.box, mark.box, is_ours=True)
        except Refusal:
            return rectangle(mark.box, MISSING_IMAGE)
    return mark


def _cropped(file: File | None, picture: Picture) -> Path | Inset:
    (x, y, width, height), box = picture.crop, picture.box
    if file is None or min(width, height, box.width, box.height) < 1e-6:
        return Path(contour(box, picture.corners), MISSING_IMAGE)
    wide, high = box.width, box.height
    if picture.fit != "fill":
        natural = [side * share for side, share in zip(_natural_size(file), (width, height), strict=True)]
        scale = (max if picture.fit == "cover" else min)(wide / natural[0], high / natural[1])
        wide, high = natural[0] * scale, natural[1] * scale
    wide, high = wide * picture.zoom, high * picture.zoom
    left, top = box.x + (box.width - wide) * picture.focus[0], box.y + (box.height - high) * picture.focus[1]
    whole = Box(left - x * wide / width, top - y * high / height, wide / width, high / height)
    shown = Box(max(left, box.x), max(top, box.y), min(wide, box.width), min(high, box.height))
    return Inset(file, shown, whole, corners=picture.corners)


def _natural_size(file: File) -> tuple[float, float]:
    if file[1] == SVG_TYPE:
        return svg_size(ElementTree.fromstring(file[0].strip()))
    image = Image.open(io.BytesIO(file[0]))
    return image.size[::-1] if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8) else image.size


def rectangle(box: Box, fill: str) -> Path:
    return Path(f"M{box.x:.2f} {box.y:.2f}H{box.right:.2f}V{box.bottom:.2f}H{box.x:.2f}Z", fill)
