"""Small values that are not canvas history, such as tokens."""

from collections.abc import AsyncIterator
from contextlib import suppress

from nats.js import JetStreamContext
from nats.js.errors import BucketNotFoundError, KeyNotFoundError, KeyWrongLastSequenceError
from nats.js.kv import KeyValue

from impasto.eventlog.connection import unavailable_as_refusal


class Bucket:
    def __init__(self, store: KeyValue) -> None:
        self._store = store

    @classmethod
    async def open(cls, jetstream: JetStreamContext, name: str) -> "Bucket":
        try:
            return cls(await jetstream.key_value(f"impasto-{name}"))
        except BucketNotFoundError:
            return cls(await jetstream.create_key_value(bucket=f"impasto-{name}"))

    async def put(self, key: str, value: bytes) -> None:
        with unavailable_as_refusal():
            await self._store.put(key, value)

    async def get(self, key: str) -> bytes | None:
        with unavailable_as_refusal(), suppress(KeyNotFoundError):
            return (await self._store.get(key)).value
        return None

    async def set_default(self, key: str, value: bytes) -> bytes:
        with suppress(KeyWrongLastSequenceError):
            await self._store.create(key, value)
        return (await self._store.get(key)).value or b""

    async def watch(self) -> AsyncIterator[tuple[str, bytes] | None]:
        """Every entry, then None, then each later write."""
        watcher = await self._store.watchall()
        try:
            async for entry in watcher:
                yield entry and (entry.key, entry.value or b"")
        finally:
            with suppress(Exception):
                await watcher.stop()  # type: ignore[no-untyped-call]
