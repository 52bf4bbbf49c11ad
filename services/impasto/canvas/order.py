"""Elements from back to front, read a few at a time."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, islice

from impasto.canvas.catalogue import Level


class Order:
    """A long sorted list with a few levels left out of it and a few put in. It is neither copied nor gone through."""

    def __init__(self, levels: Sequence[Level], without: Iterable[Level] = (), plus: Iterable[Level] = ()) -> None:
        without, plus = set(without), set(plus)
        self._levels, self._without, self._plus = levels, sorted(without - plus), sorted(plus - without)

    def amended(self, without: Iterable[Level], plus: Iterable[Level] = ()) -> "Order":
        """`without` are among its levels, and `plus` are not."""
        return Order(self._levels, [*self._without, *without], [*self._plus, *plus])

    def __len__(self) -> int:
        return len(self._levels) - len(self._without) + len(self._plus)

    def __getitem__(self, span: slice) -> list[str]:
        start, stop, _ = span.indices(len(self))
        return list(islice(self.starting_at(start), max(0, stop - start)))

    def depth(self, level: Level) -> int:
        """How many lie behind it."""
        return bisect_left(self._levels, level) - bisect_left(self._without, level) + bisect_left(self._plus, level)

    def starting_at(self, start: int) -> Iterator[str]:
        """The ids."""
        levels = self._levels
        first = max(0, min(start - len(self._plus), len(levels) - 1))
        known = levels[first] if first else ("", "")
        kept = filterfalse(set(self._without).__contains__, map(levels.__getitem__, range(first, len(levels))))
        merged = heapq.merge(kept, self._plus[bisect_left(self._plus, known) :])
        return (key for _, key in islice(merged, start - self.depth(known), None))
