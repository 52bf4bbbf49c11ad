"""Drawing figures that the server and the web client share. `just generate` copies them to the client."""

from impasto.canvas.outlines import HOLES as HOLES
from impasto.canvas.outlines import LABEL_ROOMS as LABEL_ROOMS
from impasto.canvas.outlines import OUTLINES as OUTLINES

LINE_HEIGHT = 1.25
AUTO_SIZE = {"minWidth": 120, "minHeight": 60, "maxLabelWidth": 240}
ARROW = {"headLength": 9, "headPerWidth": 2, "headSpread": 0.5, "labelWidth": 200, "labelPadding": 3, "loop": 36}
DASHES: dict[str, list[float]] = {"solid": [], "dashed": [4, 4], "dotted": [0.01, 3]}
"""In stroke widths."""
FREEHAND = {"sizePerWidth": 2.5, "thinning": 0.5, "smoothing": 0.5, "streamline": 0.4}

ANIMATED = {name: name for name in ("x", "y", "scale", "rotation", "opacity", "width", "height", "fontSize", "color")}
"""The properties that can be animated, each with the field that it stands for."""
ANIMATED |= {"backgroundColor": "fill", "borderColor": "stroke"}
ALWAYS_ANIMATED = ["x", "y", "scale", "rotation", "opacity"]
ALSO_ANIMATED = {
    "shape": ["width", "height", "fontSize", "color", "backgroundColor", "borderColor"],
    "text": ["width", "fontSize", "color", "backgroundColor"],
    "arrow": ["fontSize", "color", "borderColor"],
    "line": ["width", "height", "backgroundColor", "borderColor"],
    "freehand": ["width", "height", "borderColor"],
    "image": ["width", "height"],
    "table": ["color", "backgroundColor", "borderColor"],
    "math": ["width", "height", "backgroundColor", "borderColor"],
    "diagram": ["width", "height", "backgroundColor", "borderColor"],
}
"""By kind: what the client can redraw at every frame without the server."""
EASE_FAMILIES = ["power1", "power2", "power3", "power4", "sine", "circ", "expo", "back", "elastic", "bounce"]
USUAL_SECONDS = 5
"""The least that a page with no duration of its own lasts."""

EMOJI_FONT = "Noto Color Emoji"
_FALLBACKS = ["Noto Sans Arabic", "Noto Sans Hebrew", EMOJI_FONT, "Noto Sans SC", "Noto Sans JP", "Noto Sans KR"]
FONT_STACKS = {"sans": ["Inter", *_FALLBACKS], "mono": ["JetBrains Mono", "Inter", *_FALLBACKS]}
HAN_FONTS = {"Noto Sans JP": r"[\u3041-\u30fa]", "Noto Sans KR": r"[\uac00-\ud7a3]"}
"""Each language draws the Han characters in its own way. A text that matches has that font before the Chinese one."""

_CJK = "2000-2BFF 2E3A-9FFF F900-FB04 FE10-FE1F FE30-FE6F FF00-FFEF 1F100-1F2FF 20000-3FFFF"
FONT_RANGES = {
    "Noto Sans Arabic": "600-6FF 750-77F 870-8FF 200C-200F FB50-FDFF FE70-FEFC",
    "Noto Sans Hebrew": "590-5FF 200C-200F FB1D-FB4F",
    EMOJI_FONT: "23 2A 30-39 A9 AE 200D 203C 2049 20E3 2122 2139 2194-21AA 231A-23FF 24C2 25AA-27BF 2934-2935 "
    "2B05-2B55 3030 303D 3297 3299 FE0F 1F000-1FAFF E0020-E007F",
    "Noto Sans SC": _CJK,
    "Noto Sans JP": _CJK,
    "Noto Sans KR": f"{_CJK} 1100-11FF A960-A97F AC00-D7FF",
}
"""The code points that a font is tried for, so that a browser need not fetch it to find out."""
