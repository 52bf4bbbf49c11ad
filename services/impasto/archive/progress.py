"""How long work says how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from impasto.canvas.values import Record

Progress = Callable[[str, int, int | None], None]
"""Takes the step, how much of it is done, and how much there is if that is known."""


class Work:
    """What a server's routes are in the middle of."""

    def __init__(self) -> None:
        self._running: dict[object, Record] = {}

    def listed(self) -> list[Record]:
        return list(self._running.values())

    @contextmanager
    def tracked(self) -> Iterator[Progress]:
        key = object()

        def progress(step: str, done: int, total: int | None) -> None:
            self._running[key] = {"step": step, "done": done, "total": total}

        try:
            yield progress
        finally:
            self._running.pop(key, None)
