"""Decoding images, and painting them cropped, stretched and turned."""

import io

from PIL import Image, ImageOps

from impasto.canvas.geometry import Box
from impasto.render import svg
from impasto.render.framing import Size
from impasto.render.layers import SVG_TYPE, File
from impasto.render.placing import Place, Window, snapped, window

_LARGEST_SVG = 4096
_KEPT_PIXELS = 16_000_000


class Decoded(dict[tuple[File, Size], Image.Image | None]):
    """One picture's images, so that a repeated one is decoded once."""

    _pixels = 0

    def __missing__(self, key: tuple[File, Size]) -> Image.Image | None:
        if self._pixels > _KEPT_PIXELS:
            self.clear()
            self._pixels = 0
        image = self[key] = decode(*key)
        self._pixels += image.width * image.height if image else 0
        return image


def decode(file: File, size: Size) -> Image.Image | None:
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


def stretch(target: Image.Image, image: Image.Image, whole: Box, box: Box, place: Place) -> None:
    """Lay an RGBA image over `whole`, and paint what falls in `box` on premultiplied BGRA."""
    left, top = max(box.x, whole.x), max(box.y, whole.y)
    box = Box(left, top, min(box.right, whole.right) - left, min(box.bottom, whole.bottom) - top)
    if min(box.width, box.height) <= 0 or (area := window(place.around(box), target.size)) is None:
        return
    is_upright = place.sin == 0 and place.cos > 0
    shown = _upright(image, place.around(whole), area) if is_upright else _turned(image, whole, box, place, area)
    lay(target, shown, area)


def lay(target: Image.Image, image: Image.Image, area: Window) -> None:
    """Paint RGBA on premultiplied BGRA."""
    red, green, blue, alpha = image.split()
    target.paste(Image.merge("RGBX", (blue, green, red, Image.new("L", image.size, 255))), area, alpha)


def _upright(image: Image.Image, pixels: Box, area: Window) -> Image.Image:
    """On whole pixels, so that an image of the right size stays sharp."""
    x, y, width, height = snapped(pixels)
    left, right = (min(1, max(0, (edge - x) / width)) * image.width for edge in area[::2])
    top, bottom = (min(1, max(0, (edge - y) / height)) * image.height for edge in area[1::2])
    return image.resize(_size(area), Image.Resampling.BICUBIC, (left, top, right, bottom))


def _turned(image: Image.Image, whole: Box, box: Box, place: Place, area: Window) -> Image.Image:
    across, down = image.width / whole.width, image.height / whole.height
    part = snapped(Box((box.x - whole.x) * across, (box.y - whole.y) * down, box.width * across, box.height * down))
    # A clear border lets the turned edges blend.
    bordered = ImageOps.expand(image.crop((part.x, part.y, part.right, part.bottom)), 1)
    across, down = part.width / box.width, part.height / box.height
    back = Place(place.cos / place.scale**2, -place.sin / place.scale**2, -box.x, -box.y)
    x, y = back.of(area[0] - place.x, area[1] - place.y)
    matrix = (back.cos * across, -back.sin * across, x * across + 1, back.sin * down, back.cos * down, y * down + 1)
    return bordered.transform(_size(area), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)


def _size(area: Window) -> Size:
    return area[2] - area[0], area[3] - area[1]
