"""A block of elements: as a graph for a layout, and moved to where the layout puts them."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal

from impasto.canvas.drawing import font_of
from impasto.canvas.geometry import Box, Vector, along, bounds, box_around, centred, entry, length_of, union
from impasto.canvas.kinds import bound_ids, filled
from impasto.canvas.kinds.shape import label_box
from impasto.canvas.layout.graph import Arrangement, Direction, Edge, Graph, Node, share_at
from impasto.canvas.layout.simple import arranged
from impasto.canvas.operations.base import Editor
from impasto.canvas.refusal import invalid
from impasto.canvas.routing.router import Proposed
from impasto.canvas.routing.trip import End
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record

Mode = Literal["layered", "tree", "grid", "row", "column"]

_MAX_LAYERED_NODES = 500
_MAX_LAYERED_EDGES = 1_000
_MAX_DEPTH = 32
_TITLE_WIDTH = 400
_FLAT = ("rectangle", "cylinder")
_CONTAINER_STYLE = {"fill": "#64748b14", "stroke": "#a9b3c3", "strokeWidth": 1, "bold": True}


class Block:
    def __init__(self, editor: Editor, parents: Mapping[str, str | None], arrows: Mapping[str, list[str]]) -> None:
        """`parents` has each member's container within the block, and `arrows` those at each element."""
        self._editor, self._nearby, self._parents = editor, editor.draft.nearby, parents
        self._holders = set(parents.values())
        self.ids = sorted(parents, key=self._depth)
        self._numbers = {key: number for number, key in enumerate(self.ids)}
        touching = dict.fromkeys(arrow for key in parents for arrow in arrows[key])
        within = {key: all(end in parents for end in bound_ids(self._nearby.element(key))) for key in touching}
        self.arrows = [key for key in touching if within[key]]
        self.ties = [key for key in touching if not within[key]]
        """The arrows between the block and other elements."""
        self._arrangement = Arrangement([], [])

    def __contains__(self, key: str) -> bool:
        return key in self._parents

    @property
    def is_arranged(self) -> bool:
        return bool(self._arrangement.boxes)

    def _depth(self, key: str) -> int:
        depth = 0
        while (parent := self._parents[key]) is not None:
            key, depth = parent, depth + 1
            if depth > _MAX_DEPTH:
                raise invalid("TOO_LARGE", f"Containers nest at most {_MAX_DEPTH} deep.", "Use fewer levels.")
        return depth

    def arrange(
        self, mode: Mode, direction: Direction, gap: float = 40, columns: int | None = None, *, or_tree: bool = False
    ) -> Box:
        """Gives the box around the result, which is not on the canvas until `put`."""
        graph = Graph([self._node(key) for key in self.ids], [self._edge(key) for key in self.arrows], direction, gap)
        if mode != "layered" or not graph.edges:
            self._arrangement = arranged(graph, "grid" if mode == "layered" else mode, columns)
        elif len(graph.nodes) <= _MAX_LAYERED_NODES and len(graph.edges) <= _MAX_LAYERED_EDGES:
            # A grid stands in until the worker has answered. That try of the call is thrown away.
            self._arrangement = self._editor.layered(graph) or arranged(graph, "grid")
        if not self.is_arranged and not or_tree:
            reason = (
                f"A layered layout takes at most {_MAX_LAYERED_NODES} elements and {_MAX_LAYERED_EDGES:,} arrows, "
                "and fewer if many arrows are long."
            )
            raise invalid("TOO_LARGE", reason, 'Lay out a part at a time, or use mode "tree" or "grid".')
        if not self.is_arranged:
            self._arrangement = arranged(graph, "tree")
        boxes = [Box(*box) for box in self._arrangement.boxes]
        for route in self._arrangement.routes:
            label = centred(along(route.points, route.label_at), *graph.edges[route.edge].label)
            boxes += [box_around(route.points), label]
        return union(boxes)

    def box(self, key: str) -> Box:
        return Box(*self._arrangement.boxes[self._numbers[key]])

    def _node(self, key: str) -> Node:
        element, parent = self._nearby.element(key), self._parents[key]
        number = None if parent is None else self._numbers[parent]
        if key not in self._holders:
            box = bounds(element)
            return Node((box.width, box.height), number, flat=element.get("shape", "rectangle") in _FLAT)
        full = filled(element | container_style(self._editor, key))
        title = self._editor.draft.typeset(full["text"], font_of(full), _TITLE_WIDTH)
        size = math.ceil(title.width + max(0, 2 * full["padding"] - 24)), math.ceil(title.height + full["padding"] - 8)
        return Node(size if full["text"] else (0, 0), number, holds=True)

    def _edge(self, key: str) -> Edge:
        source, target = (self._numbers[end] for end in bound_ids(self._nearby.element(key)))
        width, height = self._nearby.label_size(key)
        return Edge(source, target, (math.ceil(width), math.ceil(height)))

    def put(self, dx: float, dy: float, *, elbows: bool) -> None:
        editor, dx, dy = self._editor, round(dx), round(dy)
        routes = {route.edge: route for route in self._arrangement.routes}
        paths = {edge: [(x + dx, y + dy) for x, y in route.points] for edge, route in routes.items()}
        for key in self.ids:
            box, element = self.box(key), self._nearby.element(key)
            box = box._replace(x=box.x + dx, y=box.y + dy)
            if key in self._holders:
                fields = box.fields() | container_style(editor, key)
                editor.place(key, fields | self._title_side(key, element | fields, list(paths.values())))
            else:
                editor.move(key, box)
        for edge, key in enumerate(self.arrows):
            arrow = self._nearby.element(key)
            fields = {"path": "elbow"} if elbows and "path" not in arrow else {}
            if key in editor.draft.canvas.elements:  # Bends and anchors were chosen for where the ends used to be.
                fields |= {"waypoints": []} | {name: [0.5, 0.5] for name in ("fromAnchor", "toAnchor") if name in arrow}
            if fields:
                arrow = editor.write(ELEMENTS, key, fields)
            if edge in routes and arrow.get("path") == "elbow" and arrow.get("avoid", True):
                self._propose(key, arrow, paths[edge], routes[edge].label_at)

    def _propose(self, key: str, arrow: Record, points: list[tuple[float, float]], label_at: float | None) -> None:
        """A layout's routes end on boxes. This takes them on to the outlines."""
        label = along(points, label_at)
        for name, tip, before in (("from", 0, 1), ("to", -1, -2)):
            element = self._nearby.element(arrow[name])
            points[tip] = End(points[tip], bounds(element), element).landing(points[before])
        if label_at is not None and length_of(points):
            label_at = share_at(points, (label[0], label[1]))
        self._editor.draft.routes[key] = Proposed(points, label_at)

    def _title_side(self, key: str, container: Record, paths: Sequence[Sequence[Vector]]) -> Record:
        """Left, unless an arrow would cross the title there and not elsewhere."""
        if not self._editor.is_open(key, "align"):
            return {}

        def crossings(align: str) -> int:
            title = label_box(container | {"align": align}, self._editor.draft.typeset)
            return sum(entry(a, b, title, 4) is not None for path in paths for a, b in pairwise(path)) if title else 0

        return {"align": min(("left", "right", "center"), key=crossings)}


def container_style(editor: Editor, key: str) -> Record:
    """A title goes at the top. A container that this call adds also gets the look of one."""
    style = {name: value for name, value in _CONTAINER_STYLE.items() if editor.is_open(key, name)}
    return style | {"verticalAlign": "top", "autoSize": False}
