"""The formats of the main board. A unit is a pixel in a picture, and a point in a PDF."""

PRESETS: dict[str, tuple[int, int, str]] = {
    "A3": (842, 1191, "page"),
    "A4": (595, 842, "page"),
    "A5": (420, 595, "page"),
    "Letter": (612, 792, "page"),
    "Slide (16:9)": (960, 540, "slide"),
    "Slide (4:3)": (800, 600, "slide"),
    "Full HD": (1920, 1080, "slide"),
    "Square": (600, 600, "custom"),
    "Square post": (1080, 1080, "custom"),
    "Portrait post": (1080, 1350, "custom"),
    "Story": (1080, 1920, "custom"),
}
"""Width, height and mode."""

MARGINS = {"edge": 26, "fold": 42}
"""How far content should keep from a board's edge, and from a flipbook's fold."""
