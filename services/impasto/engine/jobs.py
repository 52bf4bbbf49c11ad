"""What waits for a canvas's writer, and the order in which calls get their turn."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Any

from msgspec import Struct

from impasto.canvas.actors import Actor
from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.values import Record
from impasto.engine.history import Evidence
from impasto.engine.request import Request
from impasto.eventlog.events import Event
from impasto.sync.peer import Peer

_MAX_CALLS, _MAX_BYTES = 1_000, 32 * 1024 * 1024
"""What one user may have waiting for one canvas."""
_MAX_USERS_AT_LIMIT = 4
_SMALL_COST, _LARGE_COST = 200, 20_000
"""Added to its size. A few bytes that ask for a layout can be as much work as a long list of operations."""


@dataclass(slots=True, eq=False)
class CommandJob:
    request: Request
    evidence: Evidence
    gather: Callable[[], Awaitable[Evidence]] | None
    """Gives new evidence, for a call that has waited so long that its own is stale."""
    is_large: bool
    answer: asyncio.Future[Record]
    event: Event | None = None


class UpdateJob(Struct, gc=False):
    peer: Peer
    update: bytes
    is_resync: bool


class Calls:
    """Weighted fair queueing: each actor gets an equal share, in bytes of arguments, and its calls keep their order.

    Calls go in the order in which they would end if all actors were served at once. So a small call goes ahead of
    others' large ones, however many of those are waiting.
    """

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, int, CommandJob]] = []
        """Each with the share at which it would end, its place among arrivals, and its cost."""
        self._arrivals = 0
        self._share = 0.0
        """How much each actor would have been served by now."""
        self._ends: dict[Actor, float] = {}
        """Of the last call of each actor who would still be being served."""
        self._taken: list[tuple[float, int, float, Actor]] = []
        """A heap of the calls that were taken before they would have ended."""
        self._held: dict[str, tuple[int, int]] = {}
        """The number and size of each user's calls."""
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[CommandJob]:
        return (job for *_, job in self._heap)

    def add(self, job: CommandJob) -> None:
        actor, size = job.request.actor, len(job.request.arguments)
        calls, held = self._held.get(actor.user, (0, 0))
        if calls >= _MAX_CALLS or held >= _MAX_BYTES:
            raise too_busy("of your calls")
        if len(self._heap) >= _MAX_USERS_AT_LIMIT * _MAX_CALLS or self._bytes >= _MAX_USERS_AT_LIMIT * _MAX_BYTES:
            raise too_busy("calls")
        self._held[actor.user] = calls + 1, held + size
        self._bytes += size
        cost = size + (_LARGE_COST if job.is_large else _SMALL_COST)
        end = self._ends[actor] = max(self._ends.get(actor, 0), self._share) + cost
        self._arrivals += 1
        heappush(self._heap, (end, self._arrivals, cost, job))

    def first(self) -> CommandJob:
        return self._heap[0][3]

    def pop(self) -> CommandJob:
        end, arrival, cost, job = heappop(self._heap)
        actor, size = job.request.actor, len(job.request.arguments)
        self._share = max(self._share + cost / len(self._ends), end - cost)
        # A small call counts as over at once, or a stream of them under ever new names would hold the share back.
        heappush(self._taken, (end if job.is_large else 0, arrival, end, actor))
        while self._taken and (self._taken[0][0] <= self._share or not self._heap):
            _, _, end, served = heappop(self._taken)
            if self._ends.get(served) == end:
                del self._ends[served]
        calls, held = self._held.pop(actor.user)
        if calls > 1:
            self._held[actor.user] = calls - 1, held - size
        self._bytes -= size
        return job


def too_busy(what: str) -> Refusal:
    reason = f"Too many {what} are waiting for this canvas, so nothing was done."
    return failed("BUSY", reason, "Wait for the answers to earlier calls, then try again.")


def settle(future: asyncio.Future[Any], outcome: Record | Exception) -> None:
    """Its caller may have gone."""
    if future.done():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
