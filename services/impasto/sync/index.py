"""Which record and field each Yjs id belongs to.

With it an update can be judged, and its changes attributed, before it touches the document.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec import Struct

from impasto.canvas.refusal import quoted
from impasto.canvas.schema import ELEMENTS, ROOTS, Key
from impasto.sync.letters import Letters
from impasto.sync.update import DELETED, MAP_TYPE, STRING, TEXT_TYPE, TYPE, VALUES, Deletions, Id, Item, Update
from impasto.sync.wire import damaged

# A slot is a record's number in its upper half, and in its lower half one of these or the number of a field.
_RECORD, _TEXT, _LETTER, _HIGH_SURROGATE, _LOW_SURROGATE, _FIRST_FIELD = range(6)
_ROLE = 0xFFFFFFFF
_ASTRAL = re.compile("([\U00010000-\U0010ffff])")
_MAX_WRITERS = 256
_MAX_DELETED_TICKS = 1_000_000
_MAX_RIVALS = 100


class GapError(Exception):
    """The update builds on something that the server has not seen. It is not wrong, only early."""


class Touch(Struct, gc=False):
    """What an update does to one record."""

    created: bool = False
    has_text: bool = False
    fields: set[str] = set()
    values: list[tuple[str, Any]] = []
    """The values that it sets and does not itself delete."""
    text_growth: int = 0


class Reading(Struct, gc=False):
    touches: dict[Key, Touch] = {}
    writers: list[int] = []
    """The client ids that have new items."""
    latest: dict[int, tuple[Id, int]] = {}
    """By slot, a field's last item so far, and how many of its items did not follow the one before."""

    def adds_or_removes(self) -> bool:
        for touch in self.touches.values():  # noqa: SIM110 - a generator costs more, and this runs for every edit.
            if touch.created or "removed" in touch.fields:
                return True
        return False


class _Clock:
    """One client's ticks: runs of equal slots, and a flag for each deleted tick."""

    __slots__ = ("deleted", "slots", "starts")

    def __init__(self, starts: bytes = b"", slots: bytes = b"", deleted: bytes = b"") -> None:
        self.starts, self.slots, self.deleted = array("q", starts), array("q", slots), bytearray(deleted)

    def extend(self, slot: int, length: int, *, deleted: bool = False) -> None:
        if not self.slots or self.slots[-1] != slot:
            self.starts.append(len(self.deleted))
            self.slots.append(slot)
        self.deleted += (b"\1" if deleted else b"\0") * length

    def add_each(self, slots: list[int]) -> None:
        """One tick for each."""
        self.starts.fromlist(list(range(len(self.deleted), len(self.deleted) + len(slots))))
        self.slots.fromlist(slots)
        self.deleted += bytes(len(slots))

    def truncate(self, ticks: int) -> None:
        runs = bisect_right(self.starts, ticks - 1)
        del self.starts[runs:], self.slots[runs:], self.deleted[ticks:]


_Saved = tuple[list[Key], list[str], dict[int, tuple[bytes, bytes, bytes]], dict[int, bytes]]


class Index:
    def __init__(self, saved: bytes | None = None) -> None:
        keys, fields, clocks, letters = msgspec.msgpack.decode(saved, type=_Saved) if saved else ([], [], {}, {})
        self._keys: list[Key] = keys
        self._records = {key: number << 32 for number, key in enumerate(keys)}
        self._fields: list[str] = fields
        self._field_numbers = {name: number for number, name in enumerate(fields)}
        self._clocks = {client: _Clock(*parts) for client, parts in clocks.items()}
        self._letters = Letters(letters)
        self._checking = False
        self.unplaced: list[tuple[int, Id, int]] = []
        """The server's inserts into texts, whose neighbours only its update tells."""

    def save(self) -> bytes:
        clocks = {client: (c.starts.tobytes(), c.slots.tobytes(), c.deleted) for client, c in self._clocks.items()}
        return msgspec.msgpack.encode((self._keys, self._fields, clocks, self._letters.save()))

    def add(self, update: Update, judge: Callable[[Reading], None] | None = None) -> Reading:
        """Index an update. If it has a gap or is refused, here or by `judge`, the index stays as it was."""
        ticks: dict[int, int] = {}
        keys, fields = len(self._keys), len(self._fields)
        reading, self._checking = Reading(), judge is not None
        try:
            self._add_items(update, reading, ticks)
            deletions = self._read_deletions(update, reading)
            if judge is not None:
                judge(reading)
        except BaseException:
            self._roll_back(ticks, keys, fields)
            self._letters.end_update(accepted=False)
            raise
        self._letters.end_update(accepted=True)
        for clock, start, end in deletions:
            clock.deleted[start:end] = b"\1" * (end - start)
        return reading

    # The server says what it writes, in order, which is several times quicker than decoding its update.

    def note_record(self, client: int, key: Key, names: Iterable[str]) -> None:
        """A new map with these fields and then, for an element, its text."""
        clock, record, numbers = self._clock(client), self._new_record(key), self._field_numbers
        first = record | _FIRST_FIELD
        slots = [first + numbers[name] if name in numbers else record | self._field_role(name) for name in names]
        clock.add_each([record, *slots, record | _TEXT] if key[0] == ELEMENTS else [record, *slots])

    def note_field(self, client: int, key: Key, name: str) -> None:
        self._clock(client).extend(self._records[key] | self._field_role(name), 1)

    def note_letters(self, client: int, key: Key, text: str, *, is_first: bool) -> None:
        start = self._ticks(client)
        _add_letters(self._clock(client), self._records[key] | _LETTER, text)
        insert = self._records[key] >> 32, (client, start), self._ticks(client) - start
        if is_first:
            self._letters.add(*insert, None, None, checked=False)
        else:
            self.unplaced.append(insert)

    def note_deletions(self, deletions: Deletions) -> None:
        for client, ranges in deletions.items():
            for start, end in ranges:
                self._clocks[client].deleted[start:end] = b"\1" * (end - start)

    def place_letters(self, update: Update) -> None:
        for text, (client, start), length in self.unplaced:
            items = update.items[client]
            first, _, _, left, right, *_ = items[bisect_right(items, start, key=lambda item: item[0]) - 1]
            left = left if first == start else (client, start - 1)
            self._letters.add(text, (client, start), length, left, right, checked=False)
        self.unplaced = []

    def _clock(self, client: int) -> _Clock:
        return self._clocks.get(client) or self._clocks.setdefault(client, _Clock())

    def _new_record(self, key: Key) -> int:
        slot = self._records[key] = len(self._keys) << 32
        self._keys.append(key)
        return slot

    def _field_role(self, name: str) -> int:
        if name not in self._field_numbers:
            self._field_numbers[name] = len(self._fields)
            self._fields.append(name)
        return _FIRST_FIELD + self._field_numbers[name]

    def _ticks(self, client: int) -> int:
        clock = self._clocks.get(client)
        return len(clock.deleted) if clock else 0

    def _slot(self, tick: Id) -> int:
        clock = self._clocks.get(tick[0])
        if clock is None or tick[1] >= len(clock.deleted):
            raise GapError
        return clock.slots[bisect_right(clock.starts, tick[1]) - 1]

    def _roll_back(self, ticks: dict[int, int], keys: int, fields: int) -> None:
        for client, count in ticks.items():
            if count:
                self._clocks[client].truncate(count)
            else:
                self._clocks.pop(client, None)
        for key in self._keys[keys:]:
            del self._records[key]
        for name in self._fields[fields:]:
            del self._field_numbers[name]
        del self._keys[keys:], self._fields[fields:]

    def _add_items(self, update: Update, reading: Reading, ticks: dict[int, int]) -> None:
        """Puts in `ticks` how many each client had before."""
        waiting: list[tuple[int, list[Item]]] = []
        deleted = 0
        for client, items in update.items.items():
            known = ticks[client] = self._ticks(client)
            fresh = []
            for item in reversed(items):
                if item[0] + item[1] <= known:
                    break
                fresh.append(item)
                if item[2] == DELETED:
                    deleted += item[1]
            if fresh:
                waiting.append((client, fresh))
                reading.writers.append(client)
        if self._checking and (len(waiting) > _MAX_WRITERS or deleted > _MAX_DELETED_TICKS):
            raise damaged("The update has far more clients or deleted content than editing produces.")
        # One client's item may rest on another's that comes later in the update, so go round until none can be placed.
        while waiting:
            progress, early = False, []
            for client, items in waiting:
                try:
                    while items:
                        self._add_item(client, items[-1], reading, update.deletions.get(client))
                        items.pop()
                        progress = True
                except GapError:
                    early.append((client, items))
            if not progress:
                raise GapError
            waiting = early

    def _add_item(self, client: int, item: Item, reading: Reading, deleted: list[tuple[int, int]] | None) -> None:
        """`deleted` has the client's ranges that the same update deletes."""
        start, length, content_type, left, right, _, _, content = item
        clock = self._clock(client)
        known = len(clock.deleted)
        if start > known:
            raise GapError
        if start < known:  # Yjs cuts off the part that it has, and hangs the rest on it.
            left, length = (client, known - 1), start + length - known
            content = _remainder(content, content_type, known - start)
        slot = self._beside(left, right) if left or right else self._first_child(item, reading)
        role = slot & _ROLE
        touch = self._touch(slot, reading)
        if role == _LETTER:
            self._letters.add(slot >> 32, (client, known), length, left, right, checked=self._checking)
        if role >= _FIRST_FIELD:
            name = self._fields[role - _FIRST_FIELD]
            # pycrdt may walk the field's whole past for each rival, so thousands would hold the loop for minutes.
            latest, rivals = reading.latest.get(slot) or (left, 0)
            reading.latest[slot] = (client, known + length - 1), rivals + (latest != left)
            if rivals > _MAX_RIVALS and self._checking:
                raise damaged(f"The update has far more rival values of {quoted(name)} than editing produces.")
            if content_type == VALUES:
                for tick, value in enumerate(content, known):
                    if not (deleted and tick < deleted[-1][1] and _covers(deleted, tick)):
                        touch.values.append((name, value))
            elif content_type != DELETED:
                raise damaged(f"The field {quoted(name)} holds a plain value, not a shared type.")
        elif role == _LETTER and content_type == STRING:
            _add_letters(clock, slot, content)
            touch.text_growth += length
            return
        elif role == _LETTER and content_type != DELETED:
            raise damaged("A text holds only characters.")
        clock.extend(slot, length, deleted=content_type == DELETED)

    def _beside(self, left: Id | None, right: Id | None) -> int:
        """The slot of an item that names its neighbours."""
        left_slot, right_slot = left and self._slot(left), right and self._slot(right)
        if left_slot is not None and right_slot is None and left_slot & _ROLE >= _FIRST_FIELD:
            return left_slot
        slots = [slot for slot in (left_slot, right_slot) if slot is not None]
        if any(slot & _ROLE in (_RECORD, _TEXT) for slot in slots):
            raise damaged("A record and its text cannot be replaced. Edit them in place.")
        if left == right or slots[0] >> 32 != slots[-1] >> 32 or any(slot & _ROLE >= _FIRST_FIELD for slot in slots):
            raise damaged("The update has an item whose neighbours do not belong together.")
        if (left_slot or 0) & _ROLE == _HIGH_SURROGATE or (right_slot or 0) & _ROLE == _LOW_SURROGATE:
            raise damaged("The update splits a surrogate pair.")
        return slots[0] & ~_ROLE | _LETTER

    def _first_child(self, item: Item, reading: Reading) -> int:
        """The slot of an item that names its parent."""
        _, _, content_type, _, _, parent, name, content = item
        if isinstance(parent, str):
            if parent not in ROOTS:
                raise damaged(f"There is no root {quoted(parent)}. The roots are: {', '.join(ROOTS)}.")
            if name is None or (content_type, content) != (TYPE, MAP_TYPE):
                raise damaged(f"Each entry of {parent} is a Y.Map, and stays one.")
            if (parent, name) in self._records:
                raise damaged(f"The id {quoted(name)} is taken, and a record cannot be replaced.")
            reading.touches[parent, name] = Touch(created=True)
            return self._new_record((parent, name))
        assert parent is not None
        slot = self._slot(parent)
        if slot & _ROLE == _TEXT and name is None:
            return slot & ~_ROLE | _LETTER
        if slot & _ROLE != _RECORD or name is None:
            raise damaged("The update has an item whose parent cannot hold it.")
        if name == "text" and self._keys[slot >> 32][0] == ELEMENTS:
            touch = self._touch(slot, reading)
            if not touch.created or touch.has_text or (content_type, content) != (TYPE, TEXT_TYPE):
                raise damaged("An element's text is one Y.Text, made with the element.")
            touch.has_text = True
            return slot | _TEXT
        return slot | self._field_role(name)

    def _touch(self, slot: int, reading: Reading) -> Touch:
        key, role = self._keys[slot >> 32], slot & _ROLE
        touch = reading.touches.get(key) or reading.touches.setdefault(key, Touch())
        if role != _RECORD:
            touch.fields.add("text" if role < _FIRST_FIELD else self._fields[role - _FIRST_FIELD])
        return touch

    def _read_deletions(self, update: Update, reading: Reading) -> list[tuple[_Clock, int, int]]:
        """Check the ranges that delete something new, and return them."""
        fresh = []
        for client, ranges in update.deletions.items():
            if ranges and ranges[-1][1] > self._ticks(client):
                raise GapError
            for start, end in ranges:
                clock = self._clocks[client]
                if clock.deleted.find(0, start, end) != -1:
                    self._read_range(clock, start, end, reading)
                    fresh.append((clock, start, end))
        return fresh

    def _read_range(self, clock: _Clock, start: int, end: int, reading: Reading) -> None:
        tick = start
        while (tick := clock.deleted.find(0, tick, end)) != -1:
            run = bisect_right(clock.starts, tick) - 1
            slot, stop = clock.slots[run], min(end, clock.starts[run + 1]) if run + 1 < len(clock.starts) else end
            role = slot & _ROLE
            if role in (_RECORD, _TEXT):
                raise damaged("A record and its text cannot be deleted. Set the record's `removed` field to true.")
            if (role == _LOW_SURROGATE and tick == start) or (role == _HIGH_SURROGATE and stop == end):
                raise damaged("The update splits a surrogate pair.")
            touch = self._touch(slot, reading)
            if role < _FIRST_FIELD:
                touch.text_growth -= clock.deleted.count(0, tick, stop)
            tick = stop


def _covers(ranges: list[tuple[int, int]], tick: int) -> bool:
    after = bisect_right(ranges, (tick + 1, 0))
    return after > 0 and tick < ranges[after - 1][1]


def _remainder(content: Any, content_type: int, known: int) -> Any:
    if content_type != STRING:
        return content[known:] if content_type == VALUES else content
    try:
        return content.encode("utf-16-le")[2 * known :].decode("utf-16-le")
    except UnicodeDecodeError:
        raise damaged("The update splits a surrogate pair.") from None


def _add_letters(clock: _Clock, slot: int, text: str) -> None:
    if "\0" in text:
        raise damaged("Text cannot hold the character NUL.")
    for position, part in enumerate([text] if text.isascii() else _ASTRAL.split(text)):
        if position % 2:
            clock.extend(slot & ~_ROLE | _HIGH_SURROGATE, 1)
            clock.extend(slot & ~_ROLE | _LOW_SURROGATE, 1)
        elif part:
            clock.extend(slot, len(part))
