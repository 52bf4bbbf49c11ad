"""Turning what an admitted update did to the document into changes to the canvas."""

from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.kinds import KINDS
from impasto.canvas.schema import ELEMENTS, PAGES, Key
from impasto.canvas.values import Record
from impasto.eventlog.events import Superseded
from impasto.sync.document import Document
from impasto.sync.index import Touch
from impasto.sync.layout import from_document


class Merge:
    """One update's way through a draft: `read` each touched record, `decide`, then `write_back` each edited one."""

    __slots__ = ("_document", "_draft", "_merged", "superseded")

    def __init__(self, document: Document, draft: Draft) -> None:
        self._document = document
        self._draft = draft
        self._merged: dict[Key, tuple[Record, bool]] = {}
        """For each touched record, the fields that now differ from the canvas, and whether the document lacks any."""
        self.superseded: list[Superseded] = []

    def read(self, key: Key, touch: Touch) -> None:
        merged = self._document.read(key, touch.fields) or {}
        stored = self._draft.canvas.get(key)
        sent = dict(touch.values)
        if stored is None:
            self._merged[key] = from_document(sent | merged), True
            return
        fields = from_document(merged)
        differing = {name: value for name, value in fields.items() if name not in stored or stored[name] != value}
        self._merged[key] = differing, len(merged) < len(touch.fields)
        if sent != merged:
            lost = from_document({name: value for name, value in sent.items() if merged.get(name, value) != value})
            computed = KINDS[stored["kind"]].computed if key[0] == ELEMENTS else ()
            if lost := {name: value for name, value in lost.items() if name not in computed}:
                self.superseded.append(Superseded(*key, lost))

    def decide(self) -> list[Change]:
        """This leaves pycrdt alone, so it may run in a thread."""
        draft, keys = self._draft, self._merged
        for key in sorted(keys, key=lambda key: key[0] != PAGES) if len(keys) > 1 else keys:
            (draft.create if draft.canvas.get(key) is None else draft.write)(*key, keys[key][0])
        if draft.edited[PAGES] and not draft.live(PAGES):  # Two people can each remove one of the last two.
            draft.write(PAGES, next(iter(draft.edited[PAGES])), {"removed": False})
        return draft.finish()

    def edited(self) -> list[Key]:
        return [(root, record_id) for root, records in self._draft.edited.items() if records for record_id in records]

    def write_back(self, key: Key) -> None:
        """Give the document the derived fields, and the old value of any field that a client deleted.

        Call it before the canvas takes the changes.
        """
        record = self._draft.edited[key[0]][key[1]]
        fields, is_incomplete = self._merged.get(key, ({}, False))
        if is_incomplete or record != (self._draft.canvas.get(key) or {}) | fields:
            self._document.write(key, self._document.read(key), record)
