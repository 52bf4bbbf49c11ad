"""Chats in NATS key-value. CANVAS.USER lists a person's, and CANVAS.USER.CHAT.N is one exchange."""

import asyncio
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct

from impasto.assistant.chat import Chat, Exchange, Problem
from impasto.canvas.refusal import invalid
from impasto.engine.rights import unknown_canvas
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.log import EventLog

KEPT_CHATS = 30
INTERRUPTED = Problem("INTERRUPTED", "The server stopped during this response.", "Retry.")

_TITLE = 80


class Listed(Struct):
    id: str
    title: str
    time: float
    exchanges: int


class ChatStore:
    """A shelf is CANVAS.USER, with a browser's mark for a guest.

    Every key starts with the caller's, so no id leads to someone else's chat.
    """

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._opened: Bucket | None = None
        self._open: WeakValueDictionary[str, Chat] = WeakValueDictionary()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def listed(self, shelf: str) -> list[Listed]:
        """The latest first."""
        stored = await (await self._bucket()).get(shelf)
        return msgspec.json.decode(stored, type=list[Listed]) if stored else []

    def new(self, shelf: str, chat_id: str) -> Chat:
        return self._open.setdefault(f"{shelf}.{chat_id}", Chat(f"{shelf}.{chat_id}", []))

    async def open(self, shelf: str, chat_id: str) -> Chat:
        key = f"{shelf}.{chat_id}"
        if (chat := self._open.get(key)) is not None:
            return chat
        async with self._lock(shelf):
            entry = next((entry for entry in await self.listed(shelf) if entry.id == chat_id), None)
            if entry is None:
                raise invalid("NOT_FOUND", "You have no such chat on this canvas.", "Start a new one.")
            bucket = await self._bucket()
            stored = await asyncio.gather(*(bucket.get(f"{key}.{index}") for index in range(entry.exchanges)))
            exchanges = [msgspec.msgpack.decode(value, type=Exchange) for value in stored if value]
            for exchange in exchanges:
                if exchange.status == "running":
                    exchange.status, exchange.problem, exchange.doing = "failed", INTERRUPTED, ""
            return self._open.setdefault(key, Chat(key, exchanges))

    async def save(self, chat: Chat) -> None:
        """Store its last exchange, and drop the shelf's oldest chat if this is one too many."""
        shelf = chat.key.rsplit(".", 1)[0]
        async with self._lock(shelf):
            if chat.is_removed:
                return
            if not await self._log.last_sequence(canvas := shelf.split(".")[0]):
                raise unknown_canvas(canvas)  # It has been erased, and its chats with it.
            await (await self._bucket()).put(f"{chat.key}.{len(chat.exchanges) - 1}", msgspec.msgpack.encode(chat.last))
            title = " ".join(chat.exchanges[0].text.split())[:_TITLE]
            entry, listed = Listed(chat.id, title, chat.last.time, len(chat.exchanges)), await self.listed(shelf)
            if entry not in listed:
                listed = [entry, *(other for other in listed if other.id != chat.id)]
                await self._keep(shelf, listed[:KEPT_CHATS], listed[KEPT_CHATS:])

    async def remove(self, shelf: str, chat_id: str) -> None:
        async with self._lock(shelf):
            listed = await self.listed(shelf)
            await self._keep(shelf, [e for e in listed if e.id != chat_id], [e for e in listed if e.id == chat_id])

    async def _keep(self, shelf: str, kept: list[Listed], dropped: list[Listed]) -> None:
        for entry in dropped:
            if (chat := self._open.pop(f"{shelf}.{entry.id}", None)) is not None:
                chat.is_removed = True
            for index in range(entry.exchanges):
                await (await self._bucket()).delete(f"{shelf}.{entry.id}.{index}")
        await (await self._bucket()).put(shelf, msgspec.json.encode(kept))

    async def _bucket(self) -> Bucket:
        self._opened = self._opened or await self._log.bucket("chats")
        return self._opened

    def _lock(self, shelf: str) -> asyncio.Lock:
        return self._locks.setdefault(shelf, asyncio.Lock())
