"""Elbow routes through placed ranks. Each sideways step gets a track of its own in the channel between two ranks."""

from bisect import bisect
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from impasto.canvas.geometry import Box
from impasto.canvas.layout.graph import Arrangement, Flow, Graph, Route, share_at
from impasto.canvas.routing.search import straightened

_TRACK = 12
_PORT = 28
_SNAP = 5
_BESIDE_NODE, _BESIDE_LABEL = 28, 12


@dataclass(slots=True)
class Wire:
    edge: int
    stops: list[int]
    """A box in each rank from the upper end to the lower."""
    label: int | None
    """Which of the stops holds the label."""
    backward: bool
    xs: list[float] = field(default_factory=list)
    tracks: dict[int, int] = field(default_factory=dict)
    """For each stop after which it steps sideways."""


_Port = tuple[Wire, int]


class Channels:
    """`boxes` has the graph's nodes and then the stops, in a flow that runs downward."""

    def __init__(self, graph: Graph, boxes: list[Box], wires: list[Wire]) -> None:
        self._graph, self._boxes = graph, boxes
        self._holders = {index for index, node in enumerate(graph.nodes) if node.holds}
        middles = {i: round(box.centre[1]) for i, box in enumerate(boxes) if i not in self._holders}
        self._levels = sorted(set(middles.values()))
        self._rank = {index: bisect(self._levels, middle) - 1 for index, middle in middles.items()}
        self._wires = [w for w in wires if all(self._rank[a] + 1 == self._rank[b] for a, b in pairwise(w.stops))]

    def run(self) -> Arrangement:
        self._line_up()
        self._place_ports()
        shifts, track_ys = self._widen(self._assign_tracks())
        flow, boxes = Flow(self._graph.direction), []
        for index, box in enumerate(self._boxes):
            first, last = self._ranks_of(index)
            boxes.append(box._replace(y=box.y + shifts[first], height=box.height + shifts[last] - shifts[first]))
        routes = []
        for wire in self._wires:
            points = [(wire.xs[0], boxes[wire.stops[0]].bottom)]
            for i, track in sorted(wire.tracks.items()):
                y = track_ys[self._rank[wire.stops[i]]] + track * _TRACK
                points += [(wire.xs[i], y), (wire.xs[i + 1], y)]
            points = straightened([*points, (wire.xs[-1], boxes[wire.stops[-1]].y)])[:: -1 if wire.backward else 1]
            at = wire.label and share_at(points, (wire.xs[wire.label], boxes[wire.stops[wire.label]].centre[1]))
            routes.append(Route(wire.edge, [flow.point_on_page(*point) for point in points], at))
        return Arrangement([(*flow.box_on_page(box),) for box in boxes[: len(self._graph.nodes)]], routes)

    def _ranks_of(self, index: int) -> tuple[int, int]:
        if index not in self._holders:
            return self._rank[index], self._rank[index]
        box = self._boxes[index]
        return bisect(self._levels, box.y), bisect(self._levels, box.bottom) - 1

    def _line_up(self) -> None:
        """Being a few pixels off a node in the rank above looks like a mistake."""
        rows: dict[int, list[int]] = {}
        for index in range(len(self._graph.nodes)):
            if index not in self._holders:
                rows.setdefault(self._rank[index], []).append(index)
        for upper, lower in pairwise(rows[rank] for rank in sorted(rows)):
            above = [self._boxes[index] for index in upper]
            for index in lower:
                box = self._boxes[index]
                near = [other for other in above if other.x < box.right and box.x < other.right]
                offsets = (o.x - box.x + (o.width - box.width) * share for share in (0.5, 0, 1) for o in near)
                self._boxes[index] = box._replace(x=box.x + next((d for d in offsets if abs(d) <= _SNAP), 0))

    def _place_ports(self) -> None:
        """Spread the wires over each side, then slide their ends where that saves a step."""
        sides: dict[tuple[int, int], list[_Port]] = {}
        for wire in self._wires:
            wire.xs = [self._boxes[stop].centre[0] for stop in wire.stops]
            for end in (0, -1):
                sides.setdefault((wire.stops[end], end), []).append((wire, end))
        for ports in sides.values():
            ports.sort(key=lambda port: port[0].xs[-2 if port[1] else 1])
        for (node, _), ports in sides.items():
            low, high = self._reach(node, len(ports))
            step = min(_PORT, (high - low) // max(1, len(ports) - 1) or (high - low) / len(ports))
            for number, (wire, end) in enumerate(ports):
                wire.xs[end] += (number - (len(ports) - 1) / 2) * step
        for wire in self._wires * 2:
            for i in range(1, len(wire.xs) - 1):
                if abs(wire.xs[i - 1] - self._boxes[wire.stops[i]].centre[0]) <= _SNAP:
                    wire.xs[i] = wire.xs[i - 1]
            for end in sorted((0, -1), key=lambda end: -len(sides[wire.stops[end], end])):
                low, high = self._play(wire, end, sides[wire.stops[end], end])
                if low <= (wanted := wire.xs[-2 if end else 1]) <= high:
                    wire.xs[end] = wanted
            if len(wire.xs) == 2 and wire.xs[0] != wire.xs[1]:
                lows, highs = zip(*(self._play(wire, e, sides[wire.stops[e], e]) for e in (0, -1)), strict=True)
                if max(lows) <= min(highs):
                    wire.xs = [(max(lows) + min(highs)) / 2] * 2

    def _reach(self, node: int, ports: int) -> tuple[float, float]:
        box = self._boxes[node]
        half = max(box.width / 2 - 10, box.width / 4) if self._graph.nodes[node].flat else box.width / 4
        if ports == 1:
            half = min(half, _PORT if self._graph.nodes[node].flat else _SNAP)
        return box.centre[0] - half, box.centre[0] + half

    def _play(self, wire: Wire, end: int, ports: list[_Port]) -> tuple[float, float]:
        """How far an end can slide before it meets a corner or another end."""
        low, high = self._reach(wire.stops[end], len(ports))
        at = next(number for number, port in enumerate(ports) if port[0] is wire)
        if at:
            low = max(low, ports[at - 1][0].xs[end] + _TRACK + 4)
        if at + 1 < len(ports):
            high = min(high, ports[at + 1][0].xs[end] - _TRACK - 4)
        return low, high

    def _assign_tracks(self) -> list[int]:
        """Gives the number of tracks below each rank."""
        steps: list[list[tuple[float, float, Wire, int]]] = [[] for _ in self._levels]
        for wire in self._wires:
            for i, (start, end) in enumerate(pairwise(wire.xs)):
                if start != end:
                    steps[self._rank[wire.stops[i]]].append((start, end, wire, i))
        counts = []
        for waiting in steps:
            # Of two steps the same way, the one that starts further on turns first, and so they do not cross.
            waiting.sort(key=lambda step: (step[0] > step[1], -step[0] if step[0] < step[1] else step[0]))
            done: list[tuple[float, float, int]] = []
            while waiting:
                # A step that comes down where another has yet to turn off would lie on that one.
                clear = (s for s in waiting if not any(o is not s and abs(o[0] - s[1]) < _TRACK / 2 for o in waiting))
                start, end, wire, i = step = next(clear, waiting[0])
                waiting = [other for other in waiting if other is not step]
                left, right = min(start, end) - _TRACK, max(start, end) + _TRACK
                wire.tracks[i] = 1 + max((track for a, b, track in done if a < right and left < b), default=-1)
                done.append((min(start, end), max(start, end), wire.tracks[i]))
            counts.append(1 + max((track for _, _, track in done), default=0))
        return counts

    def _widen(self, tracks: list[int]) -> tuple[list[float], list[float]]:
        """How far each rank moves down to make room for the tracks, and where the first track below it then is."""
        tops: list[float] = list(self._levels)
        bottoms = list(tops)
        beside = [_BESIDE_LABEL] * len(tops)
        for index, box in enumerate(self._boxes):
            first, last = self._ranks_of(index)
            tops[first], bottoms[last] = min(tops[first], box.y), max(bottoms[last], box.bottom)
            if index < len(self._graph.nodes):
                beside[first] = max(_BESIDE_NODE, round(self._graph.gap * 0.7))
        spare = [
            tops[r + 1] - bottoms[r] - beside[r] - beside[r + 1] - (tracks[r] - 1) * _TRACK
            for r in range(len(tops) - 1)
        ]
        shifts: list[float] = [0, *accumulate(max(0, round(-room)) for room in spare)]
        return shifts, [round(bottoms[r] + shifts[r] + beside[r] + max(0, room) / 2) for r, room in enumerate(spare)]
