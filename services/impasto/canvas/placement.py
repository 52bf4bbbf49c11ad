"""Finding free room for an element, or a block of them."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, Vector, bounds, centred, entry
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.shape import label_box
from impasto.canvas.layout.graph import PADDING
from impasto.canvas.schema import ELEMENTS, SETTINGS, SETTINGS_ID

GAP = 60
_CLEARANCE = 20
_ROW_WIDTH = 1200
_RINGS = 4
_LOOK_BACK = 200
_TRIES_IN_ROWS, _TRIES_INSIDE = 40, 400


class Beside(NamedTuple):
    """What a new box should be near."""

    boxes: Sequence[Box]
    side: Vector | None = None
    """The best way to go from the first of them."""
    gaps: Vector = (GAP, GAP)
    focus: Vector = (0, 0)
    """The point to line up with it, counted from the new box's centre."""


class Placer:
    """Each method takes a box and gives the same box elsewhere. What is in `nearby.absent` takes no room."""

    def __init__(self, draft: Draft, page: str) -> None:
        self._draft, self._nearby, self._page = draft, draft.nearby, page
        self._reached: dict[object, Box] = {}
        """Where each kind of search last ended. The next starts there, or many would take quadratic time."""

    def beside(self, box: Box, near: Beside) -> Box:
        places = list(_around(near, box))
        if len(near.boxes) > 1:
            centres = [other.centre for other in near.boxes]
            middle = [sum(values) / len(centres) for values in zip(*centres, strict=True)]
            places.insert(0, centred(middle, box.width, box.height))
            rooms = [
                centred(o.centre, o.width + 2 * near.gaps[0] - 2, o.height + 2 * near.gaps[1] - 2) for o in near.boxes
            ]
            places = [place for place in places if not any(map(place.overlaps, rooms))]
            places.sort(key=lambda place: sum(math.dist(place.centre, centre) ** 2 for centre in centres))
        free = (place for place in places if self.obstacle(place, near.boxes[0]) is None)
        nearest = list(islice(free, 8))
        off_arrows = (place for place in nearest if not self._is_on_arrow(place))
        if found := next(chain(off_arrows, nearest), None):
            return found
        found = self._reached[near.boxes[0]] = self._flow(box, self._reached.get(near.boxes[0], near.boxes[0]))
        return found

    def anywhere(self, box: Box, *, new_row: bool) -> Box:
        """In reading order, after the element added last."""
        found = self._reached[None] = self._flow(box, self._reached.get(None) or self._latest(), new_row=new_row)
        return found

    def inside(self, box: Box, holder: Box, top: float) -> Box:
        """The first free place in a container, from `top` down. With none left, one to which it has room to grow."""

        def others(region: Box) -> Iterator[Box]:
            return (other for _, other in self._nearby.boxes(self._page, region) if not other.encloses(holder))

        last = self._reached.get(holder[:2])
        place, next_row = box._replace(x=holder.x + PADDING, y=last.y if last else top), math.inf
        for _ in range(_TRIES_INSIDE):
            if place.right > holder.right - PADDING and next_row < math.inf:
                place, next_row = place._replace(x=holder.x + PADDING, y=next_row + 2 * _CLEARANCE), math.inf
            if (obstacle := next(others(place.grown(_CLEARANCE)), None)) is None:
                break
            place, next_row = place._replace(x=obstacle.right + 2 * _CLEARANCE), min(next_row, obstacle.bottom)
        self._reached[holder[:2]] = place
        below = Box(holder.x, holder.bottom, holder.width, place.bottom + PADDING - holder.bottom)
        beside = Box(holder.right, holder.y, box.width + 2 * _CLEARANCE, holder.height)
        if below.height > 0 and any(not other.overlaps(holder) for other in others(below)) and not any(others(beside)):
            return box._replace(x=beside.right - PADDING - box.width, y=top)
        return place

    def obstacle(self, place: Box, neighbour: Box | None = None, clearance: float = _CLEARANCE) -> Box | None:
        """A container of the neighbour is none, if the place is well within it and off its title."""
        region = place.grown(clearance)
        for key, box in self._nearby.boxes(self._page, region):
            if neighbour is None or box == neighbour or not (box.encloses(neighbour) and box.encloses(region)):
                return box
            title = label_box(self._nearby.element(key), self._draft.typeset)
            if title is not None and title.overlaps(place):
                return box
        return None

    def _is_on_arrow(self, place: Box) -> bool:
        region = place.grown(_CLEARANCE / 2)
        segments = islice(self._nearby.segments(self._page, region), 100)
        crossed = any(entry(*segment, region) is not None for _, segment in segments)
        return crossed or any(self._nearby.labels(self._page, region))

    def _flow(self, box: Box, after: Box | None, *, new_row: bool = False) -> Box:
        width = self._draft.all(SETTINGS)[SETTINGS_ID]["width"]
        left, right = (GAP, width - _CLEARANCE) if width else (0, _ROW_WIDTH)
        place, next_row = box._replace(x=left, y=after.bottom + GAP if after else left), None
        if after and not new_row:
            place, next_row = box._replace(x=max(left, after.right + GAP), y=after.y), after.bottom
        for _ in range(_TRIES_IN_ROWS):
            if place.right > right and next_row is not None:
                place, next_row = place._replace(x=left, y=next_row + GAP), None
            obstacle = self.obstacle(place) or (place if self._is_on_arrow(place) else None)
            if obstacle is None:
                return place
            place = place._replace(x=obstacle.right + GAP)
            next_row = obstacle.bottom if next_row is None else min(next_row, obstacle.bottom)
        return self._further_down(place._replace(x=left))

    def _further_down(self, place: Box) -> Box:
        """A free place just under something. Strides double and then halve, so a tall crowd takes few of them."""

        def is_free(y: int) -> bool:
            there = place._replace(y=y)
            return self.obstacle(there, clearance=GAP - 1) is None and not self._is_on_arrow(there)

        top, stride = math.ceil(place.y), math.ceil(place.height) + GAP
        while not is_free(top + stride):
            top, stride = top + stride, 2 * stride
        return place._replace(y=top + bisect_left(range(top, top + stride), True, key=is_free))

    def _latest(self) -> Box | None:
        draft = self._draft
        recent = chain(reversed(draft.edited[ELEMENTS]), reversed(draft.canvas.elements))
        for key in islice((key for key in recent if key not in self._nearby.absent), _LOOK_BACK):
            other = self._nearby.element(key)
            if other["page"] == self._page and not (other.get("removed") or KINDS[other["kind"]].bindings):
                return bounds(other)
        return None


def _around(near: Beside, box: Box) -> Iterator[Box]:
    """Places along the best side, then in rings: right, below, left, above and the corners."""
    first = near.boxes[0]
    x, y = first.centre
    dx, dy = (first.width + box.width) / 2 + near.gaps[0], (first.height + box.height) / 2 + near.gaps[1]

    def place(i: float, j: float, ring: int, slide: Vector = (0, 0)) -> Box:
        across = i * (dx + ring * (box.width + GAP)) if i else slide[0] - near.focus[0]
        down = j * (dy + ring * (box.height + GAP)) if j else slide[1] - near.focus[1]
        return centred((x + across, y + down), box.width, box.height)

    if near.side is not None:
        for step in (0, 1, -1, 2, -2):
            slide = step * (box.width + 2 * _CLEARANCE), step * (box.height + 2 * _CLEARANCE)
            yield place(near.side[0], near.side[1], 0, slide)
    for ring in range(_RINGS):
        for i, j in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)):
            yield place(i, j, ring)
