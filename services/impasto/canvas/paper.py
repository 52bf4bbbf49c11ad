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

_OTHER_NAMES = {"a4page": "A4", "socialpost": "Square", "169": "Slide (16:9)", "43": "Slide (4:3)"}


def preset_named(name: str) -> str | None:
    """In any letter case, and with any punctuation."""
    known = {_letters(preset): preset for preset in PRESETS} | _OTHER_NAMES
    return known.get(_letters(name))


def preset_of(label: str, width: float | None, height: float | None) -> str:
    """What to call a size. The stored label may be out of date, since the size can be set without it."""
    if not (width and height):
        return "Endless"
    if label and ((known := preset_named(label)) is None or PRESETS[known][:2] == (width, height)):
        return label
    return next((name for name, preset in PRESETS.items() if preset[:2] == (width, height)), "Custom")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
