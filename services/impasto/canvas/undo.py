"""Taking back a turn, or bringing it back (rules U2 and U3).

A turn either counts or is undone. Undo and redo flip that, and then give each field that the turn wrote the value
of its last write that still counts. So the order in which turns are undone makes no difference to any field. Only a
record that was kept for another turn stays when that one is undone too, until its own turn is undone once more.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from impasto.canvas import grid
from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.kinds import KINDS, schema_of
from impasto.canvas.schema import ANIMATIONS, BOARDS, COMMENTS, ELEMENTS, PAGES, SETTINGS, Key
from impasto.canvas.text_undo import TextHistory
from impasto.canvas.values import Record

_UNITS = (
    ("x", "y"),
    ("width", "height", "minHeight", "autoSize", "points"),
    ("from", "to", "fromAnchor", "toAnchor", "waypoints"),
)
"""Fields that only make sense together. Half a move is nobody's idea of where a box should be."""
_UNIT_OF = {name: unit for unit in _UNITS for name in unit}


class Entry(Struct, gc=False):
    """One change in a record's history."""

    revision: int
    turn: str
    actor: str
    change: Change
    compensates: bool = False
    """Whether an undo or a redo made it."""


class Kept(NamedTuple):
    id: str
    fields: list[str]
    reason: str


def compensate(draft: Draft, turn: str, histories: Mapping[Key, list[Entry]], undone: Collection[str]) -> list[Kept]:
    """Write the undo of `turn` if `undone` holds it, and otherwise its redo.

    `histories` has the whole history of each record that the turn changed.
    """
    kept: list[Kept] = []
    doomed: dict[Key, int] = {}
    for key, history in histories.items():
        record = _RecordUndo(draft, key, turn, history, undone)
        kept += record.fields()
        kept += record.existence(doomed)
    kept += _remove_unless_needed(draft, doomed)
    for element in list(draft.edited[ELEMENTS].values()):
        if not element.get("removed") and draft.all(PAGES)[element["page"]].get("removed"):
            draft.write(PAGES, element["page"], {"removed": False})
    return kept


class _RecordUndo:
    def __init__(self, draft: Draft, key: Key, turn: str, history: list[Entry], undone: Collection[str]) -> None:
        self._draft, self._key, self._turn, self._history, self._undone = draft, key, turn, history, undone
        self._creation = history[0]
        edits = [entry for entry in history[1:] if not entry.compensates and entry.change.authored()]
        # What its maker did before anyone else touched it is part of its making. If it outlives the undo of that
        # turn, it stays as others found it. What the same turn did to it afterwards is undone like any edit.
        self._made = next((entry.revision for entry in edits if entry.turn != self._creation.turn), math.inf)
        self._edits = edits
        self._own = [entry for entry in self._edits if entry.turn == turn]

    def fields(self) -> Iterator[Kept]:
        own = (entry for entry in self._own if entry.revision >= self._made)
        written = dict.fromkeys(name for entry in own for name in entry.change.authored() if name != "removed")
        if written.pop("text", False) is None:
            yield from self._text()
        for unit in dict.fromkeys(_UNIT_OF.get(name, (name,)) for name in written):
            yield from self._unit(unit)

    def existence(self, doomed: dict[Key, int]) -> Iterator[Kept]:
        """Restore the record, or put it up for removal."""
        flips = [
            (entry.revision, entry.change.after["removed"]) for entry in self._own if "removed" in entry.change.after
        ]
        if self._creation.turn == self._turn:
            flips.insert(0, (self._creation.revision, False))
        if not flips or self._key[0] == SETTINGS:
            return
        revision, removed = (flips[0][0], not flips[0][1]) if self._turn in self._undone else flips[-1]
        later = [entry for entry in self._others_since(revision) if removed or "removed" in entry.change.after]
        is_removed = bool(self._record().get("removed"))
        if later and removed and is_removed and self._removed_their_work(*flips[-1]):
            self._draft.write(*self._key, {"removed": False})
        elif removed == is_removed:
            return
        if later:
            names = list(dict.fromkeys(name for entry in later for name in entry.change.authored()))
            yield Kept(self._key[1], names, f"{later[-1].actor} changed it later")
        elif removed:
            doomed[self._key] = revision
        else:
            self._draft.write(*self._key, {"removed": False})

    def _removed_their_work(self, revision: int, removed: bool) -> bool:
        """Whether the turn being undone made the record, and then removed it with what others had put into it."""
        removals = (entry for entry in self._others_since(revision) if "removed" in entry.change.after)
        return removed and self._turn in self._undone and not any(removals)

    def _counts(self, entry: Entry) -> bool:
        return entry.turn not in self._undone or entry.revision < self._made

    def _record(self) -> Record:
        return self._draft.all(self._key[0])[self._key[1]]

    def _others_since(self, revision: int) -> list[Entry]:
        return [e for e in self._edits if e.revision > revision and e.turn != self._turn and e.turn not in self._undone]

    def _unit(self, unit: tuple[str, ...]) -> Iterator[Kept]:
        def wrote(entry: Entry) -> list[str]:
            return [name for name in entry.change.authored() if name in unit]

        last = next(entry for entry in reversed(self._own) if wrote(entry))
        if later := [entry for entry in self._others_since(last.revision) if wrote(entry)]:
            yield Kept(self._key[1], wrote(last), f"{later[-1].actor} changed it later")
            return
        values = self._as_last_left(unit)
        names = {name for entry in self._edits for name in wrote(entry)}
        if "waypoints" in unit:  # Written along with the ends, or the kind would work out new ones from them.
            names.add("waypoints")
        if "autoSize" in unit and "autoSize" in values:  # A size that was fitted since is no one's choice.
            names = (names - {"minHeight"}) | {"width", "height", "autoSize"}
        if values.get("minHeight") is not None:  # A label had made the box taller than its author asked for.
            values["height"] = values["minHeight"]
        schema = schema_of(self._key[0], self._record())
        fields = {name: schema.value(values, name) for name in unit if name in names}
        if later := [e for e in self._others_since(last.revision) if grid.strands(fields, e.change.authored())]:
            yield Kept(self._key[1], wrote(last), f"{later[-1].actor} wrote in it later")
        else:
            self._draft.write(*self._key, fields)

    def _as_last_left(self, unit: tuple[str, ...]) -> Record:
        """The record after the last write to these fields that counts or, if none does, before the first."""
        record = schema_of(self._key[0], self._record()).filled(self._creation.change.after)
        left = None
        for entry in self._history[1:]:
            is_write = not entry.compensates and any(name in unit for name in entry.change.authored())
            if is_write:
                left = left or record
            record = record | entry.change.after
            if is_write and self._counts(entry):
                left = record
        return left or record

    def _text(self) -> Iterator[Kept]:
        text = TextHistory(self._creation.change.after["text"])
        for entry in self._history[1:]:
            if not entry.compensates:
                text.edit(entry.turn if entry.revision >= self._made else "", entry.change.splices)
            else:
                text.compensate(entry.change.splices, entry.change.revived)
        self._draft.splice(self._key[1], *text.without(lambda turn: turn not in self._undone))
        first = next(entry for entry in self._own if entry.change.splices and entry.revision >= self._made)
        if later := [entry for entry in self._others_since(first.revision) if entry.change.splices]:
            yield Kept(self._key[1], ["text"], f"{later[-1].actor} typed in it later, and those characters stay")


def _remove_unless_needed(draft: Draft, doomed: dict[Key, int]) -> Iterator[Kept]:
    """Spare whatever a surviving record was built on: an arrow's ends, an element's page, a reply's thread."""
    canvas = draft.canvas
    survivors: list[Key] = [
        (ELEMENTS, follower)
        for root, key in doomed
        if root == ELEMENTS
        for follower in sorted(canvas.followers.get(key, ()))
    ]
    if any(root == PAGES for root, _ in doomed):
        survivors += [(root, key) for root in (ELEMENTS, BOARDS) for key in draft.live(root)]
    if any(root == COMMENTS for root, _ in doomed):
        survivors += [(COMMENTS, key) for key in draft.live(COMMENTS)]
    if any(root == ELEMENTS for root, _ in doomed):
        survivors += [(ANIMATIONS, key) for key in draft.live(ANIMATIONS)]
    while survivors:
        key = survivors.pop()
        record = draft.all(key[0])[key[1]]
        if key in doomed or record.get("removed"):
            continue
        for name, needed in _needs(key[0], record):
            if needed in doomed and (needed[0] == PAGES or canvas.origin(key).stamp(name).revision >= doomed[needed]):
                del doomed[needed]
                survivors += [needed] if needed[0] != PAGES else []
                yield Kept(needed[1], [], f"{key[1]!r} is built on it")
    for key in doomed:
        if key[0] != PAGES or len(draft.live(PAGES)) > 1:
            draft.write(*key, {"removed": True})


def _needs(root: str, record: Record) -> list[tuple[str, Key]]:
    """The records that this one rests on, each with the field that says so."""
    if root == COMMENTS:
        return [("thread", (COMMENTS, record["thread"]))] if record["thread"] else []
    if root == ANIMATIONS:
        return [("element", (ELEMENTS, record["element"]))]
    bindings = KINDS[record["kind"]].bindings if root == ELEMENTS else ()
    return [
        ("page", (PAGES, record["page"])),
        *((name, (ELEMENTS, record[name])) for name in bindings if record.get(name)),
    ]
