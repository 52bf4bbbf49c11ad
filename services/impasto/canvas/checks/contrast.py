"""The contrast of text with what is behind it, as WCAG 2 defines it."""

import colorsys
import re
from functools import lru_cache

from PIL import ImageColor

from impasto.canvas.values import is_clear

_Rgba = tuple[float, float, float, float]
_NUMBER = re.compile(r"([0-9]*\.?[0-9]+)(%?)")


def least_contrast(size: float, *, bold: bool) -> float:
    """Level AA, which asks less of large text."""
    return 3 if size >= (18.66 if bold else 24) else 4.5


@lru_cache(maxsize=1024)
def contrast(color: str, layers: tuple[str, ...]) -> float:
    """`layers` are the fills behind the text, from the back."""
    behind: _Rgba = (1, 1, 1, 1)
    for layer in layers:
        behind = _over(_rgba(layer), behind)
    darker, lighter = sorted(map(_luminance, (behind, _over(_rgba(color), behind))))
    return (lighter + 0.05) / (darker + 0.05)


@lru_cache(maxsize=1024)
def is_opaque(color: str) -> bool:
    return _rgba(color)[3] > 0.95


def _rgba(color: str) -> _Rgba:
    if is_clear(color):
        return 0, 0, 0, 0
    if "(" not in color:
        red, green, blue, alpha = (*ImageColor.getrgb(color), 255)[:4]
        return red / 255, green / 255, blue / 255, alpha / 255
    # Pillow takes neither fractions nor CSS's alpha, which runs from 0 to 1.
    is_hsl = color.lower().startswith("hsl")
    wholes = (360, 100, 100, 1) if is_hsl else (255, 255, 255, 1)
    parts = zip(_NUMBER.findall(color), wholes, strict=False)
    a, b, c, opacity = [*(min(1, float(n) / (100 if percent else whole)) for (n, percent), whole in parts), 1, 1, 1, 1][
        :4
    ]
    return (*colorsys.hls_to_rgb(a, c, b), opacity) if is_hsl else (a, b, c, opacity)


def _over(top: _Rgba, bottom: _Rgba) -> _Rgba:
    red, green, blue = (top[i] * top[3] + bottom[i] * (1 - top[3]) for i in range(3))
    return red, green, blue, 1


def _luminance(color: _Rgba) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color[:3])
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
