"""Everything that Impasto keeps in NATS, as plain streams of messages. Buckets and the object store are streams too."""

import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from typing import Any

from msgspec import Struct

from impasto.canvas.refusal import failed
from impasto.eventlog.connection import Client, unavailable_as_refusal
from impasto.eventlog.jetstream import LONG_PATIENCE, NO_STREAM, JetStream, parse_headers
from impasto.eventlog.layout import LOG as LOG
from impasto.eventlog.layout import ensure
from impasto.eventlog.pulling import pull

OURS = re.compile(rf"{LOG}|(KV|OBJ)_impasto-[\w-]+")
_BUCKET = "KV_impasto-"

# What a stream is for. The rest, such as replicas, is up to the server that holds it.
_PORTABLE = (
    *("name", "subjects", "max_msgs_per_subject", "max_age", "discard", "duplicate_window"),
    *("allow_rollup_hdrs", "allow_direct", "deny_delete"),
)
_UNCONFIRMED_MESSAGES, _UNCONFIRMED_BYTES = 1_000, 8 * 1024 * 1024


class Stream(Struct):
    name: str
    config: dict[str, Any]
    messages: int
    bytes: int
    last_sequence: int
    lost: int = 0
    """How many messages NATS has itself found damaged, and dropped."""


class Message(Struct, array_like=True, gc=False):
    subject: str
    headers: dict[str, str] | None
    data: bytes


class Streams:
    def __init__(self, client: Client) -> None:
        self._jetstream = JetStream(client)

    async def names(self) -> list[str]:
        """The log comes first. What it refers to is stored before it is, so a copy made in this order lacks nothing."""
        names: list[str] = []
        while (page := await self._jetstream.ask("STREAM.NAMES", "", {"offset": len(names)}))["streams"]:
            names += page["streams"]
            if len(names) >= page["total"]:
                break
        lasting = (name for name in names if OURS.fullmatch(name) and name != f"{_BUCKET}leases")
        return sorted(lasting, key=lambda name: (name != LOG, name))

    async def buckets(self) -> list[str]:
        return [name.removeprefix(_BUCKET) for name in await self.names() if name.startswith(_BUCKET)]

    async def about(self, name: str) -> Stream:
        info = await self._jetstream.ask("STREAM.INFO", name, {})
        state, config = info["state"], {key: info["config"][key] for key in _PORTABLE if key in info["config"]}
        lost = len(state.get("lost", {}).get("msgs") or ())
        return Stream(name, config, state["messages"], state["bytes"], state["last_seq"], lost)

    async def subjects(self, name: str, pattern: str) -> dict[str, int]:
        return await self._jetstream.subjects(name, pattern)

    async def read(self, stream: Stream) -> AsyncGenerator[list[Message], None]:
        """The log as it was when described. Any other stream up to its end, as a key may have moved there since."""
        if not stream.messages:
            return
        async with aclosing(pull(self._jetstream, stream.name, ">", 0)) as batches:
            async for batch in batches:
                wanted = [p for p in batch if stream.name != LOG or p.sequence <= stream.last_sequence]
                yield [Message(p.subject, parse_headers(p.headers) or None, p.data) for p in wanted]
                if batch[-1].sequence >= stream.last_sequence and (stream.name == LOG or not batch[-1].pending):
                    return

    async def create(self, stream: Stream, messages: Iterable[Message]) -> None:
        """Only now and then does it wait for NATS to confirm a message. The last sequence shows that none was lost."""
        config = {key: stream.config[key] for key in _PORTABLE if key in stream.config}
        await ensure(self._jetstream, config)
        count = size = 0
        pairs = iter(messages)
        following = next(pairs, None)
        with unavailable_as_refusal():
            while (message := following) is not None:
                following, count, size = next(pairs, None), count + 1, size + len(message.data)
                if following is not None and count % _UNCONFIRMED_MESSAGES and size < _UNCONFIRMED_BYTES:
                    await self._jetstream.client.publish(message.subject, message.data, headers=message.headers)
                    continue
                size = 0
                stored = await self._jetstream.once(message.subject, message.data, LONG_PATIENCE, message.headers)
                if stored["seq"] != count:
                    reason = f"NATS stored {stored['seq']:,} of the first {count:,} messages of {stream.name}."
                    raise failed("LOG_UNAVAILABLE", reason, "Check that its disk has room.")

    async def purge(self, name: str, subject: str) -> None:
        await self._jetstream.ask("STREAM.PURGE", name, {"filter": subject}, LONG_PATIENCE)

    async def delete(self, name: str) -> None:
        await self._jetstream.ask("STREAM.DELETE", name, {}, LONG_PATIENCE, absent=NO_STREAM)
