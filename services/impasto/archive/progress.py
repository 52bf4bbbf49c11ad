"""How long work says how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from impasto.canvas.refusal import failed
from impasto.canvas.values import Record

Progress = Callable[[str, int, int | None], None]
"""Takes the step, how much of it is done, and how much there is if that is known."""


_AT_ONCE = 8
"""Each may have a file of gigabytes in the data folder."""


class Work:
    """What a server's routes are in the middle of."""

    def __init__(self) -> None:
        self._running: dict[object, Record] = {}
        self._count = 0

    def listed(self) -> list[Record]:
        return list(self._running.values())

    @contextmanager
    def tracked(self) -> Iterator[Progress]:
        if self._count >= _AT_ONCE:
            raise failed("BUSY", f"{_AT_ONCE} bundles are being made or opened.", "Try again when one has finished.")
        key = object()

        def progress(step: str, done: int, total: int | None) -> None:
            self._running[key] = {"step": step, "done": done, "total": total}

        self._count += 1
        try:
            yield progress
        finally:
            self._count -= 1
            self._running.pop(key, None)
