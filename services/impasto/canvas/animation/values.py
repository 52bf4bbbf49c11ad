"""The types of an animation's fields."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from impasto.canvas.animation.eases import PATTERN
from impasto.canvas.limits import MAX_KEYFRAMES
from impasto.canvas.values import Color, Coordinate, Fraction, Length, is_color

Method = Literal["to", "from", "fromTo", "set"]
Ease = Annotated[str, Meta(max_length=64, pattern=PATTERN)]


class Pose(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """Values of some of the properties that can be animated. x and y count from where the element rests."""

    x: Coordinate | UnsetType = UNSET
    y: Coordinate | UnsetType = UNSET
    scale: Annotated[float, Meta(ge=0, le=100)] | UnsetType = UNSET
    rotation: Annotated[float, Meta(ge=-360_000, le=360_000)] | UnsetType = UNSET
    opacity: Fraction | UnsetType = UNSET
    width: Length | UnsetType = UNSET
    height: Length | UnsetType = UNSET
    font_size: Annotated[float, Meta(ge=1, le=2000)] | UnsetType = UNSET
    color: Color | UnsetType = UNSET
    background_color: Color | UnsetType = UNSET
    border_color: Color | UnsetType = UNSET

    def __post_init__(self) -> None:
        for color in (self.color, self.background_color, self.border_color):
            if color is not UNSET and not is_color(color):
                raise ValueError(f"{color!r} is not a colour")


class Keyframe(Struct, kw_only=True, forbid_unknown_fields=True):
    percentage: Annotated[float, Meta(ge=0, le=100)]
    properties: Pose
    ease: Ease | UnsetType = UNSET


Keyframes = Annotated[list[Keyframe], Meta(max_length=MAX_KEYFRAMES)]
