"""Letting gRPC writes that come together go on together.

grpcio hands over one call for every few turns of the loop, however many are waiting. Each would then reach its writer
nearly alone, and pay for an append and an fsync of its own.
"""

import asyncio

_LARGEST_GROUP = 64
_MOST_QUIET_SECONDS = 0.008
_QUIET_SECONDS = 0.0005
"""For each call that a group expects. With no arrival for that long it goes as it is, and sets the next one's size."""


class Gathering:
    """A group is as large as the number of calls that were lately under way at once, so a lone caller never waits."""

    def __init__(self) -> None:
        self._under_way = 0
        self._expected = 1
        self._held: list[asyncio.Future[None]] = []
        self._timer: asyncio.TimerHandle | None = None

    async def __aenter__(self) -> None:
        self._expected = min(_LARGEST_GROUP, max(self._expected, self._under_way + len(self._held) + 1))
        if len(self._held) + 1 >= self._expected:
            self._release()
        else:
            self._held.append(released := asyncio.get_running_loop().create_future())
            if self._timer is None:
                self._wait_for_quiet()
            await released
        self._under_way += 1

    async def __aexit__(self, *_: object) -> None:
        self._under_way -= 1

    def _wait_for_quiet(self) -> None:
        seconds = min(_QUIET_SECONDS * self._expected, _MOST_QUIET_SECONDS)
        self._timer = asyncio.get_running_loop().call_later(seconds, self._review, len(self._held))

    def _review(self, known: int) -> None:
        if len(self._held) > known:
            self._wait_for_quiet()
        else:
            self._expected = known
            self._release()

    def _release(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        held, self._held, self._timer = self._held, [], None
        for released in held:
            if not released.done():
                released.set_result(None)
