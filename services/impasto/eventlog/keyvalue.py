"""Small values that are not canvas history, such as tokens. Each read comes from the leader, so none is stale."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import NamedTuple

from impasto.canvas.refusal import failed
from impasto.eventlog.jetstream import PATIENCE, FencedError, JetStream, UnsureError
from impasto.eventlog.pulling import pull

_KEY = re.compile(r"[-/=\w]+(\.[-/=\w]+)*", re.ASCII)


class Entry(NamedTuple):
    value: bytes
    revision: int


class Bucket:
    """Put a canvas's id in a key as one dotted part, as in `chat.ID`, and erasing the canvas deletes the entry."""

    def __init__(self, jetstream: JetStream, name: str) -> None:
        self._jetstream = jetstream
        self._stream, self._subjects = f"KV_impasto-{name}", f"$KV.impasto-{name}."

    def _subject(self, key: str) -> str:
        assert _KEY.fullmatch(key), "A wildcard would reach other keys."
        return self._subjects + key

    async def entry(self, key: str, seconds: float = PATIENCE) -> Entry | None:
        kept = await self._jetstream.last(self._stream, self._subject(key), seconds)
        return None if kept is None else Entry(kept.data, kept.sequence)

    async def get(self, key: str) -> bytes | None:
        """None for an empty value too."""
        entry = await self.entry(key)
        return (entry and entry.value) or None

    async def replace(self, key: str, value: bytes, revision: int, seconds: float = PATIENCE) -> int | None:
        """Gives the new revision, or None if the entry is no longer at `revision`. At 0 there must be no entry.

        A bucket keeps no history. So if an answer is lost, None may also mean stored, and since replaced.
        """
        mark = {"Impasto-Write": secrets.token_hex(8)}  # Tells this write from another's of the same value.
        try:
            return await self._jetstream.store(self._stream, self._subject(key), value, revision, mark, seconds)
        except FencedError:
            return None
        except UnsureError as error:
            reason = "The event log did not confirm this change. It may yet be stored."
            raise failed("OUTCOME_UNKNOWN", reason, "Look whether it was, or make it again.") from error

    async def change(self, key: str, edit: Callable[[bytes | None], bytes]) -> bytes:
        """Store what `edit` makes of the present value, and give that. It runs again if another write comes between."""
        while True:
            before, revision = await self.entry(key) or (None, 0)
            if (value := edit(before)) == before or await self.replace(key, value, revision):
                return value

    async def put(self, key: str, value: bytes) -> None:
        """Fenced too, or a copy that NATS gets late would undo a later write."""
        await self.change(key, lambda _: value)

    async def set_default(self, key: str, value: bytes) -> bytes:
        return await self.change(key, lambda before: value if before is None else before)

    async def delete(self, key: str, revision: int | None = None, seconds: float = PATIENCE) -> None:
        """A value later than `revision` stays. No marker is left, so `keys` stays quick, and `watch` hears nothing."""
        if revision is None:
            _, revision = await self.entry(key, seconds) or (None, 0)
        if revision:
            question = {"filter": self._subject(key), "seq": revision + 1}
            await self._jetstream.ask("STREAM.PURGE", self._stream, question, seconds)

    async def keys(self, prefix: str = "") -> list[str]:
        """In order. NATS does the filtering up to the last dot of `prefix`."""
        subjects = await self._jetstream.subjects(self._stream, f"{self._subjects}{prefix[: prefix.rfind('.') + 1]}>")
        return sorted(key for subject in subjects if (key := subject.removeprefix(self._subjects)).startswith(prefix))

    async def values(self, prefix: str) -> list[bytes]:
        """In the order of their keys. Empty ones are left out."""
        return [value for value in await asyncio.gather(*map(self.get, await self.keys(prefix))) if value]

    async def changes(self, after: int) -> AsyncIterator[tuple[int, str, bytes]]:
        """The revision, key and value of each entry written after a revision, up to the leader's last."""
        if not after:
            async with aclosing(pull(self._jetstream, self._stream, ">", 0)) as batches:
                async for batch in batches:
                    for pulled in batch:
                        yield pulled.sequence, pulled.subject.removeprefix(self._subjects), pulled.data
            return
        while kept := await self._jetstream.next(self._stream, ">", after):  # For a few, a consumer costs more.
            yield (after := kept.sequence), kept.subject.removeprefix(self._subjects), kept.data
