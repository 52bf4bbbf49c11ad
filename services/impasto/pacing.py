"""Keeping long work from holding up the event loop."""

import asyncio
import contextvars
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")
_SLICE_SECONDS = 0.005
_URGENT = ThreadPoolExecutor(thread_name_prefix="urgent")


class Pacer:
    """For work that must stay on the loop's thread: it lets other tasks run every few milliseconds."""

    __slots__ = ("_due", "_slice")

    def __init__(self, seconds: float = _SLICE_SECONDS) -> None:
        self._slice, self._due = seconds, time.monotonic() + seconds

    def is_due(self) -> bool:
        return time.monotonic() > self._due

    async def pause(self) -> None:
        if self.is_due():
            await asyncio.sleep(0)
            self._due = time.monotonic() + self._slice


async def compute(large: bool, work: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """Run pure work in a thread if it is large. For a small piece the trip costs more than the work."""
    return await asyncio.to_thread(work, *args, **kwargs) if large else work(*args, **kwargs)


def urgently(work: Callable[..., _T], *args: object) -> asyncio.Future[_T]:
    """Run work in a thread, without queuing behind `compute`. It is for work that keeps a canvas's people waiting."""
    return asyncio.get_running_loop().run_in_executor(_URGENT, contextvars.copy_context().run, work, *args)
