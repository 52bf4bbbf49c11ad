"""The contrast of text with what is behind it, as WCAG 2 defines it."""

from functools import lru_cache

from impasto.canvas.values import rgba

_Rgba = tuple[float, float, float, float]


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
    red, green, blue, alpha = rgba(color)
    return red / 255, green / 255, blue / 255, alpha / 255


def _over(top: _Rgba, bottom: _Rgba) -> _Rgba:
    red, green, blue = (top[i] * top[3] + bottom[i] * (1 - top[3]) for i in range(3))
    return red, green, blue, 1


def _luminance(color: _Rgba) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color[:3])
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
