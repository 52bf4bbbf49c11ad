"""A frame as pixels. Glyphs and paths are prepared once and then repeated, which an SVG renderer does not do."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache

import novasvg  # type: ignore[import-untyped]
from PIL import Image, ImageChops, ImageDraw

from impasto.canvas.drawing import ALIGNMENTS, Label, Path
from impasto.canvas.effects import IDENTITY, matrix_of, spill_of
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.design.parts import contour
from impasto.canvas.values import Record, rgba
from impasto.render import glyphs, lettering, svg
from impasto.render.backdrops import compose
from impasto.render.distance import Speck, seen_at, smudge_of, speck_of
from impasto.render.effects import cut_of, has_effects, ink_of
from impasto.render.fonts import Face
from impasto.render.framing import Frame, Size
from impasto.render.layers import MISSING_IMAGE, File, Inset, Layer, board_layer, layer_of
from impasto.render.placing import Place, Window, place_of, snapped, window
from impasto.render.raster_effects import filtered, shadow_of, transformed
from impasto.render.raster_images import Decoded, lay, stretch

_KEPT_PIXELS = 2_000_000
_CACHED_PATH = 400
_TOGETHER = 100
"""Elements laid out before any is painted. Turn and turn about, the two drive each other out of the CPU's caches."""
_LARGEST_SPILL, _LARGEST_SHEET = 1024, 32_000_000
"""In pixels: past the picture's edge, and of an element that is drawn upright before it is flipped or tilted."""
_SMALLEST_TEXT, _LARGEST_STAMP, _LARGEST_EMOJI = 2, 256, 1024
"""In pixels to the em."""


def draw_pixels(frame: Frame, images: Mapping[str, File], size: Size) -> "Surface":
    surface = Surface(size, "none" if frame.transparent else frame.background)
    region = frame.region
    scale = max(size) / max(region.width, region.height)
    if frame.backdrop and not frame.transparent:
        backdrop, board = frame.backdrop
        at = snapped(place_of({"x": 0, "y": 0}, region, scale).around(board))
        if area := window(at, size):
            compose.paint(surface.image, backdrop, board, at, area)
    draw_over(surface, frame, images)
    return surface


def draw_over(surface: "Surface", frame: Frame, images: Mapping[str, File]) -> None:
    """A frame's boards and elements, on what is there already."""
    region = frame.region
    scale = max(surface.size) / max(region.width, region.height)
    for board in frame.boards:
        surface.paint(board_layer(board), place_of(board, region, scale))

    def prepared(element: Record) -> tuple[Layer | Speck, Place]:
        place = place_of(element, region, scale)
        speck = speck_of(element, place.scale)
        return layer_of(seen_at(element, scale), frame.background, images) if speck is None else speck, place

    for start in range(0, len(frame.elements), _TOGETHER):
        for drawn, place in list(map(prepared, frame.elements[start : start + _TOGETHER])):
            if isinstance(drawn, Layer):
                surface.paint(drawn, place)
            else:
                for box, fill in drawn:
                    surface.fill_box(box, fill, place)


class Surface:
    """novasvg paints paths, and Pillow glyphs and images, into the same memory."""

    def __init__(self, size: Size, background: str) -> None:
        self.size = size
        self._bitmap = novasvg.Bitmap(*size)
        self._bitmap.clear(novasvg.Color(*rgba(background)))
        self.memory = memoryview(self._bitmap).cast("B")
        """Blue, green, red and alpha, premultiplied."""
        self.image = self.strip(0, size[1])
        self.image.readonly = False
        self._pen = ImageDraw.Draw(self.image).draw
        self._decoded = Decoded()

    def strip(self, top: int, bottom: int) -> Image.Image:
        """Some rows, in the same memory. Pillow blends all four bytes of RGBX alike, as premultiplied colour needs."""
        width = self.size[0]
        rows = self.memory[4 * width * top : 4 * width * bottom]
        return Image.frombuffer("RGBX", (width, bottom - top), rows, "raw", "RGBX", 0, 1)  # type: ignore[arg-type]

    def paint(self, layer: Layer, place: Place) -> None:
        if has_effects(layer.record):
            self._with_effects(layer, place)
            return
        opacity = layer.record.get("opacity", 1)
        if opacity != 1:
            if (area := window(place.around(ink_of(layer)).grown(2), self.size)) is None:
                return
            under = self.image.crop(area)
        self._marks(layer.marks, place)
        if opacity != 1:
            self.image.paste(Image.blend(under, self.image.crop(area), opacity), area)

    def _marks(self, marks: Iterable[Path | Label | Inset], place: Place) -> None:
        for mark in marks:
            if isinstance(mark, Path):
                self._path(mark, place)
            elif isinstance(mark, Label):
                self._label(mark, place)
            elif not any(mark.corners):
                self._inset(mark, place)
            elif area := window(place.around(mark.box).grown(1), self.size):
                square, cut = mark._replace(corners=(0, 0, 0, 0)), contour(mark.box, mark.corners)
                lay(self.image, self._apart([square], cut, *_within(area, place)), area)

    def _apart(self, marks: Iterable[Path | Label | Inset], cut: str, place: Place, size: Size) -> Image.Image:
        """Marks on a clear sheet of their own, as RGBA, with only what is inside the path `cut`."""
        sheet = Surface(size, "none")
        sheet._decoded = self._decoded
        sheet._marks(marks, place)
        image = Image.frombytes("RGBA", size, sheet.memory, "raw", "BGRa")
        if cut:
            sheet._bitmap.clear(novasvg.Color(0, 0, 0, 0))
            sheet._path(Path(cut, "#ffffff"), place)
            image.putalpha(ImageChops.multiply(image.getchannel("A"), sheet.image.getchannel(0)))
        return image

    def _with_effects(self, layer: Layer, place: Place) -> None:
        record, ink, cut = layer.record, ink_of(layer), cut_of(layer.record)
        spill, opacity = spill_of(record), record.get("opacity", 1)
        # What lies just outside the picture still casts its shadow and its blur into it.
        margin = min(_LARGEST_SPILL, math.ceil(spill * place.scale))
        outer = place._replace(x=place.x + margin, y=place.y + margin)
        area = window(outer.around(ink.grown(spill)).grown(1), (self.size[0] + 2 * margin, self.size[1] + 2 * margin))
        if area is None:
            return
        inner, size = _within(area, outer)
        if matrix_of(record) == IDENTITY:
            image = self._apart(layer.marks, cut, inner, size)
        else:
            scale = min(place.scale, math.sqrt(_LARGEST_SHEET / (ink.width * ink.height)))
            upright = Place(scale, 0, math.ceil(-ink.x * scale), math.ceil(-ink.y * scale))
            sheet = math.ceil(ink.width * scale) + 1, math.ceil(ink.height * scale) + 1
            image = transformed(self._apart(layer.marks, cut, upright, sheet), upright, record, inner, size)
        image = filtered(image, record, place)
        area = area[0] - margin, area[1] - margin, area[2] - margin, area[3] - margin
        under = self.image.crop(area) if opacity != 1 else None
        if shadow := shadow_of(image, record, place):
            mask, (red, green, blue) = shadow
            self.image.paste((blue, green, red, 255), area, mask)
        lay(self.image, image, area)
        if under:
            self.image.paste(Image.blend(under, self.image.crop(area), opacity), area)

    def _path(self, mark: Path, place: Place) -> None:
        (cos, sin, x, y), (data, fill, stroke, width, dashes) = place, mark
        parse = _parsed if len(data) < _CACHED_PATH else _parsed.__wrapped__
        parse(data, fill, stroke, width, tuple(dashes)).render(self._bitmap, novasvg.Matrix(cos, sin, -sin, cos, x, y))

    def _label(self, label: Label, place: Place) -> None:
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
                        origin = Place(cos, sin, x + across * cos + up * sin, y + across * sin - up * cos)
                        self._single_glyph(run.face, glyph, label.color, origin)
                    continue
                stamps = _stamps(run.face, cos, sin, alpha)
                x, y, cos, sin = x * 4 + 0.5, y * 4 + 0.5, cos * 4, sin * 4
                for glyph, across, up in run.glyphs:
                    left, top = int(x + across * cos + up * sin), int(y + across * sin - up * cos)
                    if stamp := stamps[glyph * 16 + (left & 3) * 4 + (top & 3)]:
                        blit(((left >> 2) + stamp[1], (top >> 2) + stamp[2]), stamp[0], ink)

    def _smudge(self, label: Label, place: Place) -> None:
        """Text too small to read leaves as much ink as its letters would."""
        block, box = label.block, label.box
        x = box.x + (box.width - block.width) * ALIGNMENTS[label.align]
        self.fill_box(Box(x, box.y, block.width, block.height), smudge_of(label.color), place)

    def fill_box(self, box: Box, fill: str, place: Place) -> None:
        cos, sin, wide, high = place.cos, place.sin, box.width, box.height
        matrix = novasvg.Matrix(cos * wide, sin * wide, -sin * high, cos * high, *place.of(box.x, box.y))
        _parsed("M0 0H1V1H0Z", fill, "none", 0, ()).render(self._bitmap, matrix)

    def _single_glyph(self, face: Face, glyph: int, color: str, origin: Place) -> None:
        if window(origin.around(Box(0, 0, 0, 0).grown(2 * face.units)), self.size) is None:
            return
        cos, sin, x, y = origin
        if not glyphs.is_coloured(face):
            matrix = novasvg.Matrix(cos, sin, sin, -cos, x, y)
            _parsed(glyphs.outline(face, glyph), color, "none", 0, ()).render(self._bitmap, matrix)
            return
        drawn = min(origin.scale, _LARGEST_EMOJI / face.units)
        if stamp := _coloured_stamp(face, glyph, drawn, 0):
            box = Box(stamp.left, stamp.top, *stamp.image.size)
            stretch(self.image, stamp.image, box, box, Place(cos / drawn, sin / drawn, round(x), round(y)))

    def _inset(self, inset: Inset, place: Place) -> None:
        if window(place.around(inset.box), self.size) is None:
            return
        pixels = snapped(place._replace(cos=place.scale, sin=0).around(inset.whole))
        if image := self._decoded[inset.file, (int(pixels.width), int(pixels.height))]:
            stretch(self.image, image, inset.whole, inset.box, place)
        else:
            self.fill_box(inset.box, MISSING_IMAGE, place)


class _Stamps(dict[int, tuple[object, int, int] | None]):
    """The masks of one face at one size and turn. A key is a glyph, then its place in a pixel: twice two bits."""

    def __init__(self, face: Face, cos: float, sin: float, alpha: int) -> None:
        self._face, self._turn, self._alpha, self._pixels = face, (cos, sin), alpha, 0

    def __missing__(self, key: int) -> tuple[object, int, int] | None:
        if self._pixels > _KEPT_PIXELS:
            self.clear()
            self._pixels = 0
        self[key] = None
        if stamp := glyphs.stamp(self._face, key >> 4, *self._turn, (key >> 2 & 3) / 4, (key & 3) / 4):
            mask = stamp.image if self._alpha == 255 else stamp.image.point(lambda cover: cover * self._alpha // 255)
            self[key] = mask.im, stamp.left, stamp.top
            self._pixels += mask.width * mask.height + 256
        return self[key]


_stamps = lru_cache(maxsize=64)(_Stamps)
_coloured_stamp = lru_cache(maxsize=16)(glyphs.stamp)


@lru_cache(maxsize=2048)
def _parsed(data: str, fill: str, stroke: str, width: float, dashes: tuple[float, ...]) -> novasvg.Document:
    return novasvg.Document.load_from_data(svg.document(svg.path(Path(data, fill, stroke, width, dashes)), (1, 1)))


def _within(area: Window, place: Place) -> tuple[Place, Size]:
    """The place on a sheet that covers just that area, and the sheet's size."""
    return place._replace(x=place.x - area[0], y=place.y - area[1]), (area[2] - area[0], area[3] - area[1])
