"""Layered layout. Graphviz ranks, orders and places the nodes, and `channels` draws the routes between the ranks.

Graphviz's own square routes ignore labels and containers. So each edge is handed to it as a chain with a stop in
every rank that it passes, one of them as large as its label, and the route is drawn through those stops.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from impasto.canvas.geometry import Box, centred
from impasto.canvas.layout.channels import Channels
from impasto.canvas.layout.graph import PADDING, Arrangement, Flow, Graph, Size
from impasto.canvas.layout.wires import Wire
from impasto.canvas.routing.direct import loop_reach
from impasto.canvas.values import Record

Dot = Callable[[str], Record]
"""Runs Graphviz's dot on a source, and gives its JSON."""

_LANE = 16
_INSET = 10
"""Graphviz sets containers only 8 apart, so each is drawn this much smaller than it is told."""
_POINTS_PER_INCH = 72
_RANKDIR = {"down": "TB", "up": "BT", "right": "LR", "left": "RL", "outward": "LR"}
_MAX_STOPS = 6_000
_SMALL = 40
_LOOSE_IN_A_ROW = 5
_LARGEST_TITLE = 60_000
_TITLE = (
    '<<TABLE FIXEDSIZE="TRUE" WIDTH="{}" HEIGHT="{}" BORDER="0" CELLPADDING="0" CELLSPACING="0">'
    "<TR><TD></TD></TR></TABLE>>"
)
"""An empty label of a given size. No text of a user's reaches Graphviz."""


def layered(graph: Graph, dot: Dot) -> Arrangement:
    """With no boxes, if the edges pass so many ranks that it would take minutes."""
    return _Layered(graph, dot).run()


class _Layered:
    def __init__(self, graph: Graph, dot: Dot) -> None:
        self._graph, self._dot, self._flow = graph, dot, Flow(graph.direction)
        self._margin = max(0, graph.gap - _LANE) / 2
        self._sizes = [node.size for node in graph.nodes]
        self._parents = [node.parent for node in graph.nodes]
        self._leaves: list[list[int]] = [[] for _ in graph.nodes]
        for index, node in enumerate(graph.nodes):
            for holder in () if node.holds else self._line_of(index):
                self._leaves[holder].append(index)
        self._room = self._room_for_loops()

    def run(self) -> Arrangement:
        graph = self._graph
        edges = {
            index: edge
            for index, edge in enumerate(graph.edges)
            if edge.source not in self._line_of(edge.target) and edge.target not in self._line_of(edge.source)
        }
        loose = list(self._loose_pairs())
        # All of a container comes before whatever it points at.
        pairs = [(a, b) for e in edges.values() for a in self._some(e.source) for b in self._some(e.target)]
        found = self._solve([(a, b, 1) for a, b in [*pairs, *loose]], "phase=1")
        ranks = {int(name): int(item["rank"]) for name, item in found.items() if name.isdigit()}
        ends = {
            index: (max(self._some(e.source), key=ranks.__getitem__), min(self._some(e.target), key=ranks.__getitem__))
            for index, e in edges.items()
        }
        wires = self._wires(ends, ranks)
        if len(self._sizes) > _MAX_STOPS:
            return Arrangement([], [])
        links = [(a, b, self._weight(a, b)) for wire in wires for a, b in pairwise(wire.stops)]
        effort = max(0.1, min(1, 300 / len(self._sizes)))
        links += [(a, b, 1) for a, b in loose]

        def placed(order: int) -> list[Box]:
            found = self._solve(links[::order], f"mclimit={effort:.2f};nslimit={4 * effort:.2f}", order)
            return [self._flow.box_from_page(self._box(index, found)) for index in range(len(self._sizes))]

        boxes = placed(1)
        # Where the order is free, Graphviz often picks the reverse of the one that it was given.
        if len(graph.nodes) <= _SMALL and self._order(boxes) < 0:
            boxes = max(boxes, placed(-1), key=self._order)
        return Channels(graph, boxes, wires).run(self._room)

    def _order(self, boxes: list[Box]) -> int:
        """Of the siblings that are side by side, how many more are in the order given than are not."""
        pairs = combinations(zip(self._graph.nodes, boxes, strict=False), 2)
        beside = ((a, b) for (m, a), (n, b) in pairs if m.parent == n.parent and a.y < b.bottom and b.y < a.bottom)
        return sum(1 if a.x < b.x else -1 for a, b in beside)

    def _line_of(self, index: int | None) -> Iterator[int]:
        """A node and the containers around it, innermost first."""
        while index is not None:
            yield index
            index = self._parents[index]

    def _some(self, index: int) -> list[int]:
        leaves = self._leaves[index]
        return leaves if len(leaves) <= 8 else [*leaves[:4], *leaves[-4:]]

    def _room_for_loops(self) -> dict[int, float]:
        labels: dict[int, list[float]] = {}
        for edge in self._graph.edges:
            if edge.source == edge.target:
                labels.setdefault(edge.source, []).append(self._flow.size(edge.label)[0])
        return {index: loop_reach([max(extents)])[0] + max(extents) / 2 for index, extents in labels.items()}

    def _loose_pairs(self) -> Iterator[tuple[int, int]]:
        """Unseen edges that fold many unconnected siblings into a block."""
        joined = {end for edge in self._graph.edges for end in (edge.source, edge.target)}
        families: dict[int | None, list[int]] = {}
        for index, node in enumerate(self._graph.nodes):
            if not node.holds and index not in joined:
                families.setdefault(node.parent, []).append(index)
        for family in families.values():
            if len(family) > _LOOSE_IN_A_ROW:
                yield from zip(family, family[math.ceil(math.sqrt(len(family))) :], strict=False)

    def _wires(self, ends: dict[int, tuple[int, int]], ranks: dict[int, int]) -> list[Wire]:
        """A label needs a rank of its own between two others. Labels share those where they can."""
        edges = self._graph.edges
        spans = {index: range(*sorted((ranks[a], ranks[b]))) for index, (a, b) in ends.items()}
        label_gaps: dict[int, int] = {}
        used: Counter[int] = Counter()
        for index in sorted((i for i in spans if edges[i].label[0] and spans[i]), key=lambda i: len(spans[i])):
            middle = spans[index][(len(spans[index]) - 1) // 2]
            label_gaps[index] = min((not used[gap], abs(gap - middle), gap) for gap in spans[index])[2]
            used[label_gaps[index]] += 1
        wires = []
        for index, (a, b) in ends.items():
            if not spans[index]:
                continue
            around = set(self._line_of(a))
            parent = next((holder for holder in self._line_of(b) if holder in around), None)
            upper, lower = (a, b) if ranks[a] < ranks[b] else (b, a)
            stops, label = [upper], None
            for gap in spans[index]:
                if label_gaps.get(index) == gap:
                    label = len(stops)
                if used[gap]:
                    stops.append(self._stop(edges[index].label if label == len(stops) else (0, 0), parent))
                stops.append(lower if gap == spans[index][-1] else self._stop((0, 0), parent))
            wires.append(Wire(index, stops, label, backward=upper != a))
        return wires

    def _stop(self, size: Size, parent: int | None) -> int:
        self._sizes.append(size)
        self._parents.append(parent)
        return len(self._sizes) - 1

    def _weight(self, a: int, b: int) -> int:
        """The more of a link is between stops, the more it matters that it is straight."""
        real = len(self._graph.nodes)
        return (1, 2, 8)[(a >= real) + (b >= real)]

    def _solve(self, links: list[tuple[int, int, int]], options: str, order: int = 1) -> dict[str, Record]:
        children: dict[int | None, list[int]] = {}
        for index, parent in list(enumerate(self._parents))[::order]:
            children.setdefault(parent, []).append(index)
        lines = [
            f"digraph{{{options};newrank=true;splines=none;rankdir={_RANKDIR[self._graph.direction]}",
            f'nodesep={_LANE / _POINTS_PER_INCH:.4f};ranksep=0.05;node[shape=box,fixedsize=true,label=""]',
            *self._declared(None, children),
            *(f"{a}->{b}[weight={weight}]" for a, b, weight in links),
            "}",
        ]
        return {item["name"]: item for item in self._dot("\n".join(lines))["objects"]}

    def _declared(self, parent: int | None, children: dict[int | None, list[int]]) -> Iterator[str]:
        nodes = self._graph.nodes
        for index in children.get(parent, ()):
            width, height = self._sizes[index]
            if index < len(nodes) and nodes[index].holds:
                room = (round(min(_LARGEST_TITLE, side)) for side in (width + PADDING + 2 * _INSET, height + 1))
                title = _TITLE.format(*room) if width else '""'
                top = "b" if self._graph.direction == "up" else "t"
                margin = max(10, PADDING - self._margin) + _INSET
                yield f"subgraph cluster{index}{{margin={margin:.0f};labelloc={top};label={title}"
                yield from self._declared(index, children)
                yield "}"
                continue
            if index < len(nodes):
                across, along = self._flow.size((2 * (self._margin + self._room.get(index, 0)), PADDING))
                width, height = width + across, height + along
            yield f"{index}[width={width / _POINTS_PER_INCH:.4f},height={height / _POINTS_PER_INCH:.4f}]"

    def _box(self, index: int, found: dict[str, Record]) -> Box:
        """Graphviz's y points up."""
        if cluster := found.get(f"cluster{index}"):
            left, bottom, right, top = (round(float(value)) for value in cluster["bb"].split(","))
            return Box(left, -top, right - left, top - bottom).grown(-_INSET)
        x, y = map(float, found[str(index)]["pos"].split(","))
        return centred((round(x), -round(y)), *self._sizes[index])
