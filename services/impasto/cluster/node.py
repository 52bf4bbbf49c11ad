"""This process as one node among several."""

import asyncio
import contextvars
import os
import random
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, closing, suppress
from importlib.metadata import version
from typing import TypeVar
from weakref import WeakValueDictionary

import structlog

from impasto.canvas.refusal import Refusal, failed, internal
from impasto.cluster.channel import BrokenError, Channel, UndeliveredError
from impasto.cluster.claims import Claims
from impasto.cluster.cluster import Cluster, Moved, refuse, unconfirmed
from impasto.cluster.leases import BUCKET, RENEWALS, Lease, Leases, living
from impasto.cluster.links import Links
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.log import EventLog

_T = TypeVar("_T")
_LEASE_SECONDS = 5
_PATIENCE_SECONDS = 15
"""Longer than NATS takes to elect a leader, and than a dead node keeps its canvases."""
_FAREWELL_SECONDS = 5
_HOPELESS = 12

_log = structlog.get_logger()


class Node(Cluster):
    is_shared = True

    def __init__(self, log: EventLog, bucket: Bucket, lease: Lease) -> None:
        super().__init__()
        self._log, self._bucket, self._seconds = log, bucket, lease.seconds
        self._links = Links(log, self._accept, lease.seconds / RENEWALS)
        self._leases = Leases(bucket, self._links.address, lease)
        self._claims = Claims(bucket, self._leases)
        self._others: set[str] = set()
        self._renewed = asyncio.Event()
        self._keeping: list[asyncio.Task[None]] = []
        self._serving: set[asyncio.Task[None]] = set()
        self._working: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._failed_renewals = 0
        self._is_leaving = self._has_left = False

    @classmethod
    async def on(cls, log: EventLog, seat: str, url: str) -> "Node":
        seconds = float(os.environ.get("IMPASTO_LEASE_SECONDS") or _LEASE_SECONDS)
        return cls(log, await log.bucket(BUCKET), Lease(seconds, seat, socket.gethostname(), url, version("impasto")))

    async def join(self) -> None:
        await self._leases.revoke_predecessors()
        await self._links.listen()
        await self._renew()
        self._keeping = [asyncio.create_task(self._every_beat(work)) for work in (self._renew, self._look_around)]

    async def hand_over(self, finish: Callable[[], Awaitable[None]]) -> None:
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(self._leases.beat):
                self._others = (await living(self._bucket)).keys() - {self.node}
        if self._others:
            self._is_leaving = True
            await finish()
            await self._give_up()

    async def leave(self) -> None:
        if self._serving:
            await asyncio.wait(self._serving, timeout=_FAREWELL_SECONDS)
        await self._give_up()
        await self._links.close()

    async def _give_up(self) -> None:
        if not self._has_left:
            self._is_leaving = True
            for task in self._keeping:
                task.cancel()
            self._lose_claims()
            await self._leases.give_up()
            self._has_left = True
            self._renewed.set()

    @property
    def node(self) -> str:
        return self._leases.node

    @property
    def is_in_force(self) -> bool:
        return time.monotonic() < self._leases.until and not self._is_leaving

    async def in_force(self) -> None:
        await self._once_renewed(lambda: self.is_in_force or self._has_left)

    async def leased(self) -> None:
        await self._once_renewed(lambda: time.monotonic() < self._leases.until)

    async def _once_renewed(self, is_enough: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not is_enough():
            # Once the lease is long gone, callers are told at once, so that they do not pile up.
            if time.monotonic() > deadline or self._failed_renewals > _HOPELESS or not self._log.is_connected:
                reason = "This node cannot renew its lease in the event log, so nothing was done."
                raise failed("LOG_UNAVAILABLE", reason, "Try again soon.")
            self._renewed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._renewed.wait(), self._leases.beat)

    def holds(self, canvas: str) -> bool:
        return canvas in self._claims.held and self.is_in_force

    def check_not_elsewhere(self, canvas: str) -> None:
        if node := self._claims.known(canvas):
            raise Moved(canvas, node)

    async def claim(self, canvas: str) -> None:
        while not self.holds(canvas):
            await self.in_force()
            self.check_not_elsewhere(canvas)
            if self._has_left:  # Whichever node is asked takes it.
                raise Moved(canvas, await self.holder(canvas) or await self._any_other())
            if canvas not in self._claims.held and (node := await self._claims.claim(canvas)):
                raise Moved(canvas, node)

    @asynccontextmanager
    async def alone(self, work: str) -> AsyncIterator[None]:
        async with self._working.setdefault(work, asyncio.Lock()):  # Or the first to end would release the other's.
            await self.claim(work)
            try:
                yield
            finally:
                with suppress(Refusal):  # A claim that stays behind only sends a repeat here.
                    await self._claims.release(work)

    async def holder(self, canvas: str) -> str | None:
        return await self._claims.holder(canvas)

    async def release_unused(self, in_use: Collection[str]) -> None:
        with suppress(Refusal):  # A claim that stays behind only sends the next request here.
            await self._claims.release_unused(in_use)

    async def wherever(
        self, here: Callable[[], Awaitable[_T]], there: Callable[[str], Awaitable[_T]], repeatable: Callable[[], bool]
    ) -> _T:
        deadline, pause = None, 0.005
        while True:
            try:
                return await here()
            except Moved as error:
                moved = error
            try:
                return await there(moved.node)
            except (Moved, BrokenError) as error:
                self._claims.forget(moved.canvas)
                if not (isinstance(error, Moved | UndeliveredError) or repeatable()):
                    raise unconfirmed() from None
            deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
            if time.monotonic() > deadline:
                raise failed("NODE_UNAVAILABLE", "The node that has this canvas does not answer.", "Try again soon.")
            await asyncio.sleep(pause := min(2 * pause, 0.2))

    def open(self, node: str, topic: str) -> Channel:
        return self._links.open(_address_of(node), topic)

    async def ask_all(self, topic: str, question: bytes = b"") -> list[bytes]:
        async def insist(node: str) -> bytes | None:
            with suppress(TimeoutError):
                async with asyncio.timeout(found[node][0].seconds):
                    while True:
                        with suppress(BrokenError, Refusal):
                            return await self.ask(node, topic, question)
                        with suppress(Refusal):
                            if not await self._leases.is_alive(node):
                                break
                        await asyncio.sleep(self._leases.beat / 4)
            return None

        own, found = await super().ask_all(topic, question), await living(self._bucket)
        answers = await asyncio.gather(*map(insist, sorted(found.keys() - {self.node})))
        return own + [answer for answer in answers if answer is not None]

    def _accept(self, topic: str, channel: Channel) -> None:
        task = asyncio.create_task(self._serve(topic, channel), context=contextvars.Context())
        self._serving.add(task)
        task.add_done_callback(self._serving.remove)

    async def _serve(self, topic: str, channel: Channel) -> None:
        with closing(channel), suppress(BrokenError):
            try:
                if talk := self._talkers.get(topic):
                    await talk(channel)
                else:
                    await channel.send(await self._answerers[topic]((await channel.receive())[1]))
            except Refusal as refusal:
                if isinstance(refusal, Moved):  # The asker may know better, so its next try is looked up afresh.
                    self._claims.forget(refusal.canvas)
                await refuse(channel, refusal)
            except BrokenError:
                raise
            except Exception:
                _log.exception("forwarded_work_crashed", topic=topic)
                await refuse(channel, internal())

    async def _every_beat(self, work: Callable[[], Awaitable[None]]) -> None:
        while not self._has_left:
            await asyncio.sleep(self._leases.beat)
            try:
                async with asyncio.timeout(2 * self._leases.beat):  # NATS drops questions while it elects a leader.
                    await work()
            except (Refusal, TimeoutError) as error:
                _log.warning("leases_unreachable", cause=repr(error))
            except Exception:
                _log.exception("leases_crashed")

    async def _renew(self) -> None:
        grace = self._seconds if self._log.is_connected else 0  # NATS may only be electing a leader.
        if self._failed_renewals and time.monotonic() > self._leases.until + grace:
            self.on_lost()  # This node may be cut off, so its clients are sent to look for another.
        self._failed_renewals += 1
        await self._leases.renew(self._lose_claims, self.catch_up)
        self._failed_renewals = 0
        self._renewed.set()

    async def _look_around(self) -> None:
        others = await self._leases.revoke_silent() - {self.node}
        if gone := self._others - others:
            self._claims.forget_all_but(others)
            self._links.expect_silence({_address_of(node) for node in gone})
        self._others = others

    def _lose_claims(self) -> None:
        self._claims.held.clear()
        self.on_lost()

    async def _any_other(self) -> str:
        if others := sorted((await living(self._bucket)).keys() - {self.node}):
            return random.choice(others)
        raise failed("NODE_UNAVAILABLE", "The server is stopping, and nothing was changed.", "Try again soon.")


def _address_of(node: str) -> str:
    return node.partition("-")[0]
