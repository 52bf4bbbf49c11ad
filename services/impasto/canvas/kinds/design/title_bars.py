"""The buttons of a window's title bar, in the manner of several desktops."""

from typing import Literal

from impasto.canvas.drawing import Mark, Path
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.design.parts import contour, disc, ink_on, slab, strokes

WindowStyle = Literal["mac", "windows", "gnome", "gtk", "konsole", "retro", "pixel", "paper"]
BAR = 40
"""Its height, in units."""

_LIGHTS = ("#ff5f57", "#febc2e", "#28c840")
_CLOSE = (-4, -4, 4, 4), (4, -4, -4, 4)
_PIXEL = (6, 3.5), (3.5, 6)
_PLAIN_SIGNS = _CLOSE, ((-4, -4, 4, -4, 4, 4, -4, 4, -4, -4),), ((-4, 0, 4, 0),)
_CHEVRONS = _CLOSE, ((-5, 2, 0, -3, 5, 2),), ((-5, -2, 0, 3, 5, -2),)


def title_bar(style: str, width: float, unit: float, radius: float, fill: str) -> tuple[list[Mark], Box]:
    """Its marks, and the room that they leave for a title."""
    bar, middle = Box(0, 0, width, BAR * unit), BAR * unit / 2
    ink, faint = ink_on(fill, 0.72), ink_on(fill, 0.12)
    left, right = [(22 + 20 * n) * unit for n in range(3)], [width - (22 + 30 * n) * unit for n in range(3)]
    marks: list[Mark] = []
    if style != "paper" and 2 * radius <= bar.height:  # Rounder than that, the tint could not follow the corners.
        marks.append(Path(contour(bar, (radius, radius, 0, 0)), ink_on(fill, 0.05)))
    if style == "mac":
        marks += (disc(x, middle, 6 * unit, color) for x, color in zip(left, _LIGHTS, strict=True))
    elif style == "paper":
        marks += (disc(x, middle, 5.5 * unit, "none", ink_on(fill, 0.4), 1.2 * unit) for x in left)
    elif style == "pixel":
        for x, color in zip(left, _LIGHTS, strict=True):
            marks += (
                slab(Box(x - a * unit, middle - b * unit, 2 * a * unit, 2 * b * unit), 0, color) for a, b in _PIXEL
            )
    elif style == "retro":
        marks.append(strokes(left[0], middle, 1.4 * unit, ink, *_PLAIN_SIGNS[1]))
        marks.append(strokes(right[1], middle, unit, ink, *((-34, y, 34, y) for y in (-6, -2, 2, 6))))
        marks.append(strokes(0, bar.bottom, unit, ink, (1, 0, width / unit - 1, 0)))
    elif style == "gnome":
        marks += [disc(right[0], middle, 11 * unit, faint), strokes(right[0], middle, 0.9 * unit, ink, *_CLOSE)]
    else:
        for x, lines in zip(right, _CHEVRONS if style == "konsole" else _PLAIN_SIGNS, strict=True):
            marks += [disc(x, middle, 11 * unit, faint)] if style == "gtk" else []
            marks.append(strokes(x, middle, unit * (0.85 if style == "gtk" else 1.1), ink, *lines))
    return marks, Box(96 * unit, 0, width - 192 * unit, bar.height)


def has_left_buttons(style: str) -> bool:
    return style in ("mac", "paper", "pixel", "retro")
