"""An element's flips, tilts, filters and shadow, done to its pixels. Images here are plain RGBA."""

import math

from PIL import Image, ImageFilter

from impasto.canvas.effects import SHADOW_COLOR, has_shadow, matrix_of
from impasto.canvas.values import Record, rgba
from impasto.render.effects import color_matrices
from impasto.render.framing import Size
from impasto.render.placing import Place

_SHARPEST = 2.5
"""A blur wider than this many pixels is done on a smaller copy, which looks the same."""


def transformed(image: Image.Image, drawn_at: Place, record: Record, place: Place, size: Size) -> Image.Image:
    """`image` has the element upright at `drawn_at`. The result has it flipped and tilted, at `place`."""
    a, b, _, d = matrix_of(record)
    middle = record["width"] / 2, record["height"] / 2
    centre, back = place.of(*middle), Place(place.cos / place.scale**2, -place.sin / place.scale**2, 0, 0)

    def source(x: float, y: float) -> tuple[float, float]:
        x, y = back.of(x - centre[0], y - centre[1])
        return drawn_at.of(middle[0] + x / a, middle[1] + (y - b * x / a) / d)

    fine = 1 if abs(a) == abs(d) == 1 else 2  # Squeezed pixels are averaged, or thin lines would break up.
    origin, across, down = source(0, 0), source(1 / fine, 0), source(0, 1 / fine)
    matrix = [value for i in (0, 1) for value in (across[i] - origin[i], down[i] - origin[i], origin[i])]
    large = size[0] * fine, size[1] * fine
    return image.transform(large, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR).reduce(fine)


def filtered(image: Image.Image, record: Record, place: Place) -> Image.Image:
    if matrices := list(color_matrices(record)):
        colors = image.convert("RGB")
        for rows in matrices:
            colors = colors.convert("RGB", tuple(value for *shares, more in rows for value in (*shares, more * 255)))
        image = Image.merge("RGBA", (*colors.split(), image.getchannel("A")))
    if record.get("blur"):
        image = blurred(image.convert("RGBa"), record["blur"] * place.scale).convert("RGBA")
    return image


def shadow_of(image: Image.Image, record: Record, place: Place) -> tuple[Image.Image, tuple[int, int, int]] | None:
    """Its mask, as large as the image, and its colour."""
    if not has_shadow(record):
        return None
    red, green, blue, alpha = rgba(record.get("shadowColor", SHADOW_COLOR))
    x, y = place._replace(x=0, y=0).of(record.get("shadowX", 0), record.get("shadowY", 0))
    mask = Image.new("L", image.size)
    mask.paste(faded(image.getchannel("A"), alpha / 255), (round(x), round(y)))
    return blurred(mask, record.get("shadowBlur", 0) / 2 * place.scale), (red, green, blue)


def faded(mask: Image.Image, opacity: float) -> Image.Image:
    return mask if opacity == 1 else mask.point([round(cover * opacity) for cover in range(256)])


def blurred(image: Image.Image, deviation: float) -> Image.Image:
    factor = max(1, math.floor(deviation / _SHARPEST))
    if factor == 1:
        return image.filter(ImageFilter.GaussianBlur(deviation)) if deviation else image
    small = image.reduce(factor).filter(ImageFilter.GaussianBlur(deviation / factor))
    return small.resize(image.size, Image.Resampling.BILINEAR, (0, 0, image.width / factor, image.height / factor))
