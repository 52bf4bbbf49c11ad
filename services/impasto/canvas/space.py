"""Finding what lies in a region, at a cost that does not grow with the canvas."""

import sys
from collections.abc import Hashable, Iterator
from itertools import islice, pairwise, product
from typing import Generic, TypeVar

from impasto.canvas.geometry import Box, Vector, along, bounds, route_of
from impasto.canvas.kinds import KINDS
from impasto.canvas.values import Record

_T = TypeVar("_T")
_SMALLEST_CELL = 256
_CROWD = 200
"""A search sees only the newest of a cell's items, so a heap of thousands costs no more than this many."""
_MAX_CELLS = 4_096
_MAX_SEGMENTS = 200

Segment = tuple[Vector, Vector]
_Item = tuple[float, float, float, float, str, _T]
_Grid = dict[tuple[int, int], dict[Hashable, _Item[_T]]]


class Space(Generic[_T]):
    """Grids of several sizes for each page. An item goes in the finest one where it covers only a few cells."""

    def __init__(self, most_loose: int, *, smallest_cell: int = _SMALLEST_CELL, is_thorough: bool = False) -> None:
        """A thorough one overlooks nothing, however long that takes."""
        self._most_loose, self._smallest_cell = most_loose, smallest_cell
        self._crowd, self._most_cells = (sys.maxsize, sys.maxsize) if is_thorough else (_CROWD, _MAX_CELLS)
        self._loose: dict[Hashable, tuple[str, _Item[_T]]] = {}
        """Most drafts have so few items that filing them would cost more than it saves."""
        self._pages: dict[str, dict[int, _Grid[_T]]] = {}
        self._filed: dict[Hashable, tuple[str, _Item[_T]]] = {}

    def __bool__(self) -> bool:
        return bool(self._filed or self._loose)

    def add(self, key: Hashable, page: str, item: _Item[_T]) -> None:
        """An item is its left, top, right and bottom, its element's id, and what a search gives with that."""
        if len(self._loose) < self._most_loose:
            self._loose[key] = page, item
            return
        self._filed[key] = page, item
        size, cells = _cells(item, self._smallest_cell)
        grid = self._pages.setdefault(page, {}).setdefault(size, {})
        for cell in cells:
            grid.setdefault(cell, {})[key] = item

    def absorb(self, other: "Space[_T]") -> None:
        """Take over what another has filed, under keys that are new here. It is far quicker than adding each."""
        self._filed |= other._filed
        for page, grids in other._pages.items():
            for size, cells in grids.items():
                grid = self._pages.setdefault(page, {}).setdefault(size, {})
                for cell in cells.keys() & grid.keys():
                    cells[cell] = grid[cell] | cells[cell]
                grid |= cells

    def discard(self, key: Hashable) -> bool:
        if (filed := self._filed.pop(key, None)) is None:
            return self._loose.pop(key, None) is not None
        size, cells = _cells(filed[1], self._smallest_cell)
        grid = self._pages[filed[0]][size]
        for cell in cells:
            del grid[cell][key]
            if not grid[cell]:
                del grid[cell]
        return True

    def touching(self, page: str, left: float, top: float, right: float, bottom: float) -> Iterator[tuple[str, _T]]:
        """An item may come more than once."""
        for its_page, (x0, y0, x1, y1, element_id, found) in self._loose.values():
            if x0 <= right and left <= x1 and y0 <= bottom and top <= y1 and its_page == page:
                yield element_id, found
        crowd, most_cells = self._crowd, self._most_cells
        for size, grid in self._pages[page].items() if page in self._pages else ():
            columns = range(int(left // size), int(right // size) + 1)
            rows = range(int(top // size), int(bottom // size) + 1)
            count = len(columns) * len(rows)
            for cell in product(columns, rows) if count <= min(most_cells, len(grid)) else islice(grid, most_cells):
                if (items := grid.get(cell)) and (count <= len(grid) or (cell[0] in columns and cell[1] in rows)):
                    seen = items.values() if len(items) <= crowd else islice(reversed(items.values()), crowd)
                    for x0, y0, x1, y1, element_id, found in seen:
                        if x0 <= right and left <= x1 and y0 <= bottom and top <= y1:
                            yield element_id, found


def _cells(item: _Item[_T], size: int) -> tuple[int, Iterator[tuple[int, int]]]:
    left, top, right, bottom, _, _ = item
    while right - left > 2 * size or bottom - top > 2 * size:
        size *= 4
    return size, product(
        range(int(left // size), int(right // size) + 1), range(int(top // size), int(bottom // size) + 1)
    )


class Index:
    """Where the elements that show are."""

    def __init__(self, most_loose: int = 0) -> None:
        self.boxes: Space[Box] = Space(most_loose)
        """All but arrows."""
        self.segments: Space[Segment] = Space(most_loose)
        """Of arrows, whose boxes are mostly empty."""
        self.labels: Space[Vector] = Space(most_loose)
        """The centres of arrows' labels."""

    def absorb(self, other: "Index") -> None:
        self.boxes.absorb(other.boxes)
        self.segments.absorb(other.segments)
        self.labels.absorb(other.labels)

    def put(self, element_id: str, element: Record) -> None:
        page, shows = element["page"], not (element.get("removed") or element.get("hidden"))
        if not KINDS[element["kind"]].bindings:
            self.boxes.discard(element_id)
            if shows:
                x, y, width, height = box = bounds(element)
                self.boxes.add(element_id, page, (x, y, x + width, y + height, element_id, box))
            return
        self.labels.discard(element_id)
        number = 0
        while self.segments.discard((element_id, number)):
            number += 1
        if shows:
            route = route_of(element)
            for number, (a, b) in enumerate(islice(pairwise(route), _MAX_SEGMENTS)):
                item = min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]), element_id, (a, b)
                self.segments.add((element_id, number), page, item)
            if element["text"]:
                x, y = centre = along(route, element.get("labelAt"))
                self.labels.add(element_id, page, (x, y, x, y, element_id, centre))
