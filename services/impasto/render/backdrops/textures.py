"""Patterns that repeat."""

from impasto.render.backdrops.brush import Brush

_DOT = "m-{0} 0a{0} {0} 0 1 0 {1} 0a{0} {0} 0 1 0 -{1} 0"

_TILES = {
    "dots": (32, 32, 0, "M16 16" + _DOT.format(2.5, 5)),
    "grid": (48, 48, 1.5, "M0 24H48M24 0V48"),
    "stripes": (32, 32, 6, "M-8 8L8 -8M-8 40L40 -8M24 40L40 24"),
    "checks": (96, 96, 0, "M0 0H48V96H96V48H0Z"),
    "crosses": (48, 48, 2, "M24 18V30M18 24H30"),
    "waves": (80, 32, 2.5, "M-40 16Q-20 28 0 16T40 16T80 16T120 16"),
    "zigzag": (48, 32, 2.5, "M-24 8L0 24L24 8L48 24L72 8"),
    "hexagons": (56, 96, 1.5, "M28 -8V8L0 24V56L28 72V104M28 8L56 24V56L28 72"),
    "triangles": (56, 96, 0, "M0 48L28 0L56 48ZM-28 96L0 48L28 96L56 48L84 96Z"),
    "rings": (64, 64, 2, "".join(f"M{at}" + _DOT.format(14, 28) for at in ("0 0", "64 0", "32 32", "0 64", "64 64"))),
}
"""A tile's width and height, its stroke (0 to fill) and its path."""


def texture(brush: Brush, name: str, ground: str, ink: str) -> None:
    width, height, stroke, data = _TILES[name]
    paint = f'fill="none" stroke="{ink}" stroke-width="{stroke}"' if stroke else f'fill="{ink}"'
    tile = f'patternUnits="userSpaceOnUse" width="{width}" height="{height}"'
    brush.cover(ground)
    brush.cover(brush.define("pattern", tile, f'<path d="{data}" {paint}/>'))
