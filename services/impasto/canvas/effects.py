"""What can be done to any element once it is drawn: a crop, a flip, a tilt, filters and a shadow, in that order."""

import math
from typing import Annotated

from msgspec import Meta

from impasto.canvas.geometry import Box, bounds
from impasto.canvas.schema import Removable
from impasto.canvas.values import Color, Fraction, Record, is_clear

Matrix = tuple[float, float, float, float]
"""As in SVG: where (1, 0) and (0, 1) go."""
IDENTITY: Matrix = (1, 0, 0, 1)

_THIN = 8
"""A stroke up to this width stays within a picture's margin."""

_Tilt = Annotated[float, Meta(ge=-75, le=75, description="In degrees, about that axis, with no perspective.")]
_Gain = Annotated[float, Meta(ge=0, le=300, description="In percent.")]
_Share = Annotated[float, Meta(ge=0, le=100, description="In percent.")]
_Offset = Annotated[float, Meta(ge=-500, le=500)]

SHADOW_COLOR = "#00000059"


class Effects(Removable):
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of its corners.")] = 0
    clip: Annotated[
        tuple[Fraction, Fraction, Fraction, Fraction],
        Meta(description="What is cut off the top, right, bottom and left, as fractions of its size."),
    ] = (0, 0, 0, 0)
    flip_x: bool = False
    flip_y: bool = False
    tilt_x: _Tilt = 0
    tilt_y: _Tilt = 0
    brightness: _Gain = 100
    contrast: _Gain = 100
    saturate: _Gain = 100
    grayscale: _Share = 0
    hue_rotate: Annotated[float, Meta(ge=-360, le=360, description="In degrees.")] = 0
    invert: _Share = 0
    sepia: _Share = 0
    blur: Annotated[float, Meta(ge=0, le=200)] = 0
    shadow_x: _Offset = 0
    shadow_y: _Offset = 0
    shadow_blur: Annotated[float, Meta(ge=0, le=500, description="A shadow shows once it is offset or blurred.")] = 0
    shadow_color: Color = SHADOW_COLOR


EFFECT_FIELDS = frozenset(Effects.__struct_encode_fields__) - {"removed"}
COLOR_FILTERS = {"brightness": 100, "contrast": 100, "saturate": 100, "grayscale": 0, "hueRotate": 0}
COLOR_FILTERS |= {"invert": 0, "sepia": 0}
"""In the order that they apply, each with the value that changes nothing."""


def matrix_of(element: Record) -> Matrix:
    """The flips and tilts, about the element's centre."""
    across, down = (math.radians(element.get(name, 0)) for name in ("tiltY", "tiltX"))
    x, y = (-1 if element.get(name) else 1 for name in ("flipX", "flipY"))
    return x * math.cos(across), x * math.sin(across) * math.sin(down), 0, y * math.cos(down)


def has_shadow(element: Record) -> bool:
    is_cast = any(element.get(name) for name in ("shadowX", "shadowY", "shadowBlur"))
    return is_cast and not is_clear(element.get("shadowColor", "black"))


def spill_of(element: Record) -> float:
    """How far its tilt, blur and shadow reach past its box."""
    if EFFECT_FIELDS.isdisjoint(element):
        return 0
    spill: float = 3 * element.get("blur", 0) + abs(matrix_of(element)[1]) * element["width"] / 2
    if has_shadow(element):
        spill += math.hypot(element.get("shadowX", 0), element.get("shadowY", 0)) + 1.5 * element.get("shadowBlur", 0)
    return spill


def reach_of(element: Record) -> Box:
    """Its box, with a thick stroke and what its effects spill."""
    box = bounds(element)
    if element.get("strokeWidth", 0) > _THIN:
        box = box.grown(element["strokeWidth"] * 2)
    return box.grown(spill) if (spill := spill_of(element)) else box


def is_obscured(element: Record) -> bool:
    """Whether it is cropped, blurred or washed out until nothing of it can be made out."""
    top, right, bottom, left = element["clip"]
    if min(1 - left - right, 1 - top - bottom) < 0.05 or min(element["brightness"], element["contrast"]) < 5:
        return True
    is_flat_grey = abs(element["invert"] - 50) < 3
    return is_flat_grey or bool(element["blur"] > min(element["width"], element["height"], 100) / 4 > 0)
