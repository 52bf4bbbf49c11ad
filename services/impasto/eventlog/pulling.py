"""Reading a stream's messages in order. It pulls, because nats-py's ordered consumer drops some when it overflows."""

import asyncio
import secrets
from collections.abc import AsyncGenerator
from contextlib import suppress

import msgspec
from msgspec import Struct

from impasto.eventlog.connection import NatsError, PassingError, SilenceError, UnheardError
from impasto.eventlog.jetstream import API, JetStream

_MESSAGES, _BYTES = 4096, 4 * 1024 * 1024
_QUIET_SECONDS = 1
_ENDS = (b"404", b"408", b"409")  # Nothing more for now, or the byte limit is reached.


class Pulled(Struct, gc=False):
    subject: str
    data: bytes
    headers: bytes | None
    sequence: int
    pending: int
    """How many more were waiting behind it, on the replica that sent it."""


async def pull(
    jetstream: JetStream, stream: str, subject: str, after: int, *, follow: bool = False
) -> AsyncGenerator[list[Pulled], None]:
    """The messages after a sequence, to the end. With `follow` it goes on, and a quiet second gives an empty batch."""
    reader = _Reader(jetstream, stream, subject, after, follow=follow)
    ahead: asyncio.Future[list[Pulled]] | None = None
    try:
        while (batch := await (ahead or jetstream.persist(stream, reader.read))) or follow:
            # In a backlog, NATS reads the next batch while the caller works through this one.
            is_behind = bool(batch) and batch[-1].pending > 0
            ahead = asyncio.ensure_future(jetstream.persist(stream, reader.read)) if is_behind else None
            yield batch
    finally:
        reader.is_closed = True
        if ahead is not None:  # Not cancelled, which nats-py can swallow. It is on its last try.
            await asyncio.gather(ahead, return_exceptions=True)
        await reader.drop_consumer()


class _Reader:
    """A consumer lives in the memory of one replica. If that dies or falls behind, another goes on from there."""

    def __init__(self, jetstream: JetStream, stream: str, subject: str, after: int, *, follow: bool) -> None:
        self._jetstream, self._client = jetstream, jetstream.client
        self._stream, self._subject, self._after, self._follows = stream, subject, after, follow
        self._consumer: str | None = None
        self._delivered = 0
        self.is_closed = False

    async def read(self, seconds: float) -> list[Pulled]:
        """Empty only if the stream's leader has nothing more either."""
        if self.is_closed:
            return []
        try:
            if self._consumer is None:
                await self._make_consumer(seconds)
            if batch := await self._fetch(seconds, wait=False):
                return batch
            if self._follows and ((batch := await self._fetch(seconds, wait=True)) or not self._client.is_clustered):
                return batch
            if await self._jetstream.next_once(self._stream, self._subject, self._after, seconds) is None:
                return []
            if batch := await self._fetch(seconds, wait=True):
                return batch
            raise PassingError("a replica is behind its leader")
        except PassingError:
            await self.drop_consumer()
            raise

    async def drop_consumer(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer is not None and self._client.is_connected:
            with suppress(NatsError):
                await self._client.publish(f"{API}.CONSUMER.DELETE.{consumer}")

    async def _make_consumer(self, seconds: float) -> None:
        name = secrets.token_hex(8)
        config = {
            "name": name,
            "deliver_policy": "by_start_sequence",
            "opt_start_seq": self._after + 1,
            "ack_policy": "none",
            "filter_subject": "" if self._subject == ">" else self._subject,
            "inactive_threshold": 120 * 10**9,
            "mem_storage": True,
            "num_replicas": 1,
        }
        self._consumer, self._delivered = f"{self._stream}.{name}", 0
        question = msgspec.json.encode({"stream_name": self._stream, "config": config})
        await self._jetstream.once(f"{API}.CONSUMER.CREATE.{self._consumer}", question, seconds)

    async def _fetch(self, seconds: float, *, wait: bool) -> list[Pulled]:
        """One pull. nats-py's own fetch has no limit in bytes."""
        client, inbox = self._client, self._client.new_inbox()
        if not client.is_connected:
            raise UnheardError("it is not reachable")
        most = 1 if wait else _MESSAGES
        request = {"batch": most, "max_bytes": max(_BYTES, 2 * client.max_payload)}
        request |= {"expires": _QUIET_SECONDS * 10**9} if wait else {"no_wait": True}
        batch: list[Pulled] = []
        ended: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()

        def take(subject: bytes, reply: bytes, data: bytes, headers: bytes | None) -> None:
            if ended.done():
                return
            if not reply:  # It is a status.
                ended.set_result((headers or b"")[9:12])
                return
            tokens = reply.split(b".")
            at = 5 if len(tokens) == 9 else 7  # The longer form also has a domain and an account.
            if int(tokens[at + 1]) != self._delivered + len(batch) + 1:
                ended.set_exception(PassingError("a message was lost on its way here"))
                return
            batch.append(Pulled(subject.decode(), data, headers, int(tokens[at]), int(tokens[at + 3])))
            if len(batch) == most:
                ended.set_result(_ENDS[0])

        subscription = await client.take(inbox, take)
        client.awaited[inbox.encode()] = ended
        try:
            await client.publish(f"{API}.CONSUMER.MSG.NEXT.{self._consumer}", msgspec.json.encode(request), inbox)
            while not ended.done():
                before = len(batch)
                await asyncio.wait([ended], timeout=seconds + wait * _QUIET_SECONDS)
                if not ended.done() and len(batch) == before:
                    raise SilenceError("it did not answer in time")
            if ended.result() not in _ENDS:
                raise PassingError("its consumer is gone")
        finally:
            del client.awaited[inbox.encode()]
            with suppress(NatsError):
                await subscription.unsubscribe()
        if batch:
            self._after, self._delivered = batch[-1].sequence, self._delivered + len(batch)
        return batch
