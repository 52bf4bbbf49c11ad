"""A spatial index laid over another, which it leaves as it is."""

from collections.abc import Iterator
from typing import TypeVar

from impasto.canvas.space import Index, Space
from impasto.canvas.values import Record

_T = TypeVar("_T")


class _Over(Space[_T]):
    def __init__(self, under: Space[_T], covered: dict[str, None]) -> None:
        super().__init__(0)
        self._under, self._covered = under, covered

    def __bool__(self) -> bool:
        return bool(self._under) or super().__bool__()

    def touching(self, page: str, left: float, top: float, right: float, bottom: float) -> Iterator[tuple[str, _T]]:
        for pair in self._under.touching(page, left, top, right, bottom):
            if pair[0] not in self._covered:
                yield pair
        yield from super().touching(page, left, top, right, bottom)


class Overlay(Index):
    def __init__(self, under: Index) -> None:
        self.under = under
        self.covered: dict[str, None] = {}
        """The elements whose places in `under` are out of date."""
        self.boxes = _Over(under.boxes, self.covered)
        self.segments = _Over(under.segments, self.covered)
        self.labels = _Over(under.labels, self.covered)

    def put(self, element_id: str, element: Record) -> None:
        self.covered[element_id] = None
        super().put(element_id, element)
