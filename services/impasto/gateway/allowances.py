"""What each token may use of this node: calls and messages a second, and calls, sockets and bytes at once.

The node as a whole allows twice what one token may hold, so that no token can shut the others out, and many tokens
cannot exhaust its memory. docs/limits.md has the figures.
"""

import asyncio
import os
from collections import defaultdict
from functools import cache
from time import monotonic

from impasto.canvas.refusal import Refusal, failed, invalid

MIB = 2**20
SMALL_BYTES = 64 * 1024
"""A body or message up to this size is not counted. The number of calls and sockets bounds those."""

_POLL_SECONDS = 0.1


def _setting(name: str, default: int) -> int:
    given = os.environ.get(name, "").strip()
    if given and not (given.isdecimal() and int(given) > 0):
        raise invalid("INVALID_ARGUMENTS", f"{name} is {given!r}.", "Set it to a whole number above 0.")
    return int(given or default)


class Limits:
    def __init__(self) -> None:
        self.call_rate = _setting("IMPASTO_CALLS_PER_SECOND", 25_000)
        self.message_rate = _setting("IMPASTO_MESSAGES_PER_SECOND", 60_000)
        self.calls = _setting("IMPASTO_CALLS_AT_ONCE", 2_000)
        self.sockets = _setting("IMPASTO_SOCKETS_AT_ONCE", 5_000)
        self.body_bytes = _setting("IMPASTO_MIB_AT_ONCE", 96) * MIB
        self.stall_seconds = _setting("IMPASTO_STALL_SECONDS", 60)


def _refusal(code: str, reason: str) -> Refusal:
    return failed(code, reason, "Nothing was done. Try again in a second.", retryAfter=1)


class Rate:
    """A token bucket that holds a second's worth, kept as the time at which it will be full again."""

    __slots__ = ("_each", "_full_at", "limit")

    def __init__(self, limit: int) -> None:
        self.limit, self._each, self._full_at = limit, 1 / limit, 0.0

    def take(self) -> bool:
        now = monotonic()
        if self._full_at <= now:
            self._full_at = now
        elif self._full_at + self._each > now + 1:
            return False
        self._full_at += self._each
        return True

    async def wait(self) -> None:
        """Take one, in turn with the others that wait."""
        now = monotonic()
        self._full_at = max(self._full_at, now) + self._each
        await asyncio.sleep(self._full_at - now - 1)


class Held:
    """How much of one thing a token, or the whole node, has in hand."""

    __slots__ = ("_limit", "_node", "_what", "used")

    def __init__(self, limit: int, what: str, node: "Held | None" = None) -> None:
        self._limit, self._what, self._node, self.used = limit, what, node, 0

    def share(self) -> "Held":
        return Held(self._limit // 2, self._what, self)

    def check(self, amount: int) -> None:
        """The first is never too much, since other limits say how large one may be."""
        if self.used + amount > self._limit and self.used:
            who, code = ("This token", "RATE_LIMITED") if self._node else ("The server", "BUSY")
            raise _refusal(code, f"{who} is at its limit of {self._what.format(self._limit, self._limit // MIB)}.")
        if self._node:
            self._node.check(amount)

    def add(self, amount: int) -> None:
        self.used += amount
        if self._node:
            self._node.used += amount

    def take(self, amount: int) -> None:
        self.check(amount)
        self.add(amount)


class Allowance:
    def __init__(self, limits: Limits, calls: Held, sockets: Held, bodies: Held, replies: Held) -> None:
        self.calls, self.sockets, self.bodies, self.replies = calls, sockets, bodies, replies
        self.messages = Rate(limits.message_rate)
        self._rate, self._patience = Rate(limits.call_rate), limits.stall_seconds / 2

    def begin(self, held: Held) -> None:
        """Count one more in `calls` or `sockets`. The caller takes it off again."""
        if not self._rate.take():
            raise _refusal("RATE_LIMITED", f"This token is over its limit of {self._rate.limit:,} calls a second.")
        held.take(1)

    async def make_room(self, size: int) -> None:
        """Count a body. It waits its turn unread, so that sending many large files at once is only slower."""
        deadline = monotonic() + self._patience
        while True:
            try:
                return self.bodies.take(size)
            except Refusal:
                if monotonic() > deadline:
                    raise
            await asyncio.sleep(_POLL_SECONDS)


@cache
def allowances() -> defaultdict[str, Allowance]:
    """This process's, by token id."""
    limits = Limits()
    node = (
        Held(2 * limits.calls, "{0:,} calls at once"),
        Held(2 * limits.sockets, "{0:,} open sockets and streams"),
        Held(2 * limits.body_bytes, "{1:,} MiB of requests at once"),
        Held(6 * limits.body_bytes, "{1:,} MiB of replies that have not been read"),
    )
    return defaultdict(lambda: Allowance(limits, *(held.share() for held in node)))
