"""A grid that finds the elements in a region."""

from collections.abc import Iterator

from impasto.canvas.geometry import Box, bounds
from impasto.canvas.values import Record

_CELL = 512
_MAX_CELLS = 64

_Cell = tuple[str, int, int] | str
"""A page with a column and row or, for boxes too large to file cell by cell, the page alone."""


class Space:
    def __init__(self) -> None:
        self._cells: dict[_Cell, dict[str, Box]] = {}
        self._filed: dict[str, list[_Cell]] = {}

    def put(self, element_id: str, element: Record) -> None:
        for cell in self._filed.pop(element_id, ()):
            del self._cells[cell][element_id]
            if not self._cells[cell]:
                del self._cells[cell]
        if not element.get("removed"):
            box = bounds(element)
            cells = self._filed[element_id] = _cells(element["page"], box) or [element["page"]]
            for cell in cells:
                self._cells.setdefault(cell, {})[element_id] = box

    def touching(self, page: str, region: Box) -> Iterator[tuple[str, Box]]:
        """An element may come more than once."""
        cells = _cells(page, region) or [cell for cell in self._cells if isinstance(cell, tuple) and cell[0] == page]
        for cell in (*cells, page):
            for element_id, box in self._cells.get(cell, {}).items():
                if box.touches(region):
                    yield element_id, box


def _cells(page: str, box: Box) -> list[_Cell]:
    columns = range(int(box.x // _CELL), int(box.right // _CELL) + 1)
    rows = range(int(box.y // _CELL), int(box.bottom // _CELL) + 1)
    if len(columns) * len(rows) > _MAX_CELLS:
        return []
    return [(page, column, row) for column in columns for row in rows]
