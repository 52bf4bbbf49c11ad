"""Everything that Impasto keeps in NATS, as plain streams of messages. Buckets and the object store are streams too."""

import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from typing import Any

import msgspec
from msgspec import Struct
from nats.aio.client import Client
from nats.js import api

from impasto.canvas.refusal import failed
from impasto.eventlog.connection import subjects_of, unavailable_as_refusal
from impasto.eventlog.pulling import pull

LOG = "IMPASTO"
OURS = re.compile(rf"{LOG}|(KV|OBJ)_impasto-[\w-]+")
_BUCKET = "KV_impasto-"

# What a stream is for. The rest, such as replicas, is up to the server that holds it.
_PORTABLE = (
    *("name", "subjects", "max_msgs_per_subject", "max_age", "discard", "duplicate_window"),
    *("allow_rollup_hdrs", "allow_direct", "deny_delete"),
)
_SECONDS = 120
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
        self._client, self._jetstream = client, client.jetstream(timeout=_SECONDS)

    async def _ask(self, topic: str, question: dict[str, Any]) -> dict[str, Any]:
        with unavailable_as_refusal():
            subject = f"{api.DEFAULT_PREFIX}.STREAM.{topic}"
            return await self._jetstream._api_request(subject, msgspec.json.encode(question), _SECONDS)

    async def names(self) -> list[str]:
        """The log comes first. What it refers to is stored before it is, so a copy made in this order lacks nothing."""
        names: list[str] = []
        while (page := await self._ask("NAMES", {"offset": len(names)}))["streams"]:
            names += page["streams"]
            if len(names) >= page["total"]:
                break
        return sorted(filter(OURS.fullmatch, names), key=lambda name: (name != LOG, name))

    async def buckets(self) -> list[str]:
        return [name.removeprefix(_BUCKET) for name in await self.names() if name.startswith(_BUCKET)]

    async def about(self, name: str) -> Stream:
        info = await self._ask(f"INFO.{name}", {})
        state, config = info["state"], {key: info["config"][key] for key in _PORTABLE if key in info["config"]}
        lost = len(state.get("lost", {}).get("msgs") or ())
        return Stream(name, config, state["messages"], state["bytes"], state["last_seq"], lost)

    async def subjects(self, name: str, pattern: str) -> dict[str, int]:
        return await subjects_of(self._jetstream, name, pattern)

    async def read(self, stream: Stream) -> AsyncGenerator[list[Message], None]:
        """The log as it was when described. Any other stream up to its end, as a key may have moved there since."""
        if not stream.messages:
            return
        async with aclosing(pull(self._client, stream.name, None, 0)) as batches:
            async for batch in batches:
                wanted = [p for p in batch if stream.name != LOG or p.sequence <= stream.last_sequence]
                yield [Message(m.subject, _lasting(m.headers), m.data) for m, _, _ in wanted]
                if not batch or not batch[-1].pending or len(wanted) < len(batch):
                    return

    async def create(self, stream: Stream, messages: Iterable[Message]) -> None:
        """Only now and then does it wait for NATS to confirm a message. The last sequence shows that none was lost."""
        config = {key: stream.config[key] for key in _PORTABLE if key in stream.config}
        await self._ask(f"CREATE.{stream.name}", config | {"storage": "file"})
        count = size = 0
        pairs = iter(messages)
        following = next(pairs, None)
        with unavailable_as_refusal():
            while (message := following) is not None:
                following, count, size = next(pairs, None), count + 1, size + len(message.data)
                if following is not None and count % _UNCONFIRMED_MESSAGES and size < _UNCONFIRMED_BYTES:
                    await self._client.publish(message.subject, message.data, headers=message.headers)
                    continue
                size = 0
                stored = await self._jetstream.publish(message.subject, message.data, headers=message.headers)
                if stored.seq != count:
                    reason = f"NATS stored {stored.seq:,} of the first {count:,} messages of {stream.name}."
                    raise failed("LOG_UNAVAILABLE", reason, "Check that its disk has room.")

    async def purge(self, name: str, subject: str) -> None:
        await self._ask(f"PURGE.{name}", {"filter": subject})

    async def delete(self, name: str) -> None:
        await self._ask(f"DELETE.{name}", {})


def _lasting(headers: dict[str, str] | None) -> dict[str, str] | None:
    """A fence speaks of sequences, which a copy does not keep."""
    return {name: value for name, value in (headers or {}).items() if not name.startswith("Nats-Expected-")} or None
