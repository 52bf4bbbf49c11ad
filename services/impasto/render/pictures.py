"""Frames as files. This runs in a worker process."""

import io
import re
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from isal import isal_zlib
from PIL import Image, ImageChops

from impasto.canvas.drawing import Path, rounded_rectangle
from impasto.canvas.values import rgba
from impasto.render.framing import Frame, Size
from impasto.render.layers import MISSING_IMAGE, SVG_TYPE, File, Layer
from impasto.render.placing import Place
from impasto.render.raster import Surface, draw_pixels
from impasto.render.raster_images import decode
from impasto.render.svg import document, draw_svg
from impasto.render.svg_effects import clipped
from impasto.render.svg_root import svg_size

_SVG_PIXELS = 2400
_STRIP = 32
"""Rows packed at a time. Copying a whole picture costs more in fresh memory than packing it does."""


def render(frame: Frame, images: Mapping[str, File], file_format: str, size: Size) -> bytes:
    if file_format == "svg":
        return _rounded(draw_svg(frame, images, size), frame, size).encode()
    return encoded(draw_pixels(frame, images, size), frame, file_format, is_flat=not frame.image_hashes())


def encoded(surface: Surface, frame: Frame, file_format: str, *, is_flat: bool) -> bytes:
    size = surface.size
    is_opaque = not (frame.transparent or frame.radius) and rgba(frame.background)[3] == 255
    if file_format == "png" and is_opaque and is_flat:
        return _flat_png(surface)
    mode, layout = ("RGB", "BGRX") if is_opaque else ("RGBA", "BGRa")
    picture, file = Image.frombytes(mode, size, surface.memory, "raw", layout), io.BytesIO()
    if frame.radius:
        picture.putalpha(ImageChops.multiply(picture.getchannel("A"), _corner_mask(frame, size)))
    if file_format == "png":
        picture.save(file, "PNG", compress_level=2)
        return file.getvalue()
    if not is_opaque:
        picture = Image.alpha_composite(Image.new("RGBA", size, "white"), picture).convert("RGB")
    picture.save(file, "JPEG", quality=92, subsampling=0)
    return file.getvalue()


def render_pdf(pages: Sequence[tuple[Frame, Size]], images: Mapping[str, File], title: str) -> bytes:
    from impasto.render.typst_pages import convert

    images = {key: _for_pdf(file) for key, file in images.items()}
    drawn = [(_rounded(draw_svg(frame, images, size, has_fonts=True), frame, size), size) for frame, size in pages]
    return convert(drawn, "pdf", title)


def _outline(frame: Frame, size: Size) -> str:
    return rounded_rectangle(*size, frame.radius * size[0] / frame.region.width)


def _rounded(svg: str, frame: Frame, size: Size) -> str:
    if not frame.radius:
        return svg
    return document(clipped(svg, _outline(frame, size), "corners"), size, f' viewBox="0 0 {size[0]} {size[1]}"')


def _corner_mask(frame: Frame, size: Size) -> Image.Image:
    surface = Surface(size, "none")
    surface.paint(Layer({}, [Path(_outline(frame, size), "white")]), Place(1, 0, 0, 0))
    return surface.image.getchannel(0)


def _for_pdf(file: File) -> File:
    """typst gives the text of an SVG within an SVG the wrong fonts in a PDF, so such an image goes in as pixels."""
    if file[1] != SVG_TYPE or not re.search(rb"<(\w+:)?text\b", file[0]):
        return file
    width, height = svg_size(ElementTree.fromstring(file[0].strip()))
    zoom = _SVG_PIXELS / max(width, height)
    pixels = decode(file, (max(1, round(width * zoom)), max(1, round(height * zoom))))
    (pixels or Image.new("RGB", (1, 1), MISSING_IMAGE)).save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue(), "image/png"


def _flat_png(surface: Surface) -> bytes:
    """Flat colour packs as well without PNG's row filters, and trying them is most of Pillow's time."""
    (width, height), packer = surface.size, isal_zlib.compressobj(2)
    # Each row starts with its filter: 0, for none. After the first, the padding of the row before serves as that.
    parts = [packer.compress(b"\0")]
    for top in range(0, height, _STRIP):
        rows = surface.strip(top, min(height, top + _STRIP)).tobytes("raw", "BGR", 3 * width + 1)
        parts.append(packer.compress(rows if top + _STRIP < height else rows[:-1]))
    packed = b"".join(parts) + packer.flush()
    chunks = [b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + b"\x08\x02\0\0\0", b"IDAT" + packed, b"IEND"]
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + isal_zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
