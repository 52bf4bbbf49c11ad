"""Finding free room for an element that was given no position."""

from collections.abc import Iterator
from itertools import chain, islice

from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.kinds import bound_ids
from impasto.canvas.schema import ELEMENTS, SETTINGS, SETTINGS_ID
from impasto.canvas.space import Space
from impasto.canvas.values import Record

_GAP = 60
_CLEARANCE = 20
_ROW_WIDTH = 1200
_RINGS = 4
_LOOK_BACK = 200


class Placer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._drafted: Space | None = None

    def note(self, element_id: str, element: Record) -> None:
        if self._drafted is not None:
            self._drafted.put(element_id, element)

    def find(self, element_id: str, element: Record, near: Box | None) -> Record:
        """Beside `near` where there is room. Otherwise in reading order, after the element added last."""
        page, box = element["page"], bounds(element)
        around = (
            (place for place in _around(near, box) if self._obstacle(element_id, page, place) is None) if near else ()
        )
        place = next(iter(around), None) or self._flow(element_id, page, box, near or self._latest(element_id, page))
        return {"x": round(element["x"] + place.x - box.x), "y": round(element["y"] + place.y - box.y)}

    def _flow(self, element_id: str, page: str, box: Box, after: Box | None) -> Box:
        width = self._draft.all(SETTINGS)[SETTINGS_ID]["width"]
        left, right = (_GAP, width - _CLEARANCE) if width else (0, _ROW_WIDTH)
        place = box._replace(x=max(left, after.right + _GAP), y=after.y) if after else box._replace(x=left, y=left)
        next_row = after.bottom if after else None
        while True:
            if place.right > right and next_row is not None:
                place, next_row = place._replace(x=left, y=next_row + _GAP), None
            obstacle = self._obstacle(element_id, page, place)
            if obstacle is None:
                return place
            place = place._replace(x=obstacle.right + _GAP)
            next_row = obstacle.bottom if next_row is None else min(next_row, obstacle.bottom)

    def _latest(self, element_id: str, page: str) -> Box | None:
        draft = self._draft
        for key in islice(chain(reversed(draft.edited[ELEMENTS]), reversed(draft.canvas.elements)), _LOOK_BACK):
            other = draft.element(key)
            if other and key != element_id and other["page"] == page and not (other.get("removed") or bound_ids(other)):
                return bounds(other)
        return None

    def _obstacle(self, element_id: str, page: str, place: Box) -> Box | None:
        canvas, edited = self._draft.canvas, self._draft.edited[ELEMENTS]
        canvas.space = canvas.space or _space_of(canvas.elements)
        self._drafted = self._drafted or _space_of(edited)
        region = place.grown(_CLEARANCE)
        stored = (pair for pair in canvas.space.touching(page, region) if pair[0] not in edited)
        for key, box in chain(self._drafted.touching(page, region), stored):
            # A bound arrow's box is mostly empty, and a long one would rule out half the page.
            if key != element_id and not bound_ids(edited.get(key) or canvas.elements[key]):
                return box
        return None


def _space_of(elements: dict[str, Record]) -> Space:
    space = Space()
    for element_id, element in elements.items():
        space.put(element_id, element)
    return space


def _around(near: Box, box: Box) -> Iterator[Box]:
    """Places in rings around a neighbour: right, below, left, above, then the corners."""
    x, y = near.centre
    for ring in range(_RINGS):
        dx = (near.width + box.width) / 2 + _GAP + ring * (box.width + _GAP)
        dy = (near.height + box.height) / 2 + _GAP + ring * (box.height + _GAP)
        for i, j in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)):
            yield box._replace(x=x + i * dx - box.width / 2, y=y + j * dy - box.height / 2)
