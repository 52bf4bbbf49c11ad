"""The ratios to peers as one SVG: a line for each, on a scale where doubling is always the same step."""

import math
import statistics
from collections.abc import Callable, Sequence
from html import escape

from loadtests.harness import Ratio, figure

WIDTH, LEFT, RIGHT, TOP, LINE = 900, 420, 820, 84, 38
MOST = 32
"""A greater ratio, or one under its inverse, is drawn at the edge, so that it does not squeeze the others."""

# It has a ground of its own, since a page's theme need not be the system's. Blue and orange suit colour-blind readers.
STYLE = """
svg { font: 13px system-ui, sans-serif }
.ground { fill: #fff } text { fill: #1f2328 } .faint { fill: #59636e; font-size: 11px }
.grid { stroke: #e3e7eb } .level { stroke: #818b98 } .target { stroke: #1f2328; stroke-width: 2 }
.met { fill: #0969da; stroke: #0969da } .missed { fill: #bc4c00; stroke: #bc4c00 } circle.missed { fill: #fff }
@media (prefers-color-scheme: dark) {
  .ground, circle.missed { fill: #0d1117 } text { fill: #f0f6fc } .faint { fill: #9198a1 }
  .grid { stroke: #262c36 } .target { stroke: #f0f6fc }
  .met { fill: #58a6ff; stroke: #58a6ff } .missed { stroke: #f0883e }
}
"""
TITLE = "How many times as good as its peer Impasto is"


def plot(ratios: Sequence[Ratio]) -> str:
    values = [_shown(value) for ratio in ratios for value in (*ratio.values, ratio.target)]
    least, most = math.floor(math.log2(min(0.5, *values))), math.ceil(math.log2(max(2, *values)))
    bottom = TOP + LINE * len(ratios)

    def across(value: float) -> float:
        return round(LEFT + (math.log2(_shown(value)) - least) / (most - least) * (RIGHT - LEFT), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 16}" width="{WIDTH}" role="img">',
        f'<title>{TITLE}</title><style>{STYLE}</style><rect class="ground" width="100%" height="100%" rx="6"/>',
        f'<text x="16" y="28" font-size="16" font-weight="600">{TITLE}</text>',
        _dot(22, 46, "met") + _note(33, 50, "median, target met"),
        _dot(162, 46, "missed") + _note(173, 50, "median, target missed"),
        _bar(312, 336, 46, "met") + _note(344, 50, "least to greatest"),
        _target(456, 46) + _note(464, 50, "target"),
    ]
    for power in range(least, most + 1):
        x, name = across(2**power), f"{2**power:.3g}" + "+" * (2**power == MOST) if power else "level"
        parts.append(f'<path class="{"grid" if power else "level"}" d="M{x} {TOP}V{bottom}"/>')
        parts.append(f'<text class="faint" x="{x}" y="{TOP - 8}" text-anchor="middle">{name}</text>')
    parts += [_line(ratio, TOP + LINE * number + LINE // 2, across) for number, ratio in enumerate(ratios)]
    return "\n".join([*parts, "</svg>\n"])


def _shown(value: float) -> float:
    return min(max(value, 1 / MOST), MOST)


def _line(ratio: Ratio, y: float, across: Callable[[float], float]) -> str:
    median = statistics.median(ratio.values)
    work = ratio.work[0].upper() + ratio.work[1:]
    verdict = "met" if ratio.met else "missed"
    return (
        f'<path class="grid" d="M16 {y - LINE // 2}H{WIDTH - 16}"/><text x="16" y="{y - 2}">{escape(work)}</text>'
        + _note(16, y + 12, ratio.peer)
        + _target(across(ratio.target), y)
        + _bar(across(min(ratio.values)), across(max(ratio.values)), y, verdict)
        + _dot(across(median), y, verdict)
        + f'<text x="{WIDTH - 16}" y="{y + 4}" text-anchor="end" font-weight="600">{figure(median)}</text>'
    )


def _note(x: float, y: float, text: str) -> str:
    return f'<text class="faint" x="{x}" y="{y}">{escape(text)}</text>'


def _dot(x: float, y: float, verdict: str) -> str:
    return f'<circle class="{verdict}" cx="{x}" cy="{y}" r="4.5" stroke-width="2"/>'


def _bar(left: float, right: float, y: float, verdict: str) -> str:
    return f'<path class="{verdict}" d="M{left} {y}H{right}" stroke-width="4" stroke-linecap="round" opacity=".5"/>'


def _target(x: float, y: float) -> str:
    return f'<path class="target" d="M{x} {y - 10}v20"/>'
