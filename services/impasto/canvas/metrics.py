"""Drawing figures that the server and the web client share. `just generate` copies them to the client."""

import math

LINE_HEIGHT = 1.25
AUTO_SIZE = {"minWidth": 120, "minHeight": 60, "maxLabelWidth": 240}
ARROW = {"headLength": 9, "headPerWidth": 2, "headSpread": 0.5, "labelWidth": 200, "labelPadding": 3, "loop": 36}
DASHES: dict[str, list[float]] = {"solid": [], "dashed": [4, 4], "dotted": [0.01, 3]}
"""In stroke widths."""
FREEHAND = {"sizePerWidth": 2.5, "thinning": 0.5, "smoothing": 0.5, "streamline": 0.4}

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

_CIRCLE = [
    [round(0.5 + math.cos(step * math.tau / 64) / 2, 4), round(0.5 + math.sin(step * math.tau / 64) / 2, 4)]
    for step in range(64)
]

_RIM = [[x, round(0.12 + (y - 0.5) * 0.24, 4)] for x, y in _CIRCLE[:33:2]]
# One stroke draws a cylinder: over the top, along the rim and back, then round the bottom.
_CYLINDER = [
    *([x, round(0.24 - y, 4)] for x, y in reversed(_RIM)),
    *_RIM[1:],
    *reversed(_RIM[:-1]),
    *([x, round(y + 0.76, 4)] for x, y in _RIM),
]

OUTLINES: dict[str, list[list[float]]] = {
    "rectangle": [[0, 0], [1, 0], [1, 1], [0, 1]],
    "ellipse": _CIRCLE,
    "diamond": [[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]],
    "triangle": [[0.5, 0], [1, 1], [0, 1]],
    "hexagon": [[0.2, 0], [0.8, 0], [1, 0.5], [0.8, 1], [0.2, 1], [0, 0.5]],
    "parallelogram": [[0.15, 0], [1, 0], [0.85, 1], [0, 1]],
    "trapezoid": [[0.15, 0], [0.85, 0], [1, 1], [0, 1]],
    "cylinder": _CYLINDER,
}
"""Each shape's corners on the unit square."""

LABEL_ROOMS: dict[str, list[float]] = {
    "rectangle": [0, 0, 1, 1],
    "ellipse": [0.146, 0.146, 0.708, 0.708],
    "diamond": [0.25, 0.25, 0.5, 0.5],
    "triangle": [0.25, 0.5, 0.5, 0.5],
    "hexagon": [0.15, 0.1, 0.7, 0.8],
    "parallelogram": [0.12, 0, 0.76, 1],
    "trapezoid": [0.12, 0, 0.76, 1],
    "cylinder": [0, 0.24, 1, 0.7],
}
"""The part of the unit square, as x, y, width and height, that holds a shape's label."""
