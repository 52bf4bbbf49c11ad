"""Figures for arrowheads and for the hand-drawn look. `just generate` copies them to the client."""

import math
from typing import Any

SKETCH = {
    "elbowRadius": 16,
    "labelGap": 3,
    "largest": 50_000,
    "mostHatches": 8_000,
    "penWidth": 1.7,
    "penThinning": 0.6,
    "penStreamline": 0.5,
}
"""Past `largest`, in width plus height, an element is drawn plain. Hatching thins out to stay under `mostHatches`.

A pen stroke of ours is as thick as one of Excalidraw's when its strokeWidth is `penWidth` times theirs.
"""


def _head(size: float, *lines: list[list[float]], solid: bool = False, hollow: float = 0) -> dict[str, Any]:
    return {"size": size, "lines": list(lines), "solid": solid, "hollow": hollow}


def _wings(radians: float) -> list[list[float]]:
    back, across = round(math.cos(radians), 4), round(math.sin(radians), 4)
    return [[back, across], [0, 0], [back, -across]]


def _closed(line: list[list[float]]) -> list[list[float]]:
    return [*line, line[0]]


def _ring(radius: float) -> list[list[float]]:
    turns = (step * math.tau / 20 for step in range(20))
    return _closed([[round(math.cos(turn) * radius, 3), round(math.sin(turn) * radius, 3)] for turn in turns])


_BACK, _ACROSS = _wings(math.radians(25))[0]
_TRIANGLE = _closed(_wings(math.radians(25)))
_DIAMOND = _closed([[0, 0], [_BACK, _ACROSS], [2, 0], [_BACK, -_ACROSS]])
_FOOT: list[list[float]] = [[1 - _BACK, _ACROSS], [1, 0], [1 - _BACK, -_ACROSS]]
_ONE = [[_BACK, _ACROSS], [_BACK, -_ACROSS]]

HEADS = {
    "none": _head(0),
    "arrow": _head(25, _wings(0.5)),
    "triangle": _head(15, _closed(_wings(0.5)), solid=True),
    "dot": _head(15, _ring(1 / 3), solid=True),
    "bar": _head(15, [[0, 0.5], [0, -0.5]]),
    "cross": _head(15, [[0.146, 0.354], [0.854, -0.354]], [[0.146, -0.354], [0.854, 0.354]]),
    "diamond": _head(12, _DIAMOND, solid=True),
    "hollowTriangle": _head(15, _TRIANGLE, hollow=_BACK),
    "hollowDot": _head(15, _ring(0.5), hollow=0.5),
    "hollowDiamond": _head(12, _DIAMOND, hollow=2),
    "one": _head(20, _ONE),
    "many": _head(20, _FOOT),
    "oneOrMany": _head(20, _FOOT, _ONE),
}
"""Lines in head lengths: back along the shaft from the tip, and across it. The shaft stops `hollow` short of the tip.

`size` is the length of a hand-drawn head. A plain one follows the stroke's width.
"""

SKETCH_HEADS = {
    "arrow": _head(25, _wings(math.radians(20))),
    "triangle": _head(15, _TRIANGLE, solid=True),
    "dot": _head(15, _ring(0.5), solid=True),
    "bar": _head(15, [[0, 1], [0, -1]]),
}
"""The heads that have other proportions when drawn by hand."""
