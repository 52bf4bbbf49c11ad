"""A backdrop with its blur and noise, as SVG or as pixels."""

import base64
import io
import random
from functools import cache, lru_cache

import msgspec
import novasvg  # type: ignore[import-untyped]
from PIL import Image

from impasto.canvas.backdrop import DYNAMIC_COLORS, Backdrop
from impasto.canvas.geometry import Box
from impasto.canvas.values import Record
from impasto.render.backdrops.brush import Brush, mixed
from impasto.render.backdrops.dynamic import DYNAMIC
from impasto.render.backdrops.textures import texture
from impasto.render.backdrops.wallpapers import WALLPAPERS
from impasto.render.framing import Size
from impasto.render.placing import Window
from impasto.render.raster_effects import blurred, faded
from impasto.render.svg_root import svg_document

_GRADIENT, _GROUND = ["#4f46e5", "#db2777"], "#111827"
_GRAIN, _STRONGEST_GRAIN = 192, 0.4
"""The side of the tile of noise, and its opacity at 100."""
_BLUR_PER_SIDE = 1 / 2000
_BLURRED_DEVIATION, _LARGEST_BLURRED = 4, 1600
"""A blurred backdrop is kept as a bitmap: so small that the blur is this many pixels, and never larger than this."""
_KEPT_PIXELS = 4_000_000


def _art(backdrop: Backdrop, width: float, height: float) -> str:
    """Nothing for a plain colour, which is the canvas's own."""
    brush, colors = Brush(width, height, backdrop.seed), backdrop.colors
    if backdrop.type == "gradient":
        brush.wash(colors or _GRADIENT, backdrop.angle)
    elif backdrop.type == "texture":
        ground = colors[0] if colors else _GROUND
        texture(brush, backdrop.texture, ground, colors[1] if len(colors) > 1 else mixed(ground, "#808898", 0.22))
    elif backdrop.type == "wallpaper":
        WALLPAPERS[backdrop.wallpaper](brush)
    elif backdrop.type == "dynamic":
        DYNAMIC[backdrop.style](brush, colors if len(colors) > 1 else DYNAMIC_COLORS[backdrop.style])
    return "".join(brush.parts)


def _document(content: str, width: float, height: float) -> str:
    return svg_document(content, width, height, ' preserveAspectRatio="none"')


def _drawn(art: str, width: float, height: float, at: Box, size: Size) -> Image.Image:
    """RGBX with blue first, as a surface has it. `at` is where the board lies among the pixels."""
    bitmap = novasvg.Bitmap(*size)
    bitmap.clear(novasvg.Color(0, 0, 0, 255))
    matrix = novasvg.Matrix(at.width / width, 0, 0, at.height / height, at.x, at.y)
    novasvg.Document.load_from_data(_document(art, width, height)).render(bitmap, matrix)
    return Image.frombytes("RGBX", size, memoryview(bitmap).cast("B"))


def _softened(backdrop: Backdrop, art: str, width: float, height: float) -> Image.Image:
    deviation = backdrop.blur * max(width, height) * _BLUR_PER_SIDE
    scale = min(_BLURRED_DEVIATION / deviation, _LARGEST_BLURRED / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return blurred(_drawn(art, width, height, Box(0, 0, *size), size), deviation * scale)


@cache
def _grain() -> tuple[Image.Image, Image.Image]:
    """Whether each speck is black or white, and how strong it is."""
    chance = random.Random(0)
    specks = Image.frombytes("L", (_GRAIN, _GRAIN), bytes(int(chance.random() * 16) for _ in range(_GRAIN**2)))
    return specks.point(lambda speck: 255 * (speck % 2)), specks.point(lambda speck: speck // 2 * 36)


def _image(image: Image.Image, width: float, height: float) -> str:
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return f'<image width="{width:g}" height="{height:g}" preserveAspectRatio="none" href="{url}"/>'


def as_svg(stored: Record, width: float, height: float) -> str:
    backdrop = msgspec.convert(stored, Backdrop)
    art = _art(backdrop, width, height)
    if art and backdrop.blur:
        blue, green, red, _ = _softened(backdrop, art, width, height).split()
        art = _image(Image.merge("RGB", (red, green, blue)), width, height)
    if backdrop.noise:
        tile = _image(Image.merge("LA", _grain()), _GRAIN, _GRAIN)
        art += (
            f'<pattern id="backdrop-grain" patternUnits="userSpaceOnUse" width="{_GRAIN}" height="{_GRAIN}">{tile}'
            f'</pattern><rect width="{width:g}" height="{height:g}" fill="url(#backdrop-grain)" '
            f'opacity="{backdrop.noise / 100 * _STRONGEST_GRAIN:.3f}"/>'
        )
    return _document(art, width, height)


def average(stored: Record, width: float, height: float) -> str | None:
    """The colour of its middle, which the contrast of text is checked against. None for a plain colour."""
    if not (art := _art(msgspec.convert(stored, Backdrop), width, height)):
        return None
    middle = _drawn(art, width, height, Box(-32, -32, 256, 256), (192, 192)).reduce(192)
    blue, green, red, _ = middle.tobytes()
    return f"#{red:02x}{green:02x}{blue:02x}"


def paint(target: Image.Image, stored: Record, board: Box, at: Box, area: Window) -> None:
    """`at` is where the board lies on the target, and `area` is the part of it that is in the target."""
    size, backdrop = (area[2] - area[0], area[3] - area[1]), msgspec.convert(stored, Backdrop)
    at = at._replace(x=at.x - area[0], y=at.y - area[1])
    if backdrop.type == "color":
        image = _with_grain(target.crop(area), backdrop, board, at)
    else:
        pixels = _pixels if size[0] * size[1] <= _KEPT_PIXELS else _pixels.__wrapped__
        image = pixels(msgspec.json.encode(backdrop), board, at, size)
    target.paste(image, area)


@lru_cache(maxsize=2)
def _pixels(encoded: bytes, board: Box, at: Box, size: Size) -> Image.Image:
    """An agent looks again after each few changes, and a template is exported once for each row."""
    backdrop = msgspec.json.decode(encoded, type=Backdrop)
    art = _art(backdrop, board.width, board.height)
    if not backdrop.blur:
        return _with_grain(_drawn(art, board.width, board.height, at, size), backdrop, board, at)
    small = _softened(backdrop, art, board.width, board.height)
    left, right = (min(1, (edge - at.x) / at.width) * small.width for edge in (0, size[0]))
    top, bottom = (min(1, (edge - at.y) / at.height) * small.height for edge in (0, size[1]))
    return _with_grain(small.resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom)), backdrop, board, at)


def _with_grain(image: Image.Image, backdrop: Backdrop, board: Box, at: Box) -> Image.Image:
    side = round(min(_GRAIN * at.width / board.width, 16 * _GRAIN))
    if not backdrop.noise or side < 16:  # Any smaller, and it averages out.
        return image
    shade, strength = Image.merge("LA", _grain()).resize((side, side), Image.Resampling.BILINEAR).split()
    tile, mask = shade.convert("RGBX"), faded(strength, backdrop.noise / 100 * _STRONGEST_GRAIN)
    for top in range(round(at.y) % side - side, image.height, side):
        for left in range(round(at.x) % side - side, image.width, side):
            image.paste(tile, (left, top), mask)
    return image
