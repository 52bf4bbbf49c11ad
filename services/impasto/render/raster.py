"""A frame as pixels. Glyphs and paths are prepared once and then repeated, which an SVG renderer does not do."""

import io
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import novasvg  # type: ignore[import-untyped]
from PIL import Image, ImageDraw, ImageOps

from impasto.canvas.drawing import Label, Path
from impasto.canvas.geometry import Box, box_around
from impasto.canvas.values import Record
from impasto.render import glyphs, lettering, svg
from impasto.render.fonts import Face
from impasto.render.framing import Frame, Size
from impasto.render.layers import MISSING_IMAGE, SVG_TYPE, File, Inset, Layer, layers, rgba

_PHASES = 4
"""Glyphs are placed to a quarter of a pixel."""
_SMALLEST_TEXT, _LARGEST_STAMP = 2, 256
"""In pixels to the em."""
_LARGEST_SVG = 4096


class _Place(NamedTuple):
    """From an element's coordinates to pixels: a turn and a scale in one, then a shift."""

    cos: float
    sin: float
    x: float
    y: float

    @property
    def scale(self) -> float:
        return math.hypot(self.cos, self.sin)

    def of(self, x: float, y: float) -> tuple[float, float]:
        return self.x + x * self.cos - y * self.sin, self.y + x * self.sin + y * self.cos

    def around(self, box: Box) -> Box:
        return box_around(self.of(x, y) for x in (box.x, box.right) for y in (box.y, box.bottom))


def draw_pixels(frame: Frame, images: Mapping[str, File], size: Size) -> "Surface":
    surface = Surface(size, "none" if frame.transparent else frame.background)
    region = frame.region
    scale = max(size) / max(region.width, region.height)
    for layer in layers(frame, images):
        surface.paint(layer, _place(layer.record, region, scale))
    return surface


def _place(record: Record, region: Box, scale: float) -> _Place:
    left, top = (record["x"] - region.x) * scale, (record["y"] - region.y) * scale
    if not record.get("rotation"):
        return _Place(scale, 0, left, top)
    angle, x, y = math.radians(record["rotation"]), record["width"] / 2, record["height"] / 2
    turned = _Place(math.cos(angle) * scale, math.sin(angle) * scale, left + x * scale, top + y * scale)
    return _Place(turned.cos, turned.sin, *turned.of(-x, -y))


class Surface:
    """novasvg paints paths, and Pillow glyphs and images, into the same memory."""

    def __init__(self, size: Size, background: str) -> None:
        self.size = size
        self._bitmap = novasvg.Bitmap(*size)
        self._bitmap.clear(novasvg.Color(*rgba(background)))
        self.memory = memoryview(self._bitmap).cast("B")
        """Blue, green, red and alpha, premultiplied."""
        # Pillow blends all four bytes of RGBX alike, which is right for premultiplied colour.
        self.image = Image.frombuffer("RGBX", size, self.memory, "raw", "RGBX", 0, 1)  # type: ignore[arg-type]
        self.image.readonly = False
        self._pen = ImageDraw.Draw(self.image).draw
        self._stamps: dict[tuple[Face, float, float, int], _Stamps] = {}
        self._decoded: dict[tuple[File, Size], Image.Image | None] = {}

    def paint(self, layer: Layer, place: _Place) -> None:
        opacity = layer.record.get("opacity", 1)
        if opacity != 1:
            if (window := self._window(place.around(_extent(layer)).grown(2))) is None:
                return
            under = self.image.crop(window)
        for mark in layer.marks:
            if isinstance(mark, Path):
                self._path(mark, place)
            elif isinstance(mark, Label):
                self._label(mark, place)
            else:
                self._inset(mark, place)
        if opacity != 1:
            self.image.paste(Image.blend(under, self.image.crop(window), opacity), window)

    def _window(self, box: Box) -> tuple[int, int, int, int] | None:
        """The pixels of a box that are on the surface."""
        left, top = max(0, round(box.x)), max(0, round(box.y))
        right, bottom = min(self.size[0], round(box.right)), min(self.size[1], round(box.bottom))
        return (left, top, right, bottom) if left < right and top < bottom else None

    def _path(self, mark: Path, place: _Place) -> None:
        cos, sin, x, y = place
        _parsed(*mark[:4], tuple(mark.dashes)).render(self._bitmap, novasvg.Matrix(cos, sin, -sin, cos, x, y))

    def _label(self, label: Label, place: _Place) -> None:
        size, (red, green, blue, alpha) = label.font.size, rgba(label.color)
        pixels = size * place.scale
        if pixels < _SMALLEST_TEXT:
            self._smudge(label, place)
            return
        ink, blit = self._pen.draw_ink((blue, green, red, 255)), self._pen.draw_bitmap
        for line in lettering.lines(label):
            for run in line.runs:
                x, y = place.of(line.x + run.left * size, line.baseline)
                cos, sin = place.cos * size / run.face.units, place.sin * size / run.face.units
                if not sin and pixels >= 8:
                    y = round(y)  # As in a browser, so that letters stand on a sharp edge.
                if pixels > _LARGEST_STAMP or glyphs.is_coloured(run.face):
                    for glyph, across, up in run.glyphs:
                        origin = _Place(cos, sin, x + across * cos + up * sin, y + across * sin - up * cos)
                        self._single_glyph(run.face, glyph, label.color, origin)
                    continue
                key = run.face, cos, sin, alpha
                stamps = self._stamps.get(key) or self._stamps.setdefault(key, _Stamps(*key))
                x, y, cos, sin = x * _PHASES + 0.5, y * _PHASES + 0.5, cos * _PHASES, sin * _PHASES
                for glyph, across, up in run.glyphs:
                    left, top = int(x + across * cos + up * sin), int(y + across * sin - up * cos)
                    if stamp := stamps[glyph, left % _PHASES, top % _PHASES]:
                        blit((left // _PHASES + stamp[1], top // _PHASES + stamp[2]), stamp[0].im, ink)

    def _smudge(self, label: Label, place: _Place) -> None:
        """Text too small to read leaves as much ink as its letters would."""
        block, box, (red, green, blue, alpha) = label.block, label.box, rgba(label.color)
        x = box.x + (box.width - block.width) * lettering.ALIGNMENTS[label.align]
        self._shape_box(
            Box(x, box.y, block.width, block.height), f"#{red:02x}{green:02x}{blue:02x}{alpha // 5:02x}", place
        )

    def _shape_box(self, box: Box, fill: str, place: _Place) -> None:
        cos, sin, wide, high = place.cos, place.sin, box.width, box.height
        matrix = novasvg.Matrix(cos * wide, sin * wide, -sin * high, cos * high, *place.of(box.x, box.y))
        _parsed("M0 0H1V1H0Z", fill, "none", 0, ()).render(self._bitmap, matrix)

    def _single_glyph(self, face: Face, glyph: int, color: str, origin: _Place) -> None:
        if self._window(origin.around(Box(0, 0, 0, 0).grown(2 * face.units))) is None:
            return
        cos, sin, x, y = origin
        if not glyphs.is_coloured(face):
            matrix = novasvg.Matrix(cos, sin, sin, -cos, x, y)
            _parsed(glyphs.outline(face, glyph), color, "none", 0, ()).render(self._bitmap, matrix)
            return
        zoom = max(1, origin.scale * face.units / (4 * _LARGEST_STAMP))
        if stamp := _coloured_stamp(face, glyph, cos / zoom, sin / zoom):
            box = Box(stamp.left, stamp.top, *stamp.image.size)
            self._stretch(stamp.image, box, box, _Place(zoom, 0, round(x), round(y)))

    def _inset(self, inset: Inset, place: _Place) -> None:
        if self._window(place.around(inset.box)) is None:
            return
        x, y, width, height = (value * place.scale for value in inset.whole)
        x, y = x + place.x, y + place.y
        key = inset.file, (max(1, round(x + width) - round(x)), max(1, round(y + height) - round(y)))
        if key not in self._decoded:
            if sum(image.width * image.height for image in self._decoded.values() if image) > _LARGEST_SVG**2:
                self._decoded.clear()
            self._decoded[key] = _decode(*key)
        if image := self._decoded[key]:
            self._stretch(image, inset.whole, inset.box, place)
        else:
            self._shape_box(inset.box, MISSING_IMAGE, place)

    def _stretch(self, image: Image.Image, whole: Box, box: Box, place: _Place) -> None:
        """Lay an RGBA image over `whole`, and paint what falls in `box`."""
        left, top = max(box.x, whole.x), max(box.y, whole.y)
        box = Box(left, top, min(box.right, whole.right) - left, min(box.bottom, whole.bottom) - top)
        if min(box.width, box.height) <= 0 or (window := self._window(place.around(box))) is None:
            return
        size = window[2] - window[0], window[3] - window[1]
        across, down = image.width / whole.width, image.height / whole.height
        if place.sin == 0 and place.cos > 0:
            x, y, width, height = place.around(whole)
            x, y, width, height = round(x), round(y), round(x + width) - round(x), round(y + height) - round(y)
            columns = [min(1, max(0, (edge - x) / max(1, width))) * image.width for edge in window[::2]]
            rows = [min(1, max(0, (edge - y) / max(1, height))) * image.height for edge in window[1::2]]
            shown = image.resize(size, Image.Resampling.BICUBIC, (columns[0], rows[0], columns[1], rows[1]))
        else:
            x, y = round((box.x - whole.x) * across), round((box.y - whole.y) * down)
            part = image.crop((x, y, x + max(1, round(box.width * across)), y + max(1, round(box.height * down))))
            back = _Place(place.cos / place.scale**2, -place.sin / place.scale**2, -box.x, -box.y)
            x, y = back.of(window[0] - place.x, window[1] - place.y)
            # A clear border lets the turned edges blend.
            data = (
                back.cos * across,
                -back.sin * across,
                x * across + 1,
                back.sin * down,
                back.cos * down,
                y * down + 1,
            )
            shown = ImageOps.expand(part, 1).transform(size, Image.Transform.AFFINE, data, Image.Resampling.BILINEAR)
        red, green, blue, alpha = shown.split()
        self.image.paste(Image.merge("RGBX", (blue, green, red, Image.new("L", size, 255))), window, alpha)


class _Stamps(dict[tuple[int, int, int], glyphs.Stamp | None]):
    """One face at one size and turn, by glyph and place within a pixel."""

    def __init__(self, face: Face, cos: float, sin: float, alpha: int) -> None:
        self._face, self._turn, self._alpha = face, (cos, sin), alpha

    def __missing__(self, key: tuple[int, int, int]) -> glyphs.Stamp | None:
        stamp = glyphs.stamp(self._face, key[0], *self._turn, key[1] / _PHASES, key[2] / _PHASES)
        if stamp and self._alpha < 255:
            stamp = stamp._replace(image=stamp.image.point(lambda cover: cover * self._alpha // 255))
        self[key] = stamp
        return stamp


_coloured_stamp = lru_cache(maxsize=32)(glyphs.stamp)


@lru_cache(maxsize=256)
def _parsed(data: str, fill: str, stroke: str, width: float, dashes: tuple[float, ...]) -> novasvg.Document:
    return novasvg.Document.load_from_data(svg.document(svg.path(Path(data, fill, stroke, width, dashes)), (1, 1)))


def _extent(layer: Layer) -> Box:
    """No less than what its marks cover. A curve can swing out of the box around its points."""
    width, height = layer.record["width"], layer.record["height"]
    margin = max(width, height) / 4 + 4 * layer.record.get("strokeWidth", 2) + 24
    for mark in layer.marks:
        if isinstance(mark, Label):
            margin = max(margin, mark.block.width + mark.block.height)
    return Box(0, 0, width, height).grown(margin)


def _decode(file: File, size: Size) -> Image.Image | None:
    """RGBA, and no larger than `size`. None for an SVG that cannot be drawn."""
    if file[1] == SVG_TYPE:
        from impasto.render.typst_pages import rasterised

        shrink = min(1, _LARGEST_SVG / max(size))
        size = max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink))
        png = rasterised(svg.document(svg.image(file, size), size), size)
        return Image.open(io.BytesIO(png)).convert("RGBA") if png else None
    image: Image.Image = Image.open(io.BytesIO(file[0]))
    image.draft(None, (max(size), max(size)))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = image.point(lambda grey: grey / 256)
    smaller = min(size[0], image.width), min(size[1], image.height)
    return image.convert("RGBA").resize(smaller, Image.Resampling.BICUBIC, reducing_gap=3)
