"""Elbow routes through placed ranks. Each sideways step gets a track of its own in the channel between two ranks."""

from bisect import bisect
from itertools import accumulate, pairwise

from impasto.canvas.geometry import Box, entry
from impasto.canvas.layout.graph import Arrangement, Flow, Graph, Point, Route, share_at
from impasto.canvas.layout.wires import Wire, straighten
from impasto.canvas.routing.search import straightened

_TRACK = 12
_SNAP = 5
_BESIDE_NODE, _BESIDE_LABEL = 28, 12


class Channels:
    """`boxes` has the graph's nodes and then the stops, in a flow that runs downward."""

    def __init__(self, graph: Graph, boxes: list[Box], wires: list[Wire]) -> None:
        self._graph, self._boxes = graph, boxes
        self._holders = {index for index, node in enumerate(graph.nodes) if node.holds}
        middles = {i: round(box.centre[1]) for i, box in enumerate(boxes) if i not in self._holders}
        self._levels = sorted(set(middles.values()))
        self._rank = {index: bisect(self._levels, middle) - 1 for index, middle in middles.items()}
        self._wires = [w for w in wires if all(self._rank[a] + 1 == self._rank[b] for a, b in pairwise(w.stops))]

    def run(self, loops: dict[int, float]) -> Arrangement:
        self._line_up()
        ranks = [self._ranks_of(index) for index in range(len(self._boxes))]
        straighten(self._graph, self._boxes, ranks, loops, self._wires)
        shifts, track_ys = self._widen(self._assign_tracks())
        flow, boxes = Flow(self._graph.direction), []
        for index, box in enumerate(self._boxes):
            first, last = self._ranks_of(index)
            boxes.append(box._replace(y=box.y + shifts[first], height=box.height + shifts[last] - shifts[first]))
        routes = []
        for wire in self._wires:
            upper, lower = boxes[wire.stops[0]], boxes[wire.stops[-1]]
            points = _end(upper, wire.xs[0], upper.bottom)
            for i, track in sorted(wire.tracks.items()):
                y = track_ys[self._rank[wire.stops[i]]] + track * _TRACK
                points += [(wire.xs[i], y), (wire.xs[i + 1], y)]
            points = straightened([*points, *reversed(_end(lower, wire.xs[-1], lower.y))])[
                :: -1 if wire.backward else 1
            ]
            edge = self._graph.edges[wire.edge]
            if edge.target in self._holders:
                points = _up_to(points, boxes[edge.target])
            if edge.source in self._holders:
                points = _up_to(points[::-1], boxes[edge.source])[::-1]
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


def _end(box: Box, x: float, y: float) -> list[Point]:
    if box.x <= x <= box.right:
        return [(x, y)]
    return [(box.x if x < box.x else box.right, box.centre[1]), (x, box.centre[1])]


def _up_to(points: list[Point], box: Box) -> list[Point]:
    """An edge to a container is laid out as one to a node in it, and then cut short."""
    for index, (a, b) in enumerate(pairwise(points)):
        if share := entry(a, b, box):
            return [*points[: index + 1], (a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share)]
    return points
