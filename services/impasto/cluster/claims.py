"""Whose each canvas is. A claim names a node, and holds for as long as that node's lease."""

import asyncio
import contextvars
import time
from collections import OrderedDict
from collections.abc import Collection, Container

from cachetools import LRUCache

from impasto.cluster.leases import Leases
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.outliving import outcome_of

_PREFIX = "canvas."
_KEPT_SECONDS, _KEPT = 3_600, 20_000
"""A claim outlasts its writer, since the node may still have an export or a search of that canvas to hand out."""
_REMEMBERED = 50_000


class Claims:
    def __init__(self, bucket: Bucket, leases: Leases) -> None:
        self._bucket, self._leases = bucket, leases
        self.held: OrderedDict[str, tuple[int, float]] = OrderedDict()
        """Each with its key's revision and when it was last in use, the least recent first."""
        self._others: LRUCache[str, str] = LRUCache(_REMEMBERED)
        self._claiming: dict[str, asyncio.Task[str | None]] = {}

    def known(self, canvas: str) -> str | None:
        """The node that had it when last looked up. That node says so if it no longer has."""
        return self._others.get(canvas)

    async def holder(self, canvas: str) -> str | None:
        entry = await self._bucket.entry(_PREFIX + canvas)
        return entry[0].decode() if entry and await self._leases.is_alive(entry[0].decode()) else None

    async def claim(self, canvas: str) -> str | None:
        """Gives the node that has it, if another does."""
        if canvas not in self._claiming:
            self._claiming[canvas] = asyncio.create_task(self._claim(canvas), context=contextvars.Context())
        return await outcome_of(self._claiming[canvas])

    async def _claim(self, canvas: str) -> str | None:
        try:
            node = self._leases.node
            while True:
                value, revision = await self._bucket.entry(_PREFIX + canvas) or (b"", 0)
                if (holder := value.decode()) not in ("", node) and await self._leases.is_alive(holder):
                    self._others[canvas] = holder
                    return holder
                # Even a claim of this node's own is written again, so that a release in flight cannot take it.
                if written := await self._bucket.replace(_PREFIX + canvas, node.encode(), revision):
                    if node == self._leases.node:
                        self.held[canvas] = written, time.monotonic()
                    return None
        finally:
            del self._claiming[canvas]

    def forget(self, canvas: str) -> None:
        self._others.pop(canvas, None)

    def forget_all_but(self, nodes: Container[str]) -> None:
        for canvas in [canvas for canvas, node in self._others.items() if node not in nodes]:
            del self._others[canvas]

    async def release(self, canvas: str) -> None:
        if held := self.held.pop(canvas, None):
            await self._bucket.delete(_PREFIX + canvas, held[0])

    async def release_unused(self, in_use: Collection[str]) -> None:
        now = time.monotonic()
        due: list[str] = []
        for canvas in self.held.keys() & in_use:
            self.held[canvas] = self.held.pop(canvas)[0], now
        for canvas, (_, used) in self.held.items():
            if used == now or (now - used < _KEPT_SECONDS and len(self.held) - len(due) <= _KEPT):
                break
            due.append(canvas)
        for canvas, revision in [(canvas, self.held.pop(canvas)[0]) for canvas in due]:
            await self._bucket.delete(_PREFIX + canvas, revision)
