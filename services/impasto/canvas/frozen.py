"""The elements of a canvas as they were at one moment, without a copy of them all."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from impasto.canvas.values import Record

_FIRST_STRETCH = 512


class Earlier(dict[str, Record | None]):
    """Each element that has changed since some moment, as it was then. None for one that was not yet made."""


class Frozen(Mapping[str, Record]):
    """Any thread may read it while the writer goes on.

    The writer notes an element in `earlier` before it replaces it in `present`, and this looks in the other order.
    So whenever it finds a later record, it finds the note too.
    """

    def __init__(self, present: dict[str, Record], earlier: Earlier) -> None:
        self.present, self.earlier, self._count = present, earlier, len(present)

    def __getitem__(self, key: str) -> Record:
        if (record := self.earlier.get(key, self.present.get(key))) is None:
            raise KeyError(key)
        return record

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return self.ids_from(0)

    def ids_from(self, start: int) -> Iterator[str]:
        """No element is ever dropped, so places never change. Each stretch is taken at once, as the map may grow."""
        stretch = _FIRST_STRETCH
        while start < self._count:
            yield from list(islice(self.present, start, min(start + stretch, self._count)))
            start, stretch = start + stretch, 4 * stretch

    def items(self) -> Any:
        return self._whole.items()

    def values(self) -> Any:
        return self._whole.values()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets a plain map."""
        return dict, (), None, None, iter(self.items())

    @cached_property
    def _whole(self) -> dict[str, Record]:
        """For going through them all, which is quicker on a copy."""
        return self.copy()

    def copy(self) -> dict[str, Record]:
        whole = self.present.copy()
        for key, record in self.earlier.copy().items():
            if record is None:
                whole.pop(key, None)
            else:
                whole[key] = record
        return whole
