"""Indexes that spare a tool from going through all the elements.

Each is made when it is first asked for, and catches up when it is asked again. Until then a write pays nothing for it.
"""

import threading
import weakref
from abc import ABC, abstractmethod
from bisect import bisect_left, insort
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice

from impasto.canvas.effects import reach_of
from impasto.canvas.frozen import Earlier, Frozen
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.limits import MAX_COORDINATE
from impasto.canvas.space import Space
from impasto.canvas.values import Record

Level = tuple[str, str]
"""An element's z and id, by which elements are sorted from back to front."""
Headings = Callable[[Record], Iterable[Hashable]]
"""Says what an element is listed under."""

_CELL, _COLUMN = 1024, 64


def by_page(element: Record) -> Iterable[str]:
    return (element["page"],)


def by_group(element: Record) -> Iterable[str]:
    return tuple(element.get("groups", ()))


def by_right_edge(element: Record) -> Iterable[tuple[str, float]]:
    """Its page, and roughly how far right it reaches."""
    return ((element["page"], bounds(element).right // _COLUMN),)


class Index(ABC):
    def __init__(self, elements: dict[str, Record], filed_as: Earlier) -> None:
        self._elements, self._filed_as = elements, filed_as
        self._lock = threading.Lock()
        self._unseen = list(reversed(elements))
        """Those that were there before the index was. They are filed first."""

    def catch_up(self) -> None:
        with self._lock:
            self._file(len(self._unseen) + len(self._filed_as))

    def step(self, most: int) -> bool:
        """Catch up a little, unless another thread is doing so. Says whether it is up to date."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            self._file(most)
            return not (self._unseen or self._filed_as)
        finally:
            self._lock.release()

    def _file(self, most: int) -> None:
        for _ in range(most):
            if self._unseen:
                key, before = self._unseen.pop(), None
                self._filed_as.pop(key, None)
            elif self._filed_as:
                key, before = self._filed_as.popitem()
            else:
                break
            self._refile(key, before, self._elements[key])
        if not self._filed_as:
            self._filed_as.clear()  # An emptied dict keeps its size.

    @abstractmethod
    def _refile(self, key: str, before: Record | None, after: Record) -> None: ...


class Listing(Index):
    """The elements under each heading, from back to front."""

    def __init__(self, elements: dict[str, Record], filed_as: Earlier, headings: Headings) -> None:
        super().__init__(elements, filed_as)
        self._headings = headings
        self._lists: dict[Hashable, list[Level]] = {}
        self._lent: set[Hashable] = set()

    def headings(self) -> list[Hashable]:
        self.catch_up()
        return list(self._lists)

    def under(self, heading: Hashable) -> Sequence[Level]:
        """To be read before the canvas changes."""
        self.catch_up()
        return self._lists.get(heading, ())

    def lend(self, heading: Hashable) -> Sequence[Level]:
        """The same, to keep. It is copied only if the order changes."""
        levels = self.under(heading)
        self._lent.add(heading)
        return levels

    def entries(self, element: Record | None) -> set[tuple[Hashable, str]]:
        """Each heading of an element, with its z."""
        if element is None or element.get("removed"):
            return set()
        return {(heading, element["z"]) for heading in self._headings(element)}

    def _refile(self, key: str, before: Record | None, after: Record) -> None:
        old, new = self.entries(before), self.entries(after)
        for heading, z in old - new:
            levels = self._own(heading)
            del levels[bisect_left(levels, (z, key))]
            if not levels:
                del self._lists[heading]
        for heading, z in new - old:
            if (levels := self._own(heading)) and levels[-1] > (z, key):
                insort(levels, (z, key))
            else:
                levels.append((z, key))

    def _own(self, heading: Hashable) -> list[Level]:
        if heading in self._lent or heading not in self._lists:
            self._lent.discard(heading)
            self._lists[heading] = list(self._lists.get(heading, ()))
        return self._lists[heading]


class Regions(Index):
    """Where anything of an element may show. Unlike the writer's index, it has the hidden ones and overlooks none."""

    def __init__(self, elements: dict[str, Record], filed_as: Earlier) -> None:
        super().__init__(elements, filed_as)
        self._space: Space[None] = Space(0, smallest_cell=_CELL, is_thorough=True)

    def touching(self, page: str, region: Box) -> Iterator[str]:
        """An element may come more than once."""
        self.catch_up()
        return (key for key, _ in self._space.touching(page, region.x, region.y, region.right, region.bottom))

    def _refile(self, key: str, before: Record | None, after: Record) -> None:
        self._space.discard(key)
        if not after.get("removed"):
            x, y, width, height = reach_of(after).grown(_label_reach(after))
            self._space.add(key, after["page"], (x, y, x + width, y + height, key, None))


def _label_reach(element: Record) -> float:
    """An arrow's label may lie outside its box. This is the furthest that it can, found without setting the text."""
    if not (element["text"] and KINDS[element["kind"]].bindings):
        return 0
    if "{{" in element["text"]:
        return MAX_COORDINATE
    arrow = filled(element)
    letter: float = arrow["fontSize"] * max(3, arrow["lineHeight"]) + abs(arrow["letterSpacing"])
    return (len(arrow["text"]) + 1) * letter / 2


class Catalogue:
    """Use it only while the canvas stands still: in a look, or in a decision. Those two may run at the same time."""

    def __init__(self, elements: dict[str, Record]) -> None:
        self.elements = elements
        self.watchers: list[weakref.ref[Earlier]] = []
        self._listings: dict[Headings, Listing] = {}
        self._places: dict[str, int] = {}
        self._lock = threading.RLock()

    def note(self, key: str, before: Record | None) -> None:
        """Call it before an element is replaced."""
        for watcher in self.watchers:
            if (earlier := watcher()) is not None:
                earlier.setdefault(key, before)

    def frozen(self) -> Frozen:
        return Frozen(self.elements, self._watch())

    def listing(self, headings: Headings) -> Listing:
        with self._lock:
            if headings not in self._listings:
                self._listings[headings] = Listing(self.elements, self._watch(), headings)
            return self._listings[headings]

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.elements, self._watch())

    def places(self, ids: Iterable[str]) -> list[tuple[int, str]]:
        """The ids in the order of their making, each after its place in that order."""
        places, last = self._places, len(self.elements) - 1
        with self._lock:
            places.update(zip(islice(reversed(self.elements), last + 1 - len(places)), count(last, -1), strict=False))
        return sorted((places[key], key) for key in ids)

    def _watch(self) -> Earlier:
        earlier = Earlier()
        with self._lock:
            self.watchers = [*(watcher for watcher in self.watchers if watcher() is not None), weakref.ref(earlier)]
        return earlier
