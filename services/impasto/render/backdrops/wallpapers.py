"""Ready-made scenes. They are painted for the board's own size, so none is ever cropped or stretched."""

from collections.abc import Callable
from functools import partial

from impasto.canvas.drawing import polyline
from impasto.render.backdrops.brush import Brush, mixed
from impasto.render.backdrops.dynamic import mesh


def _landscape(
    brush: Brush, sky: str, land: str, top: float, bends: int, sun: str = "", stars: int = 0, sharp: bool = False
) -> None:
    """`sky` runs from the zenith, and `land` from the farthest ridge."""
    ridges = land.split()
    brush.wash([*sky.split(), sky.split()[-1]])
    brush.stars(stars, top)
    if sun:
        brush.glow(0.72, top - 0.06, 0.5, sun, 0.45)
        brush.disc(0.72, top - 0.06, 0.075, sun)
    for number, color in enumerate(ridges):
        y, haze = top + (0.98 - top) * number / len(ridges), ridges[max(0, number - 1)]
        foot = mixed(color, haze, 0.5) if sharp else mixed(color, "#000000", 0.16)
        brush.ridge(y, 0.06 if sharp else 0.045, bends, [color, foot], sharp=sharp)


def _aurora(brush: Brush) -> None:
    brush.wash(["#040b1c", "#0a2238", "#0b3140"])
    brush.stars(260, 0.85)
    for x, y, color, turn in ((0.75, 0.2, "#7c3aed", -32), (0.3, 0.42, "#10b981", -24), (0.7, 0.56, "#22d3ee", -18)):
        brush.glow(x, y, 0.85, color, 0.5, 0.28, turn)
    brush.ridge(0.9, 0.04, 7, ["#061523", "#030910"], sharp=True)


def _orbit(brush: Brush) -> None:
    brush.wash(["#0b1020", "#171340"], 150)
    brush.glow(0.95, 0.95, 0.95, "#6366f1", 0.65)
    for ring in range(1, 9):
        brush.disc(0.95, 0.95, 0.13 * ring, "#a5b4fc", 0.025, mixed("#6d6fd8", "#14153a", ring / 9))


def _prism(brush: Brush) -> None:
    brush.cover("#312e81")
    across, down = (min(24, max(2, round(6 * side / brush.span))) for side in (brush.width, brush.height))
    corners = {
        (x, y): (
            (x + brush.between(-0.35, 0.35)) * brush.width / across,
            (y + brush.between(-0.35, 0.35)) * brush.height / down,
        )
        for x in range(-1, across + 2)
        for y in range(-1, down + 2)
    }
    for x, y in ((x, y) for x in range(-1, across + 1) for y in range(-1, down + 1)):
        square = [corners[x, y], corners[x + 1, y], corners[x + 1, y + 1], corners[x, y + 1]]
        # The whole square goes under its second half, so that no seam shows along the diagonal.
        for facet in (square, square[:3]):
            share = min(1, max(0, (x / across + y / down) / 2 + brush.between(0, 0.18)))
            brush.path(polyline(facet) + "Z", mixed("#1e1b6b", "#c026a3", share))


WALLPAPERS: dict[str, Callable[[Brush], None]] = {
    "aurora": _aurora,
    "dunes": partial(_landscape, sky="#fde7c8 #fbcfa4", land="#f2b27a #e8935a #d4703f #a84e2c", top=0.62, bends=2),
    "peaks": partial(
        _landscape, sky="#c9dcf5 #f3e8ef", land="#a9b9dc #7f93c2 #566b9f #2f406e", top=0.62, bends=7, sharp=True
    ),
    "sunset": partial(
        _landscape, sky="#2b1055 #a4337a #fb8b5b", land="#8c2f6b #5e2060 #341447", top=0.74, bends=3, sun="#ffe1a8"
    ),
    "ocean": partial(_landscape, sky="#06264d #0b5c94", land="#1281b5 #0c6a9e #09507f #063458", top=0.64, bends=4),
    "candy": partial(mesh, colors=["#fdf2f8", "#f9a8d4", "#a5b4fc", "#99f6e4", "#fde68a"]),
    "forest": partial(_landscape, sky="#e7f5e4 #cde8cf", land="#9ccba5 #6bab82 #3f8463 #1f5a45", top=0.66, bends=3),
    "ember": partial(mesh, colors=["#16060a", "#7f1d1d", "#ea580c", "#4a044e"]),
    "glacier": partial(
        _landscape, sky="#f3faff #d5edfb", land="#bfe3f5 #93cbea #62abd6", top=0.72, bends=5, sharp=True
    ),
    "midnight": partial(
        _landscape, sky="#04061a #1b2358", land="#141a45 #0d1233 #070a20", top=0.78, bends=3, stars=300
    ),
    "peach": partial(mesh, colors=["#fff4ea", "#fdba94", "#fecdd3", "#fde7a8"]),
    "orbit": _orbit,
    "prism": _prism,
    "paper": partial(mesh, colors=["#f7f3ea", "#ebe2cf", "#fffdf8", "#efe8d8"]),
}
