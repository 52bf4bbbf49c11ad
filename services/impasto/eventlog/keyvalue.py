"""Small values that are not canvas history, such as tokens."""

from collections.abc import AsyncIterator
from contextlib import suppress

from nats.js import JetStreamContext
from nats.js.errors import BucketNotFoundError, KeyNotFoundError, KeyWrongLastSequenceError
from nats.js.kv import VALID_KEY_RE, KeyValue

from impasto.eventlog.connection import subjects_of, unavailable_as_refusal


class Bucket:
    """Put a canvas's id in a key as one dotted part, as in `chat.ID`, and erasing the canvas deletes the entry."""

    def __init__(self, jetstream: JetStreamContext, name: str, store: KeyValue) -> None:
        self._jetstream, self._store = jetstream, store
        self._stream, self._subjects = f"KV_{name}", f"$KV.{name}."

    @classmethod
    async def open(cls, jetstream: JetStreamContext, name: str) -> "Bucket":
        name = f"impasto-{name}"
        with unavailable_as_refusal():
            try:
                return cls(jetstream, name, await jetstream.key_value(name))
            except BucketNotFoundError:
                return cls(jetstream, name, await jetstream.create_key_value(bucket=name))

    async def put(self, key: str, value: bytes) -> None:
        with unavailable_as_refusal():
            await self._store.put(key, value)

    async def get(self, key: str) -> bytes | None:
        with unavailable_as_refusal(), suppress(KeyNotFoundError):
            return (await self._store.get(key)).value
        return None

    async def keys(self, prefix: str = "") -> list[str]:
        """In order. NATS does the filtering up to the last dot of `prefix`."""
        subjects = await subjects_of(
            self._jetstream, self._stream, f"{self._subjects}{prefix[: prefix.rfind('.') + 1]}>"
        )
        return sorted(key for subject in subjects if (key := subject.removeprefix(self._subjects)).startswith(prefix))

    async def delete(self, key: str) -> None:
        """There need not be such a key. No marker is left, so `keys` stays quick, and `watch` does not hear of it."""
        assert VALID_KEY_RE.fullmatch(key), "A wildcard would delete other keys."
        with unavailable_as_refusal():
            await self._jetstream.purge_stream(self._stream, subject=self._subjects + key)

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
