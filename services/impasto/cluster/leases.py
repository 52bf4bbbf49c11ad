"""Which nodes are alive. Each renews one key, and the others revoke a key that has stopped changing.

Renewing and revoking are both a compare-and-set on that key, so only one of them can win. No clocks are compared: a
node counts its lease from before it asked for it, and the others count from after they saw it.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import msgspec
import structlog
from msgspec import Struct

from impasto import metrics
from impasto.canvas.refusal import Refusal
from impasto.eventlog.keyvalue import Bucket

BUCKET = "leases"
RENEWALS = 5
"""In the length of one lease."""

_PREFIX = "node."
_REVOKED = b""
_CLOCK_MARGIN = 0.95

_log = structlog.get_logger()


class Lease(Struct):
    seconds: float
    seat: str
    """Stands for a data folder and, after a slash, one of its further workers."""
    host: str
    url: str
    version: str
    time: float = 0
    """Of its latest renewal. This and the three before it are only for people to look at."""


@dataclass(slots=True)
class _Sighting:
    revision: int
    first: float
    repeats: int = 0


async def living(bucket: Bucket) -> dict[str, tuple[Lease, int]]:
    """By node, each lease that has not been revoked, with its key's revision."""
    keys = await bucket.keys(_PREFIX)
    entries = await asyncio.gather(*map(bucket.entry, keys))
    return {
        key.removeprefix(_PREFIX): (msgspec.json.decode(entry[0], type=Lease), entry[1])
        for key, entry in zip(keys, entries, strict=True)
        if entry and entry[0] != _REVOKED
    }


class Leases:
    def __init__(self, bucket: Bucket, address: str, lease: Lease) -> None:
        self._bucket, self._address, self._lease = bucket, address, lease
        self._term = self._revision = 0
        self._seen: dict[str, _Sighting] = {}
        self.beat = lease.seconds / RENEWALS
        self.until = 0.0
        """No other node takes this one's canvases before then, by the monotonic clock."""

    @property
    def node(self) -> str:
        """A process whose lease was revoked carries on as another node, with no claims."""
        return f"{self._address}-{self._term}"

    async def revoke_predecessors(self) -> None:
        """The folder's lock shows that they are dead, so a restart need not wait for their leases."""
        for node, (lease, revision) in (await living(self._bucket)).items():
            if f"{lease.seat}/".startswith(f"{self._lease.seat}/"):
                await self._revoke(node, revision)

    async def renew(self, on_revoked: Callable[[], None], catch_up: Callable[[], Awaitable[None]]) -> None:
        """The lease counts only once `catch_up` has run after the renewal."""
        while True:
            asked, key = time.monotonic(), _PREFIX + self.node
            self._lease.time = time.time()
            if revision := await self._bucket.replace(key, msgspec.json.encode(self._lease), self._revision):
                break
            entry = await self._bucket.entry(key)
            if entry and entry[0] != _REVOKED:  # An earlier renewal was stored, and its answer lost.
                self._revision = entry[1]
            else:
                _log.warning("lease_revoked", node=self.node)
                self._term, self._revision, self.until = self._term + 1, 0, 0
                metrics.LEASES_LOST.add()
                on_revoked()
        self._revision = revision
        await catch_up()
        self.until = asked + self._lease.seconds * _CLOCK_MARGIN

    async def revoke_silent(self) -> set[str]:
        """Gives the nodes that are left. Looks are counted too, so that time with NATS down counts against no one."""
        found, now = await living(self._bucket), time.monotonic()
        self._seen = {node: seen for node, seen in self._seen.items() if node in found}
        for node, (lease, revision) in list(found.items()):
            if (seen := self._seen.get(node)) is None or seen.revision != revision:
                self._seen[node] = _Sighting(revision, now)
                continue
            seen.repeats += 1
            is_silent = seen.repeats >= RENEWALS and now - seen.first >= lease.seconds
            if is_silent and await self._revoke(node, revision):
                _log.warning("node_revoked", node=node)
                del found[node]
        return set(found)

    async def is_alive(self, node: str) -> bool:
        entry = await self._bucket.entry(_PREFIX + node)
        return entry is not None and entry[0] != _REVOKED

    async def give_up(self) -> None:
        self.until = 0
        with suppress(Refusal):  # The others then wait for it to run out.
            if entry := await self._bucket.entry(_PREFIX + self.node, self.beat):
                await self._revoke(self.node, entry[1])

    async def _revoke(self, node: str, revision: int) -> bool:
        """A write, and only then a deletion: NATS does not order a deletion against a compare-and-set in flight."""
        if (revoked := await self._bucket.replace(_PREFIX + node, _REVOKED, revision, self.beat)) is None:
            return False
        await self._bucket.delete(_PREFIX + node, revoked, self.beat)
        return True
