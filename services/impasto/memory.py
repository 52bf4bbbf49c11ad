"""Keeping a long-lived process's memory level."""

import ctypes
import gc


def tune_collector() -> None:
    """Records hold no cycles, so frequent collections would only walk them. Call this once imports are done."""
    gc.freeze()
    gc.set_threshold(20_000, 4, 500)  # The middle one walks all that is new, and holds everything up while it does.


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it unless asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
