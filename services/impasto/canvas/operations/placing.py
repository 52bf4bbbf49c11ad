"""Giving a place to the elements that a call added without one. Nothing that was there moves."""

from itertools import islice

from impasto.canvas.geometry import Box, Vector, bounds, route_of
from impasto.canvas.kinds import KINDS, bound_ids
from impasto.canvas.kinds.shape import label_box
from impasto.canvas.layout.graph import PADDING, Direction
from impasto.canvas.operations.base import Editor
from impasto.canvas.operations.blocks import Block, container_style
from impasto.canvas.placement import GAP, Beside, Placer
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import rounded

_SIDES: dict[Direction, Vector] = {"right": (1, 0), "down": (0, 1), "left": (-1, 0), "up": (0, -1)}
_AROUND_LABEL = 48
_MAX_LAYERED_BLOCKS = 50
_NEIGHBOURS = 8


class Arrows(dict[str, list[str]]):
    """For each element, the live arrows that join it to a live element of its page."""

    def __init__(self, editor: Editor) -> None:
        self._draft = draft = editor.draft
        self._drafted: dict[str, list[str]] = {}
        for key, element in draft.edited[ELEMENTS].items():
            for end in dict.fromkeys(bound_ids(element)):
                self._drafted.setdefault(end, []).append(key)

    def __missing__(self, key: str) -> list[str]:
        draft = self._draft
        stored = sorted(draft.canvas.followers.get(key, set()) - draft.edited[ELEMENTS].keys())
        self[key] = [arrow for arrow in (*stored, *self._drafted.get(key, ())) if self._joins(arrow)]
        return self[key]

    def _joins(self, key: str) -> bool:
        arrow = self._draft.nearby.element(key)
        ends = [self._draft.element(end) for end in bound_ids(arrow)]
        usable = (
            e and not (e.get("removed") or KINDS[e["kind"]].bindings) and e["page"] == arrow["page"] for e in ends
        )
        return len(ends) == 2 and not arrow.get("removed") and all(usable)


def place_waiting(editor: Editor) -> None:
    if editor.waiting:
        placing = Placing(editor)
        groups = placing.groups()
        may_layer = sum(len(parents) > 1 for parents in groups) <= _MAX_LAYERED_BLOCKS
        for parents in groups:
            placing.place(parents, may_layer=may_layer)


class Placing:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._nearby = editor, editor.draft.nearby
        self.arrows = Arrows(editor)
        self._placers: dict[str, Placer] = {}

    def groups(self) -> list[dict[str, str | None]]:
        """What is placed as one: elements that arrows join or containers hold, each with its container among them."""
        waiting, nearby = self._editor.waiting, self._nearby
        leaders = {key: key for key in waiting}
        homes: dict[str, str | None] = {}

        def leader(key: str) -> str:
            while leaders[key] != key:
                leaders[key] = leaders[leaders[key]]
                key = leaders[key]
            return key

        for key, wish in waiting.items():
            homes[key] = homes[wish.parent] if wish.parent in waiting else wish.parent
            if wish.parent in waiting:
                leaders[key] = leader(wish.parent)
        for key in waiting:
            for arrow in self.arrows[key]:
                a, b = bound_ids(nearby.element(arrow))
                if all(end in waiting and waiting[end].near is None for end in (a, b)) and homes[a] == homes[b]:
                    leaders[leader(a)] = leader(b)
        groups: dict[str, dict[str, str | None]] = {}
        for key, wish in waiting.items():
            groups.setdefault(leader(key), {})[key] = wish.parent if wish.parent in waiting else None
        return list(groups.values())

    def place(self, parents: dict[str, str | None], *, may_layer: bool) -> None:
        editor, first = self._editor, next(iter(parents))
        block, wish = Block(editor, parents, self.arrows), editor.waiting[first]
        near, direction = self.neighbours(block, wish.near)
        if len(parents) == 1:
            box = bounds(self._nearby.element(first))
            editor.move(first, self.find(block, box, near, wish.parent))
        else:
            box = block.arrange("layered" if may_layer else "tree", direction, or_tree=True)
            place = self.find(block, box, near, wish.parent)
            block.put(place.x - box.x, place.y - box.y, elbows=True)
        for key in block.ties:
            arrow = self._nearby.element(key)
            others = (other for end in bound_ids(arrow) for other in islice(self.arrows[end], _NEIGHBOURS))
            if "path" not in arrow and any(self._nearby.element(other).get("path") == "elbow" for other in others):
                editor.write(ELEMENTS, key, {"path": "elbow"})

    def neighbours(self, block: Block, near: str | None) -> tuple[list[tuple[str, str | None]], Direction]:
        """The placed elements that a block belongs beside, each with the arrow to it, and the way that those flow."""
        found: list[tuple[str, str | None]] = []
        for key in block.ties:
            ends = bound_ids(self._nearby.element(key))
            found += [(end, key) for end in ends if end not in block and end not in self._editor.waiting]
        if near is not None and near not in self._editor.waiting:
            found = [pair for pair in found if pair[0] == near] or [(near, None)]
        if not found:
            return [], "down"
        drawn = (key for key in self.arrows[found[0][0]][: 4 * _NEIGHBOURS] if key not in self._nearby.absent)
        routes = [route_of(self._nearby.element(key)) for key in islice(drawn, _NEIGHBOURS)]
        # The way that an arrow sets out says more than where it ends up.
        dx, dy = (
            sum((r[1][i] - r[0][i]) / (abs(r[1][0] - r[0][0]) + abs(r[1][1] - r[0][1]) or 1) for r in routes)
            for i in (0, 1)
        )
        return found[:_NEIGHBOURS], max(_SIDES, key=lambda name: _SIDES[name][0] * dx + _SIDES[name][1] * dy)

    def find(self, block: Block, box: Box, near: list[tuple[str, str | None]], parent: str | None) -> Box:
        page = self._nearby.element(block.ids[0])["page"]
        placer = self._placers.setdefault(page, Placer(self._editor.draft, page))
        place = placer.beside(box, self._beside(block, box, near)) if near else None
        if parent is not None:
            return self._inside(placer, box, parent, place)
        return place or placer.anywhere(box, new_row=len(block.ids) > 1)

    def _beside(self, block: Block, box: Box, near: list[tuple[str, str | None]]) -> Beside:
        boxes = list(dict.fromkeys(bounds(self._nearby.element(key)) for key, _ in near))
        labels = [self._nearby.label_size(arrow) for _, arrow in near if arrow]
        gaps = [max([GAP, *(label[axis] + _AROUND_LABEL for label in labels)]) for axis in (0, 1)]
        neighbour, arrow_id = near[0]
        if arrow_id is None:
            return Beside(boxes)
        source, target = bound_ids(self._nearby.element(arrow_id))
        sign, member = (1, target) if source == neighbour else (-1, source)
        centre = block.box(member).centre if block.is_arranged else box.centre
        side = [sign * value for value in _SIDES[self.neighbours(block, neighbour)[1]]]
        return Beside(boxes, side, gaps, (centre[0] - box.centre[0], centre[1] - box.centre[1]))

    def _inside(self, placer: Placer, box: Box, parent: str, wanted: Box | None) -> Box:
        """The container grows right and down if it has to."""
        editor = self._editor
        holder = editor.write(ELEMENTS, parent, container_style(editor, parent))
        frame, title = bounds(holder), label_box(holder, editor.draft.typeset)
        if wanted is not None and frame.encloses(wanted):
            return wanted
        place = placer.inside(box, frame, title.bottom + PADDING - 8 if title else frame.y + PADDING)
        width, height = place.right + PADDING - frame.x, place.bottom + PADDING - frame.y
        size = {"width": rounded(max(holder["width"], width)), "height": rounded(max(holder["height"], height))}
        editor.write(ELEMENTS, parent, size)
        return place
