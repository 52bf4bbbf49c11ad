"""The strokes that backdrops are painted with."""

import math
import random
from collections.abc import Sequence

from impasto.canvas.drawing import polyline, spline
from impasto.canvas.geometry import Vector
from impasto.canvas.values import rgba

_FALLOFF = [(step / 8, (1 + math.cos(math.pi * step / 8)) / 2) for step in range(9)]


def mixed(one: str, other: str, share: float) -> str:
    pairs = zip(rgba(one)[:3], rgba(other)[:3], strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


class Brush:
    """Places are fractions of the board's sides, and sizes are fractions of their geometric mean."""

    def __init__(self, width: float, height: float, seed: int) -> None:
        self.width, self.height, self.span = width, height, math.sqrt(width * height)
        self.parts: list[str] = []
        self._chance = random.Random(seed)

    def between(self, low: float, high: float) -> float:
        """Only `random()` gives the same numbers in every release of Python."""
        return low + (high - low) * self._chance.random()

    def cover(self, paint: str) -> None:
        self.parts.append(f'<rect width="{self.width:g}" height="{self.height:g}" fill="{paint}"/>')

    def wash(self, colors: Sequence[str], angle: float = 180) -> None:
        """As a CSS gradient: its ends just reach the corners."""
        across, down = math.sin(math.radians(angle)), -math.cos(math.radians(angle))
        half = (abs(self.width * across) + abs(self.height * down)) / 2
        ends = [(self.width / 2 + across * half * way, self.height / 2 + down * half * way) for way in (-1, 1)]
        self.cover(self.gradient(colors, *ends))

    def gradient(self, colors: Sequence[str], start: Vector, end: Vector) -> str:
        last = max(1, len(colors) - 1)
        stops = "".join(f'<stop offset="{n / last:.3f}" stop-color="{color}"/>' for n, color in enumerate(colors))
        ends = f'x1="{start[0]:.1f}" y1="{start[1]:.1f}" x2="{end[0]:.1f}" y2="{end[1]:.1f}"'
        return self.define("linearGradient", f'gradientUnits="userSpaceOnUse" {ends}', stops)

    def define(self, tag: str, attributes: str, content: str) -> str:
        name = f"backdrop{len(self.parts)}"
        self.parts.append(f'<{tag} id="{name}" {attributes}>{content}</{tag}>')
        return f"url(#{name})"

    def glow(
        self, x: float, y: float, size: float, color: str, opacity: float = 1, flat: float = 1, turn: float = 0
    ) -> None:
        stops = (f'<stop offset="{at}" stop-color="{color}" stop-opacity="{on * opacity:.3f}"/>' for at, on in _FALLOFF)
        paint, radius = self.define("radialGradient", "", "".join(stops)), size * self.span
        place = f"translate({x * self.width:.1f} {y * self.height:.1f}) rotate({turn:.1f})"
        self.parts.append(f'<ellipse rx="{radius:.1f}" ry="{radius * flat:.1f}" transform="{place}" fill="{paint}"/>')

    def disc(self, x: float, y: float, size: float, paint: str, opacity: float = 1, stroke: str = "none") -> None:
        place = f'cx="{x * self.width:.1f}" cy="{y * self.height:.1f}" r="{size * self.span:.2f}"'
        edge = "" if stroke == "none" else f' stroke="{stroke}" stroke-width="{self.span / 600:.2f}"'
        self.parts.append(f'<circle {place} fill="{paint}" fill-opacity="{opacity:.2f}"{edge}/>')

    def path(self, data: str, paint: str) -> None:
        self.parts.append(f'<path d="{data}" fill="{paint}"/>')

    def ridge(self, y: float, swing: float, bends: int, colors: Sequence[str], *, sharp: bool = False) -> None:
        """A skyline from side to side, filled down to the bottom."""
        bends = min(60, max(2, round(bends * math.sqrt(self.width / self.height))))
        places = ((step + self.between(-0.25, 0.25)) / bends for step in range(-1, bends + 2))
        points = [
            (x * self.width, (y + swing * self.between(0.1, 1) * (-1) ** step) * self.height)
            for step, x in enumerate(places, int(self.between(0, 2)))
        ]
        paint = self.gradient(colors, (0, (y - swing) * self.height), (0, min(1, y + 0.3) * self.height))
        line = polyline(points) if sharp else spline(points)
        self.path(f"{line}V{self.height:g}H{points[0][0]:.1f}Z", paint)

    def blob(self, x: float, y: float, size: float, colors: Sequence[str]) -> None:
        x, y, size, start = x * self.width, y * self.height, size * self.span, self.between(0, math.tau)
        bulges = [(order, self.between(0.04, 0.4 / order), self.between(0, math.tau)) for order in (2, 3)]
        points = []
        for angle in (step * math.tau / 120 for step in range(120)):
            reach = size * (1 + sum(depth * math.sin(order * angle + phase) for order, depth, phase in bulges))
            points.append((x + math.cos(angle) * reach, y + math.sin(angle) * reach))
        ends = [(x + math.cos(start) * size * way, y + math.sin(start) * size * way) for way in (-1, 1)]
        self.path(polyline(points) + "Z", self.gradient(colors, *ends))

    def stars(self, count: int, lowest: float = 1, colors: Sequence[str] = ("#ffffff",)) -> None:
        for number in range(count):
            x, y, brightness = self.between(0, 1), self.between(0, lowest), self.between(0, 1) ** 5
            color = colors[number % len(colors)]
            if brightness > 0.9:
                self.glow(x, y, 0.012, color, 0.35)
            self.disc(x, y, 0.0006 + 0.0016 * brightness, color, self.between(0.3, 0.8) + 0.2 * brightness)
