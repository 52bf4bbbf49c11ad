"""A hand that wobbles. Points are complex numbers.

Excalidraw and our client draw with Rough.js. This takes the same random numbers in the same order, so that a seed
gives the same strokes in a server picture as it does there.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

Curve = tuple[complex, complex, complex, complex]
"""A cubic Bézier curve."""
Segment = tuple[complex, complex] | Curve

_HATCH_TURN = 49


class Pen:
    def __init__(self, seed: int, roughness: float, *, twice: bool = True, hits_corners: bool = True) -> None:
        self._seed = self._state = seed
        self.roughness, self.twice, self.hits_corners = roughness, twice, hits_corners

    def chance(self) -> float:
        self._state = self._state * 48271 & 0x7FFFFFFF
        return self._state / 0x80000000

    def slip(self, reach: float) -> complex:
        """A random step, at most `reach` times the roughness along each axis."""
        first = self._state * 48271 & 0x7FFFFFFF
        self._state = first * 48271 & 0x7FFFFFFF
        return complex(first - 0x40000000, self._state - 0x40000000) * (reach * self.roughness / 0x40000000)

    def line(self, start: complex, end: complex, *, twice: bool) -> Iterator[Curve]:
        way, slip = end - start, self.slip
        length = abs(way)
        steadiness = 1 if length < 200 else 0.4 if length > 500 else 1.233334 - 0.0016668 * length
        reach = min(2, length / 10) * steadiness
        for _ in range(1 + twice):
            step, swing = way * (0.2 + self.chance() * 0.2), slip(steadiness / 100)
            bowed = start + complex(swing.real * way.imag, -swing.imag * way.real)
            first = start if self.hits_corners else start + slip(reach)
            bends = bowed + step + slip(reach), bowed + 2 * step + slip(reach)
            yield first, *bends, end if self.hits_corners else end + slip(reach)
            reach /= 2

    def path(self, segments: Iterable[Segment]) -> list[Curve]:
        curves: list[Curve] = []
        for segment in segments:
            if len(segment) == 2:
                curves += self.line(*segment, twice=self.twice)
                continue
            start, first, second, end = segment
            for reach in (2, 2.3)[: 1 + self.twice]:
                curves.append((start, first + self.slip(reach), second + self.slip(reach), end))
        return curves

    def curve(self, points: Sequence[complex]) -> list[Curve]:
        curves = self._wander(points, 1 + self.roughness * 0.2)
        if self.twice:
            curves += Pen(self._seed + 1, self.roughness)._wander(points, 1.5 * (1 + self.roughness * 0.22))
        return curves

    def _wander(self, points: Sequence[complex], reach: float) -> list[Curve]:
        return through([point + self.slip(reach) for point in (points[0], *points, points[-1])])

    def ellipse(self, radii: complex) -> tuple[list[Curve], list[complex]]:
        """In a box at the origin. Gives the strokes, and the points that the first of them passes."""
        size = math.sqrt(math.tau * abs(radii) / math.sqrt(2))
        step = math.tau / math.ceil(max(9, size * 9 / math.sqrt(200)))

        def on(angle: float, share: float = 1) -> complex:
            return radii + complex(radii.real * math.cos(angle), radii.imag * math.sin(angle)) * share

        def lap(reach: float, overlap: float) -> list[complex]:
            start = (self.chance() - 0.5) * self.roughness - math.pi / 2
            stops = [on(start - step, 0.9), *(on(start + n * step) for n in range(round(math.tau / step)))]
            stops += on(start + overlap / 2), on(start + overlap, 0.98), on(start + overlap / 2, 0.9)
            return [stop + self.slip(reach) for stop in stops]

        most = self.roughness * (0.4 + self.chance() * 0.6)
        overlap = step * self.roughness * (0.1 + self.chance() * (most - 0.1))
        if not self.roughness:
            stops = [on(n * step / 4) for n in range(-1, round(math.tau / step) * 4 + 2)]
            return through(stops), stops[1:-2]
        stops = lap(1, overlap)
        return through(stops) + (through(lap(1.5, 0)) if self.twice else []), stops[1:-3]

    def hatch(self, outline: Sequence[complex], style: str, gap: float) -> list[Curve]:
        curves: list[Curve] = []
        aside = cmath.rect(gap / 2, math.radians(90 - _HATCH_TURN))
        for degrees in (_HATCH_TURN, _HATCH_TURN + 90)[: 1 + (style == "cross-hatch")]:
            if self.roughness >= 1:
                self.chance()
            for start, end in _chords(outline, degrees, gap):
                for origin in (start - aside, start + aside) if style == "zigzag" else (start,):
                    curves += self.line(origin, end, twice=True)
        return curves


def _chords(outline: Sequence[complex], degrees: float, gap: float) -> Iterator[tuple[complex, complex]]:
    """The parts of evenly spaced slanting lines that lie inside a polygon."""
    turn = cmath.rect(1, math.radians(degrees))
    corners = [corner * turn for corner in outline]
    top = min(corner.imag for corner in corners)
    rows: dict[int, list[float]] = defaultdict(list)
    for a, b in pairwise([*corners, corners[0]]):
        low, high = (a, b) if a.imag < b.imag else (b, a)
        for row in range(math.ceil((low.imag - top) / gap), math.ceil((high.imag - top) / gap)):
            rows[row].append(low.real + (high.real - low.real) * (top + row * gap - low.imag) / (high.imag - low.imag))
    for row in sorted(rows):
        ends = [complex(round(x), top + row * gap) / turn for x in sorted(rows[row])]
        yield from zip(ends[::2], ends[1::2], strict=False)


def through(points: Sequence[complex]) -> list[Curve]:
    """A Catmull-Rom curve. The first and the last point only steer it."""
    quads = zip(points, points[1:], points[2:], points[3:], strict=False)
    return [(b, b + (c - a) / 6, c - (d - b) / 6, c) for a, b, c, d in quads]


def smooth(points: Sequence[complex]) -> list[Curve]:
    return through([points[0], *points, points[-1]])


def at(curve: Curve, share: float) -> complex:
    start, first, second, end = curve
    rest = 1 - share
    return rest**3 * start + 3 * rest * share * (rest * first + share * second) + share**3 * end


def flattened(segments: Sequence[Segment], steps: int = 8) -> list[complex]:
    points = [segments[0][0]]
    for segment in segments:
        points += [segment[1]] if len(segment) == 2 else [at(segment, (n + 1) / steps) for n in range(steps)]
    return points


def path_data(curves: Iterable[Curve], *, lifts: bool | None = None) -> str:
    """By default the pen lifts where the next curve starts elsewhere. Each time that it does, dashes start afresh."""
    parts, last = [], None
    for a, b, c, d in curves:
        if last is None or (a != last if lifts is None else lifts):
            parts.append(f"M{a.real:.2f} {a.imag:.2f}")
        parts.append(f"C{b.real:.2f} {b.imag:.2f} {c.real:.2f} {c.imag:.2f} {d.real:.2f} {d.imag:.2f}")
        last = d
    return "".join(parts)
