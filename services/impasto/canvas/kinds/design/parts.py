"""Small marks that these kinds are put together from."""

from impasto.canvas.checks.contrast import contrast
from impasto.canvas.drawing import Font, Label, Path, Typesetter
from impasto.canvas.geometry import Box

Corners = tuple[float, float, float, float]
PLACEHOLDER = "#80879533"


def contour(box: Box, corners: Corners) -> str:
    """The radii go clockwise from the top left."""
    a, b, c, d = (max(0, min(radius, box.width / 2, box.height / 2)) for radius in corners)

    def corner(radius: float, x: float, y: float) -> str:
        return f"A{radius:.2f} {radius:.2f} 0 0 1 {x:.2f} {y:.2f}" if radius else ""

    return (
        f"M{box.x + a:.2f} {box.y:.2f}H{box.right - b:.2f}{corner(b, box.right, box.y + b)}"
        f"V{box.bottom - c:.2f}{corner(c, box.right - c, box.bottom)}"
        f"H{box.x + d:.2f}{corner(d, box.x, box.bottom - d)}V{box.y + a:.2f}{corner(a, box.x + a, box.y)}Z"
    )


def slab(box: Box, radius: float, fill: str, stroke: str = "none", width: float = 0) -> Path:
    return Path(contour(box, (radius, radius, radius, radius)), fill, stroke, width)


def disc(x: float, y: float, radius: float, fill: str, stroke: str = "none", width: float = 0) -> Path:
    return slab(Box(x - radius, y - radius, 2 * radius, 2 * radius), radius, fill, stroke, width)


def strokes(x: float, y: float, unit: float, color: str, *lines: tuple[float, ...]) -> Path:
    """Open lines round a point, each given as x, y, x, y and so on, in units."""
    data = "".join(
        "M" + "L".join(f"{x + a * unit:.2f} {y + b * unit:.2f}" for a, b in zip(line[::2], line[1::2], strict=True))
        for line in lines
    )
    return Path(data, "none", color, 1.3 * unit)


def ink_on(fill: str, strength: float) -> str:
    """Black or white, whichever shows on the fill, and as faint as asked."""
    is_dark = contrast("#ffffff", (fill,)) > contrast("#000000", (fill,))
    return f"{'#ffffff' if is_dark else '#000000'}{round(strength * 255):02x}"


def caption(text: str, font: Font, color: str, room: Box, typeset: Typesetter, align: str = "center") -> Label:
    """One line in the middle of its room, ending in an ellipsis if it is too long."""
    words = " ".join(text[:500].split())
    block = typeset(words, font, None)
    while words and block.width > room.width:
        words = words[: min(len(words) - 1, int(len(words) * max(room.width, 0) / block.width))]
        block = typeset(words and f"{words.rstrip()}…", font, None)
    return Label(block, font, color, room._replace(y=room.y + (room.height - block.height) / 2), align)


def centred_square(width: float, height: float) -> Box:
    side = min(width, height)
    return Box((width - side) / 2, (height - side) / 2, side, side)
