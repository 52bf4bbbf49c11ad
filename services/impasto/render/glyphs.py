"""The shapes of glyphs: as outlines, and as pixels."""

import math
from functools import lru_cache
from typing import NamedTuple

import uharfbuzz
from PIL import Image

from impasto.canvas.metrics import EMOJI_FONT
from impasto.render.fonts import Face


class Stamp(NamedTuple):
    image: Image.Image
    """How much of each pixel the glyph covers or, for a coloured one, RGBA."""
    left: int
    top: int
    """Of the image, from the glyph's origin."""


def is_coloured(face: Face) -> bool:
    return face.family == EMOJI_FONT


_PEN = uharfbuzz.DrawFuncs()
_PEN.set_move_to_func(lambda x, y, data: data.append(f"M{x:g} {y:g}"))
_PEN.set_line_to_func(lambda x, y, data: data.append(f"L{x:g} {y:g}"))
_PEN.set_quadratic_to_func(lambda bend_x, bend_y, x, y, data: data.append(f"Q{bend_x:g} {bend_y:g} {x:g} {y:g}"))
_PEN.set_cubic_to_func(lambda *values: values[-1].append("C" + " ".join(f"{value:g}" for value in values[:-1])))
_PEN.set_close_path_func(lambda data: data.append("Z"))


@lru_cache(maxsize=2048)
def outline(face: Face, glyph: int) -> str:
    """SVG path data in font units, with y upward."""
    data: list[str] = []
    face.font.draw_glyph(glyph, _PEN, data)
    return "".join(data)


def stamp(face: Face, glyph: int, cos: float, sin: float, x: float = 0, y: float = 0) -> Stamp | None:
    """`cos` and `sin` are of its turn, times the pixels to a font unit. `x` and `y` shift it within a pixel."""
    box = face.font.get_glyph_extents(glyph)
    if not (box and box.width and box.height and math.hypot(cos, sin)):
        return None
    raster = uharfbuzz.RasterPaint() if is_coloured(face) else uharfbuzz.RasterDraw()
    raster.transform = (cos, sin, sin, -cos, x, y)
    if is_coloured(face):
        raster.set_glyph_extents(box)
        raster.paint_glyph(face.font, glyph)
    else:
        raster.draw_glyph(face.font, glyph)
    if (made := raster.render()) is None or not (made.extents.width and made.extents.height):
        return None
    left, top, width, height, stride = made.extents
    mode, layout = ("RGBA", "BGRa") if is_coloured(face) else ("L", "L")
    return Stamp(Image.frombytes(mode, (width, height), made.buffer, "raw", layout, stride), left, top)
