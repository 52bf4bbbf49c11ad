"""Keeping a long-lived process's memory level."""

import ctypes
import gc
import time

_COLLECT_SECONDS, _COLLECT_SHARE = 120, 1 / 2_000
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None)


def tune_collector() -> None:
    """Records hold no cycles, so frequent collections would only walk them. Call this once imports are done."""
    gc.freeze()
    gc.set_threshold(20_000, 4, 500)  # The middle one walks all that is new, and holds everything up while it does.


class OldGarbage:
    """A socket or a canvas that lasted a while leaves cycles that only a full collection frees.

    Python counts objects to time those, and would let gigabytes pass first. One holds everything up, so the longer it
    takes, the longer the wait for the next.
    """

    def __init__(self) -> None:
        self._due = time.monotonic() + _COLLECT_SECONDS

    def collect_if_due(self) -> None:
        if time.monotonic() > self._due:
            started = time.thread_time()
            gc.collect()
            self._due = time.monotonic() + max(_COLLECT_SECONDS, (time.thread_time() - started) / _COLLECT_SHARE)


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it unless asked."""
    if _TRIM:
        _TRIM(0)
