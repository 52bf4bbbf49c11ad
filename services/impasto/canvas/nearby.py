"""What is around a place on a canvas, with a draft's edits laid over it."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from impasto.canvas.drawing import Typesetter
from impasto.canvas.geometry import Box, Vector, centred, entry
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.kinds.arrow import label_size
from impasto.canvas.schema import ELEMENTS, VARIABLES
from impasto.canvas.space import Index, Segment, Space
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.canvas.variables import WIDEST_DAY, values_of, with_values

_T = TypeVar("_T")
_FEW = 8
_STEP = 256
_MAX_STEPS = 100
_LABEL_REACH = 104, 40

SKETCHES = ("line", "freehand", "slot")
"""Kinds that people put over and between other things on purpose."""
_REGION = 800


def is_obstacle(element: Record) -> bool:
    """Whether arrows go round it. A large container is a region that they cross, or all would bunch at its corners."""
    is_region = element.get("verticalAlign") == "top" and max(element["width"], element["height"]) > _REGION
    return not (is_region or element["kind"] in SKETCHES or element.get("removed") or element.get("hidden"))


class Nearby:
    def __init__(self, canvas: Canvas, edited: Mapping[str, dict[str, Record]], typeset: Typesetter) -> None:
        self._canvas, self._edited, self._variables = canvas, edited[ELEMENTS], edited[VARIABLES]
        self._typeset = typeset
        self._index: Index | None = None
        self._label_sizes: dict[str, tuple[float, float]] = {}
        self._unfiled: dict[str, None] = {}
        self._has_drafted_arrows = False
        self.absent: set[str] = set()
        """Elements that have no place yet: those that wait for one, and arrows that wait for a route."""
        self.searches = 0
        """A measure of the work done, for callers that keep to a budget."""

    def element(self, element_id: str) -> Record:
        return self._edited.get(element_id) or self._canvas.elements[element_id]

    def shown(self, element: Record) -> Record:
        """With its variables filled in, for measuring its text."""
        if "{{" not in element["text"] and element["kind"] != "table":
            return element
        return with_values(element, values_of(self._canvas.records[VARIABLES] | self._variables, WIDEST_DAY))

    def note(self, element_id: str) -> None:
        """Call it after each edit of an element."""
        self._unfiled[element_id] = None
        self._label_sizes.pop(element_id, None)
        if KINDS[self._edited[element_id]["kind"]].bindings:
            self._has_drafted_arrows = True

    def has_arrows(self) -> bool:
        return self._has_drafted_arrows or bool(self._canvas.index().segments)

    def boxes(self, page: str, region: Box) -> Iterator[tuple[str, Box]]:
        return self._touching(self._canvas.index().boxes, self._drafted.boxes, page, region)

    def around(self, element_id: str, page: str, region: Box) -> Iterator[tuple[str, Box]]:
        """`boxes`, which may leave out this element. A draft of it alone then needs no index."""
        if len(self._edited) == 1 and element_id in self._edited:
            return self._touching(self._canvas.index().boxes, None, page, region)
        return self.boxes(page, region)

    def solids(self, page: str, region: Box) -> Iterator[tuple[str, Box]]:
        return (pair for pair in self.boxes(page, region) if self.element(pair[0])["kind"] not in SKETCHES)

    def segments(self, page: str, region: Box) -> Iterator[tuple[str, Segment]]:
        return self._touching(self._canvas.index().segments, self._drafted.segments, page, region)

    def labels(self, page: str, region: Box) -> Iterator[tuple[str, Box]]:
        wider = centred(region.centre, region.width + 2 * _LABEL_REACH[0], region.height + 2 * _LABEL_REACH[1])
        for key, centre in self._touching(self._canvas.index().labels, self._drafted.labels, page, wider):
            if (box := centred(centre, *self.label_size(key))).overlaps(region):
                yield key, box

    def label_size(self, arrow_id: str) -> tuple[float, float]:
        if arrow_id not in self._label_sizes:
            self._label_sizes[arrow_id] = label_size(filled(self.shown(self.element(arrow_id))), self._typeset)
        return self._label_sizes[arrow_id]

    def crossed(
        self, page: str, a: Vector, b: Vector, margin: float, spared: Collection[Box]
    ) -> Iterator[tuple[str, Box]]:
        """The obstacles within `margin` of a segment, nearest to `a` first, less those that overlap a spared box."""
        length = math.dist(a, b)
        steps = max(1, math.ceil(length / (_STEP if a[0] != b[0] and a[1] != b[1] else 3 * _STEP)))
        dx, dy = (b[0] - a[0]) / steps, (b[1] - a[1]) / steps
        width, height = abs(dx) + 2 * margin, abs(dy) + 2 * margin
        left, top = a[0] + min(dx, 0) - margin, a[1] + min(dy, 0) - margin
        seen: set[str] = set()
        for step in range(min(steps, _MAX_STEPS)):
            hits, known = [], len(seen)
            for key, box in self.boxes(page, Box(left + dx * step, top + dy * step, width, height)):
                if key not in seen:
                    seen.add(key)
                    share = entry(a, b, box, margin)
                    if share is not None and not any(map(box.overlaps, spared)):
                        hits.append((share, key, box))
            self.searches += (len(seen) - known) // 8
            for _, key, box in sorted(hits):
                if is_obstacle(self.element(key)):
                    yield key, box

    @property
    def _drafted(self) -> Index:
        if self._index is None:
            self._index = Index(_FEW)
        if self._unfiled:
            for key in self._unfiled:
                if key not in self.absent:
                    self._index.put(key, self._edited[key])
            self._unfiled.clear()
        return self._index

    def _touching(
        self, stored: Space[_T], drafted: Space[_T] | None, page: str, region: Box
    ) -> Iterator[tuple[str, _T]]:
        self.searches += 1
        x, y, width, height = region
        edited, absent = self._edited, self.absent
        for pair in stored.touching(page, x, y, x + width, y + height):
            if pair[0] not in edited and pair[0] not in absent:
                yield pair
        for pair in drafted.touching(page, x, y, x + width, y + height) if drafted else ():
            if pair[0] not in absent:
                yield pair
