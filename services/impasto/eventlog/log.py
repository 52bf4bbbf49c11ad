"""The stream: fenced appends and ordered reads."""

import asyncio
import re
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import NamedTuple

import msgspec

from impasto import metrics
from impasto.canvas.refusal import Refusal, failed
from impasto.eventlog.blobs import Blobs, digest
from impasto.eventlog.connection import Client, Mailbox, connect, unavailable
from impasto.eventlog.epochs import COPIED
from impasto.eventlog.events import FORMAT_VERSION, Append, Event, decode_append, encode
from impasto.eventlog.jetstream import FencedError as FencedError
from impasto.eventlog.jetstream import JetStream, OwnServer, parse_headers
from impasto.eventlog.jetstream import UnsureError as UnsureError
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.layout import bucket_config, ensure, make_streams
from impasto.eventlog.post import Post
from impasto.eventlog.pulling import Pulled, pull
from impasto.eventlog.streams import LOG, Streams
from impasto.pacing import Pacer

STREAM = LOG
CANVAS_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""An id becomes part of a subject, so it can hold no dot, wildcard or space."""
NO_CANVAS = "-"
APPEND_TYPE = "application/x-impasto-append"

_CHANGES_AT_ONCE = 10_000
"""More than one call can make, since hand edits wait while an append gives way to other work."""
_BLOB_HEADER = "Impasto-Blob"
_HEADER_ROOM = 4096  # nats-py leaves headers out of its size check, and the server hangs up on an oversized message.
_DECODED_BYTES = 8 * 1024 * 1024


class Head(NamedTuple):
    """The last append of a canvas."""

    sequence: int = 0
    hash: str = ""


class Stored(msgspec.Struct, frozen=True, gc=False):
    canvas: str
    head: Head
    append: Append
    is_call: bool
    pending: int
    """How many more messages were waiting behind it."""
    size: int = 0
    damage: Refusal | None = None
    """Why it cannot be read. Its `append` is then empty."""


class EventLog:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._jetstream = JetStream(client)
        self._buckets: set[str] = set()
        self.blobs = Blobs(self._jetstream)
        self.streams = Streams(client)
        self.mailbox = Mailbox(client)
        self.post = Post(client)
        self.identity = ""
        """Tells this log from any other. A restored backup keeps it."""
        self.edition = ""
        """Tells it from its copies too, whose sequences are their own. Read models of another are never trusted."""
        self.last_written = 0

    @classmethod
    async def open(cls, url: str) -> "EventLog":
        log = cls(await connect(url))
        try:
            log._buckets.update(await make_streams(log._jetstream))
            settings = await log.bucket("settings")
            await settings.set_default("log", secrets.token_hex(8).encode())
            await log.identify()
            log.last_written = await log.last_sequence()
        except BaseException:
            await log.close()
            raise
        return log

    def look_after(self, server: OwnServer) -> None:
        self._jetstream.own_server = server

    async def identify(self) -> None:
        settings = await self.bucket("settings")
        self.identity = (await settings.get("log") or b"").decode()
        self.edition = self.identity + (await settings.get(COPIED) or b"").decode()

    async def close(self) -> None:
        await self._client.close()

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected

    @property
    def max_message(self) -> int:
        return self._client.max_payload - _HEADER_ROOM

    async def bucket(self, name: str) -> Bucket:
        if name not in self._buckets:
            await ensure(self._jetstream, bucket_config(name))
            self._buckets.add(name)
        return Bucket(self._jetstream, name)

    async def append(self, canvas: str, append: Append, after: int) -> Head:
        """Store an append, unless the canvas's last one is no longer at sequence `after` (rule L4).

        After FencedError or a Refusal it is certainly not stored. After UnsureError it may be.
        """
        body = await _encode_in_slices(append)
        body_hash = await digest(body)
        headers = {}
        if len(body) > self.max_message:
            headers[_BLOB_HEADER] = await self.blobs.put(canvas, body, APPEND_TYPE)
            body = b""
        sent = time.perf_counter()
        sequence = await self._jetstream.store(STREAM, _subject("canvas", canvas), body, after, headers)
        metrics.APPEND_SECONDS.observe(time.perf_counter() - sent)
        metrics.EVENTS.add(amount=len(append.events))
        self.last_written = max(self.last_written, sequence)
        return Head(sequence, body_hash)

    async def append_calls(self, canvas: str, body: bytes) -> int:
        return await self._jetstream.store_unfenced(STREAM, _subject("calls", canvas), body)

    async def mark(self) -> int:
        """Store an empty message, and give its sequence."""
        return await self.append_calls(NO_CANVAS, encode(Append(FORMAT_VERSION, "", [])))

    async def end(self, expected: int) -> int:
        """The last sequence, made certain by a write if it is short of `expected`."""
        last = await self.last_sequence()
        return await self.mark() - 1 if last < expected and self._client.is_clustered else last

    async def canvases(self) -> set[str]:
        """Those that have appends or calls, `NO_CANVAS` among them."""
        return {subject.rpartition(".")[2] for subject in await self.streams.subjects(STREAM, "impasto.*.*")}

    async def purge(self, canvas: str) -> None:
        """Its writer is fenced out from then on."""
        for topic in ("canvas", "calls"):
            await self.streams.purge(STREAM, _subject(topic, canvas))

    async def last_sequence(self, canvas: str | None = None) -> int:
        """Of one canvas, or of the whole stream. Both come from the stream's leader."""
        if canvas is None:
            return int((await self._jetstream.ask("STREAM.INFO", STREAM, {}))["state"]["last_seq"])
        last = await self._jetstream.last(STREAM, _subject("canvas", canvas))
        return last.sequence if last else 0

    async def read(self, canvas: str, after: Head, until: int | None = None) -> AsyncGenerator[Stored, None]:
        """A canvas's appends after a known one, checked against the hash chain."""
        if until is None:
            until = await self.last_sequence(canvas)
            if until < after.sequence:
                await self._check_leader()
                until = await self.last_sequence(canvas)
        if until == after.sequence:
            return
        async with aclosing(pull(self._jetstream, STREAM, _subject("canvas", canvas), after.sequence)) as pulls:
            async for pulled in pulls:
                for message in pulled:
                    # One at a time, so that each is used while the processor's cache holds it.
                    stored = await self._stored(message)
                    if stored.damage is not None:
                        raise stored.damage
                    if stored.append.previous != after.hash:
                        raise _broken(canvas, after)
                    after = stored.head
                    yield stored
                    if after.sequence >= until:
                        return
        await self._check_leader()
        if await self._jetstream.next(STREAM, _subject("canvas", canvas), after.sequence):
            raise unavailable("its leader changed")
        raise _broken(canvas, after)

    async def _check_leader(self) -> None:
        """Before the log is taken to be short. A leader that is cut off still answers reads, but stores nothing."""
        if self._client.is_clustered:
            await self.mark()

    def follow(self, after: int, canvas: str = "*", topic: str = "*") -> AsyncGenerator[list[Stored], None]:
        """Every append and call after a sequence, for ever. A quiet second gives an empty batch."""
        return self._batches(f"impasto.{topic}.{canvas}", after)

    async def _batches(self, subject: str, after: int) -> AsyncGenerator[list[Stored], None]:
        pacer = Pacer(0.0003)  # In short slices, reading ahead fills the reader's waits and does not starve its work.
        async with aclosing(pull(self._jetstream, STREAM, subject, after, follow=True)) as pulls:
            async for pulled in pulls:
                batch, size = [], 0
                for message in pulled:
                    batch.append(await self._stored(message))
                    size += batch[-1].size
                    if size > _DECODED_BYTES:  # Small messages can stand for very large blobs.
                        yield batch
                        batch, size = [], 0
                    await pacer.pause()
                if batch or not pulled:
                    yield batch

    async def _stored(self, message: Pulled) -> Stored:
        sequence, headers = message.sequence, message.headers
        _, topic, canvas = message.subject.split(".")
        body, damage = message.data, None
        blob_hash = parse_headers(headers).get(_BLOB_HEADER) if headers and not body else None
        try:
            if blob_hash:
                if (blob := await self.blobs.get(canvas, blob_hash)) is None:
                    raise damaged(f"Blob {blob_hash} of canvas {canvas} is missing.")
                body = blob[0]
            append = decode_append(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            damage = damaged(f"Append {sequence} of canvas {canvas} cannot be decoded: {error!s:.200}.")
        except Refusal as refusal:
            if refusal.code == "LOG_UNAVAILABLE":
                raise
            damage = refusal
        if damage is not None:
            append = Append(FORMAT_VERSION, "", [])
        head = Head(sequence, blob_hash or await digest(body))
        return Stored(canvas, head, append, topic == "calls", message.pending, len(body), damage)


async def _encode_in_slices(append: Append) -> bytes:
    """The same bytes as `encode` gives. That holds up the event loop until it is done, even from a thread."""
    for index, event in enumerate(append.events):
        if isinstance(event, Event) and len(event.changes) > _CHANGES_AT_ONCE:  # A bundle's come encoded.
            slices, events = [], append.events.copy()
            for start in range(0, len(event.changes), _CHANGES_AT_ONCE):
                slices.append(msgspec.Raw(encode(event.changes[start : start + _CHANGES_AT_ONCE])[1:-1]))
                await asyncio.sleep(0)
            events[index] = msgspec.structs.replace(event, changes=slices)
            append = msgspec.structs.replace(append, events=events)
    return encode(append)


def _subject(topic: str, canvas: str) -> str:
    assert CANVAS_ID.fullmatch(canvas)
    return f"impasto.{topic}.{canvas}"


def damaged(reason: str) -> Refusal:
    return failed("DAMAGED_LOG", reason, "Run `impasto verify`. If `impasto rebuild` does not help, restore a backup.")


def _broken(canvas: str, after: Head) -> Refusal:
    return damaged(f"The log of canvas {canvas} does not continue from sequence {after.sequence}.")
