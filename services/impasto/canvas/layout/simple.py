"""Trees, grids, rows and columns. Each takes linear time. A container's children are arranged as a group."""

import math
from itertools import accumulate
from typing import Literal

from impasto.canvas.geometry import Box, union
from impasto.canvas.layout.graph import PADDING, Arrangement, Edge, Flow, Graph, Route, Size, share_at
from impasto.canvas.routing.search import straightened

Mode = Literal["tree", "grid", "row", "column"]

_STEM = 28
_Group = tuple[dict[int, Box], list[Route]]


def arranged(graph: Graph, mode: Mode, columns: int | None = None) -> Arrangement:
    nodes = graph.nodes
    families: dict[int | None, list[int]] = {}
    for index, node in enumerate(nodes):
        families.setdefault(node.parent, []).append(index)
    edges: dict[int | None, dict[int, Edge]] = {parent: {} for parent in families}
    for number, edge in enumerate(graph.edges):
        if edge.source != edge.target and nodes[edge.source].parent == nodes[edge.target].parent:
            edges[nodes[edge.source].parent][number] = edge
    sizes = [node.size for node in nodes]
    groups: dict[int | None, _Group] = {}
    for parent in reversed(families):
        members = {index: sizes[index] for index in families[parent]}
        if mode == "tree":
            group = _Tree(members, edges[parent], graph).run()
        else:
            across = {"row": len(members), "column": 1}.get(mode) or columns or math.ceil(math.sqrt(len(members)))
            group = _grid(members, edges[parent], across, graph.gap), []
        whole = union(group[0].values())
        title = (0, 0) if parent is None else sizes[parent]
        groups[parent] = _shifted(group, PADDING - whole.x, PADDING + title[1] - whole.y)
        if parent is not None:
            sizes[parent] = max(whole.width, title[0]) + 2 * PADDING, whole.height + title[1] + 2 * PADDING
    boxes: dict[int, Box] = {}
    routes: list[Route] = []
    for parent in families:
        placed, drawn = groups[parent] if parent is None else _shifted(groups[parent], *boxes[parent][:2])
        boxes |= placed
        routes += drawn
    return Arrangement([(*boxes[index],) for index in range(len(nodes))], routes)


def _shifted(group: _Group, dx: float, dy: float) -> _Group:
    boxes = {index: box._replace(x=box.x + dx, y=box.y + dy) for index, box in group[0].items()}
    return boxes, [Route(r.edge, [(x + dx, y + dy) for x, y in r.points], r.label_at) for r in group[1]]


def _grid(sizes: dict[int, Size], edges: dict[int, Edge], columns: int, gap: float) -> dict[int, Box]:
    cells = {index: divmod(number, columns)[::-1] for number, index in enumerate(sizes)}
    centres = []
    for axis in (0, 1):
        extents = [0.0] * (1 + max(cell[axis] for cell in cells.values()))
        for index, cell in cells.items():
            extents[cell[axis]] = max(extents[cell[axis]], sizes[index][axis])
        labels = (e.label[axis] for e in edges.values() if cells[e.source][axis] != cells[e.target][axis])
        step = max([gap, *(math.ceil(extent) + 2 * _STEM for extent in labels if extent)])
        ends = accumulate(extent + step for extent in extents)
        centres.append([end - extent / 2 for end, extent in zip(ends, extents, strict=True)])
    return {
        index: Box(centres[0][column] - sizes[index][0] / 2, centres[1][row] - sizes[index][1] / 2, *sizes[index])
        for index, (column, row) in cells.items()
    }


class _Tree:
    """Each subtree has a band of its own. An edge that would give a node a second parent is no branch."""

    def __init__(self, sizes: dict[int, Size], edges: dict[int, Edge], graph: Graph) -> None:
        self._sizes, self._edges, self._graph = sizes, edges, graph
        outgoing: dict[int, list[int]] = {index: [] for index in sizes}
        for number, edge in edges.items():
            outgoing[edge.source].append(number)
        targets = {edge.target for edge in edges.values()}
        self._roots: list[int] = []
        self._children: dict[int, list[int]] = {}
        self._branch: dict[int, int] = {}
        for root in sorted(sizes, key=targets.__contains__):
            if root not in self._children:
                self._roots.append(root)
                self._children[root] = []
                queue = [root]
                for node in queue:
                    for number in outgoing[node]:
                        if (child := edges[number].target) not in self._children:
                            self._children[child], self._branch[child] = [], number
                            self._children[node].append(child)
                            queue.append(child)

    def run(self) -> _Group:
        if self._graph.direction != "outward":
            return self._grown(self._roots, Flow(self._graph.direction))
        root = self._roots[0]
        limbs = self._children[root]
        weights = [0, *accumulate(sum(not self._children[node] for node, _ in self._walk([limb])) for limb in limbs)]
        half = min(reversed(range(len(weights))), key=lambda count: abs(2 * weights[count] - weights[-1]))
        self._children[root] = limbs[:half]
        right = self._grown(self._roots, Flow("right"))
        self._children[root] = limbs[half:]
        left = self._grown([root], Flow("left"))
        left = _shifted(left, right[0][root].x - left[0][root].x, right[0][root].y - left[0][root].y)
        return right[0] | left[0], right[1] + left[1]

    def _walk(self, roots: list[int]) -> list[tuple[int, int]]:
        """Each node with its depth, level by level."""
        order = [(root, 0) for root in roots]
        for node, depth in order:
            order.extend((child, depth + 1) for child in self._children[node])
        return order

    def _grown(self, roots: list[int], flow: Flow) -> _Group:
        order, children, gap = self._walk(roots), self._children, self._graph.gap
        sizes = {node: flow.size(self._sizes[node]) for node, _ in order}
        labels = {node: flow.size(self._edges[self._branch[node]].label) if depth else (0, 0) for node, depth in order}
        stem = max(_STEM, round(gap * 0.7))
        heights, leads = ([0.0] * (order[-1][1] + 1) for _ in range(2))
        for node, depth in order:
            heights[depth] = max(heights[depth], sizes[node][1])
            leads[depth] = max(leads[depth], stem + (labels[node][1] and math.ceil(labels[node][1]) + 12))
        floors = list(accumulate(lead + height + stem for lead, height in zip(leads, heights, strict=True)))
        bands: dict[int, float] = {}
        middles: dict[int, float] = {}
        offsets: dict[int, float] = {}
        for node, _ in reversed(order):
            half, taken = math.ceil(max(sizes[node][0], labels[node][0]) / 2), 0.0
            for child in children[node]:
                offsets[child], taken = taken, taken + bands[child] + gap * 0.6
            spots = [offsets[child] + middles[child] for child in children[node]] or [half]
            middle = (spots[0] + spots[-1]) / 2
            overhang = max(0, half - middle)
            for child in children[node]:
                offsets[child] += overhang
            middles[node] = middle + overhang
            bands[node] = max(taken - gap * 0.6 + overhang, middles[node] + half)
        lefts = dict(zip(roots, accumulate((bands[root] + gap for root in roots), initial=0), strict=False))
        boxes: dict[int, Box] = {}
        routes = []
        for node, depth in order:
            lefts |= {child: lefts[node] + offsets[child] for child in children[node]}
            x, top = lefts[node] + middles[node], floors[depth] - stem - heights[depth]
            boxes[node] = Box(x - sizes[node][0] / 2, top, *sizes[node])
            if depth:
                parent, bus = boxes[self._edges[self._branch[node]].source], floors[depth - 1]
                points = straightened([(parent.centre[0], parent.bottom), (parent.centre[0], bus), (x, bus), (x, top)])
                at = share_at(points, (x, (bus + top) / 2 - 4)) if labels[node][0] else None
                routes.append(Route(self._branch[node], [flow.point_on_page(*point) for point in points], at))
        return {node: flow.box_on_page(box) for node, box in boxes.items()}, routes
