"""Decoding a Yjs update (encoding 1) without applying it. pycrdt can neither preview nor roll back."""

from collections.abc import Callable
from math import inf
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from impasto.sync.wire import ITEM_BYTES, VALUE_BYTES, Reader, damaged

DELETED, STRING, TYPE, VALUES, SKIP = 1, 4, 7, 8, 10
MAP_TYPE, TEXT_TYPE = 1, 2

_FOREIGN = {0: "collected content", 5: "an embed", 6: "text formatting", 9: "a subdocument"}
_HELD = (VALUES, DELETED, STRING, TYPE)
_MAX_CLOCK = 2**31
_MAX_CLIENTS = 250_000
_ROOM = 512 * 2**20
"""For one update once it is decoded. 100,000 elements with 20 fields each fit."""

Id = tuple[int, int]
"""A Yjs client id and a tick of its clock."""

Item = tuple[int, int, int, Id | None, Id | None, Id | str | None, str | None, Any]
"""Clock, length, content type, left and right neighbour, parent, key, content.

An item has either neighbours or a parent, which is a root's name or the id of a type.
"""

Deletions = dict[int, list[tuple[int, int]]]
"""For each client, sorted ranges of ticks as start and end."""


class Update(Struct, gc=False):
    items: dict[int, list[Item]]
    deletions: Deletions


class _Collects(Protocol):
    def append(self, item: Item, /) -> None: ...


_C = TypeVar("_C", bound=_Collects)


def decode_update(data: bytes, room: float = _ROOM) -> Update:
    reader = Reader(data, 0, room)
    try:
        update = Update(read_items(reader, _new_list), _deletions(reader))
    except IndexError:
        raise damaged("The update is cut short.") from None
    if reader.position != len(data):
        raise damaged("The update has bytes after its end.")
    return update


def decode_stored(data: bytes) -> Update:
    """An append may hold several updates of the largest size."""
    return decode_update(data, inf)


def decode_deletions(data: bytes) -> Deletions:
    """A delete set on its own, as pycrdt reports it for a transaction."""
    return _deletions(Reader(data))


def _new_list(_: int) -> list[Item]:
    return []


def read_items(reader: Reader, collector: Callable[[int], _C]) -> dict[int, _C]:
    """Each client's items are appended, as they are read, to what `collector` gives for that client."""
    number = reader.number
    by_client: dict[int, _C] = {}
    for _ in range(reader.count(ITEM_BYTES)):
        count, client, clock = reader.count(ITEM_BYTES), number(), number()
        if client in by_client or client >= 2**53:
            raise damaged("The update has a repeated or oversized client id.")
        items = by_client[client] = collector(client)
        for _ in range(count):
            info = reader.byte()
            content_type = info & 31
            if info == SKIP:
                clock += number()
                continue
            if content_type not in _HELD:
                raise damaged(f"The update has {_FOREIGN.get(content_type, 'content')} that a canvas cannot hold.")
            left = (number(), number()) if info & 128 else None
            right = (number(), number()) if info & 64 else None
            parent: Id | str | None = None
            key = None
            if not info & 192:
                if (is_root := number()) > 1:
                    raise damaged("The update has an item with no valid parent.")
                parent = reader.string() if is_root else (number(), number())
                key = reader.string() if info & 32 else None
            content: Any = None
            if content_type == VALUES:
                length = reader.count(VALUE_BYTES)
                content = [reader.value()] if length == 1 else [reader.value() for _ in range(length)]
            elif content_type == STRING:
                content = reader.string()
                length = len(content) if content.isascii() else len(content.encode("utf-16-le")) // 2
            elif content_type == TYPE:
                content, length = number(), 1
                if content not in (MAP_TYPE, TEXT_TYPE):
                    raise damaged("The update has a shared type that is neither a Y.Map nor a Y.Text.")
            else:
                length = number()
            if length == 0 or clock + length >= _MAX_CLOCK:
                raise damaged("The update has an item of an impossible length.")
            items.append((clock, length, content_type, left, right, parent, key, content))
            clock += length
    return by_client


def _deletions(reader: Reader) -> Deletions:
    number = reader.number
    by_client: Deletions = {}
    for _ in range(reader.count(ITEM_BYTES)):
        client = number()
        if client in by_client:
            raise damaged("The update has a repeated client id.")
        ranges = by_client[client] = []
        for _ in range(reader.count(ITEM_BYTES)):
            start = number()
            ranges.append((start, start + number()))
        ranges.sort()
        previous_end = 0
        for start, end in ranges:
            if start < previous_end or start == end:
                raise damaged("The update has empty or overlapping delete ranges.")
            previous_end = end
    return by_client


def check_state_vector(data: bytes) -> None:
    reader = Reader(data)
    try:
        if (clients := reader.number()) > _MAX_CLIENTS:
            raise damaged(f"A state vector names at most {_MAX_CLIENTS:,} clients.")
        for _ in range(clients):
            if reader.number() >= 2**53 or reader.number() >= _MAX_CLOCK:
                raise damaged("The state vector has an impossible client id or clock.")
    except IndexError:
        raise damaged("The state vector is cut short.") from None
