"""Waiting out a store that is still starting."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from impasto.canvas.refusal import failed
from impasto.eventlog.connection import NatsError

_T = TypeVar("_T")


async def once_up(
    name: str,
    connect: Callable[[], Awaitable[_T]],
    *errors: type[Exception],
    seconds: float = 60,
    hint: str = "See the data folder's logs.",
    has_exited: Callable[[], bool] = lambda: False,
) -> _T:
    """`errors` are those of a store other than NATS, so that a command which needs none does not import its library."""
    deadline = time.monotonic() + seconds
    while_starting: tuple[type[Exception], ...] = (OSError, NatsError, *errors)
    while True:
        try:
            return await connect()
        except while_starting as error:
            if time.monotonic() > deadline or has_exited():
                reason = f"{name} does not answer: {str(error).strip() or type(error).__name__}."
                raise failed("NO_STORE", reason, hint) from None
            await asyncio.sleep(0.02)
