"""Showing how far long work has got: as a bar on a terminal, and elsewhere as a line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from impasto.archive.progress import Progress

_LINE_SECONDS = 3


@contextmanager
def shown() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        due = time.monotonic() + _LINE_SECONDS

        def line(step: str, done: int, total: int | None) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _LINE_SECONDS
                print(f"{step}: {done / total:.0%}" if total else f"{step}…", file=sys.stderr)

        yield line
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def bar(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                while tasks:
                    bars.remove_task(tasks.popitem()[1])
                tasks[step] = bars.add_task(step, total=total)
            bars.update(tasks[step], completed=done, total=total)

        yield bar
