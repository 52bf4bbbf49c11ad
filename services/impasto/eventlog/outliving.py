"""Work on the log that several callers share, and that goes on when they give up."""

import asyncio
from typing import Any, TypeVar

from impasto.canvas.refusal import Refusal

_T = TypeVar("_T")


async def outcome_of(task: asyncio.Task[_T]) -> _T:
    """With `shield` alone, a refusal that comes after the last caller has gone is logged as a crash."""
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        task.add_done_callback(_raise_unless_refused)
        raise


def _raise_unless_refused(task: asyncio.Task[Any]) -> None:
    if not task.cancelled() and not isinstance(task.exception(), Refusal):
        task.result()
