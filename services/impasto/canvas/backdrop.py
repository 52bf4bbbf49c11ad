"""What a design's main board shows behind its elements."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

Hex = Annotated[str, Meta(pattern=r"^#([0-9a-fA-F]{3}|[0-9a-fA-F]{6})$(?!\n)", max_length=7)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Seed = Annotated[int, Meta(ge=0, le=9999)]
Guides = Annotated[list[Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]], Meta(max_length=200)]

Texture = Literal["dots", "grid", "stripes", "checks", "crosses", "waves", "zigzag", "hexagons", "triangles", "rings"]
Dynamic = Literal["mesh", "lava", "starfield", "galaxy"]
Wallpaper = Literal[
    "aurora", "dunes", "peaks", "sunset", "ocean", "candy", "forest", "ember", "glacier", "midnight", "peach", "orbit",
    "prism", "paper",
]  # fmt: skip

TEXTURES, WALLPAPERS = get_args(Texture), get_args(Wallpaper)
DYNAMIC_COLORS = {
    "mesh": ["#1e1b4b", "#7c3aed", "#db2777", "#0ea5e9"],
    "lava": ["#1c0a14", "#f43f5e", "#f97316", "#c026d3"],
    "starfield": ["#050816", "#3730a3", "#0e7490"],
    "galaxy": ["#060514", "#4f46e5", "#c026d3", "#fb923c"],
}
"""Those that a style has when none are given."""


class Backdrop(Struct, forbid_unknown_fields=True):
    """One value, because its parts make sense only together. With the type `color` it shows the canvas's background."""

    type: Literal["color", "gradient", "texture", "wallpaper", "dynamic"] = "color"
    colors: Annotated[list[Hex], Meta(max_length=5)] = []
    angle: Annotated[float, Meta(ge=-360, le=360, description="Of a gradient, as in CSS: 90 runs to the right.")] = 135
    texture: Texture = "dots"
    wallpaper: Wallpaper = "aurora"
    style: Dynamic = "mesh"
    seed: Seed = 1
    blur: Percent = 0
    noise: Percent = 0
