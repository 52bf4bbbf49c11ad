"""Turning what an admitted update did to the document into changes to the canvas."""

from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.kinds import KINDS
from impasto.canvas.schema import ELEMENTS, PAGES, Key
from impasto.canvas.values import Record
from impasto.eventlog.events import Superseded
from impasto.sync.document import Document
from impasto.sync.index import Touch
from impasto.sync.layout import from_document, to_document


class Merge:
    """One update's way through a draft: `read` each touched record, `decide`, then `write_back` each edited one."""

    def __init__(self, document: Document, draft: Draft) -> None:
        self._document = document
        self._draft = draft
        self._held: dict[Key, Record] = {}
        self._writes: list[tuple[Key, Record, bool]] = []
        self.superseded: list[Superseded] = []

    def read(self, key: Key, touch: Touch) -> None:
        merged = self._document.read(key, touch.fields) or {}
        stored = self._draft.canvas.get(key)
        sent = dict(touch.values)
        if stored is None:
            self._held[key] = merged
            self._writes.append((key, from_document(sent | merged), True))
            return
        # A touched field that the document now lacks stays out of `held`, so its old value is written back.
        before = to_document(key[1], stored)
        self._held[key] = {name: value for name, value in before.items() if name not in touch.fields} | merged
        differing = {name: value for name, value in merged.items() if name not in before or before[name] != value}
        self._writes.append((key, from_document(differing), False))
        if lost := {name: value for name, value in sent.items() if name in merged and merged[name] != value}:
            computed = KINDS[stored["kind"]].computed if key[0] == ELEMENTS else ()
            if fields := {name: value for name, value in from_document(lost).items() if name not in computed}:
                self.superseded.append(Superseded(*key, fields))

    def decide(self) -> list[Change]:
        """This leaves pycrdt alone, so it may run in a thread."""
        for key, fields, is_new in sorted(self._writes, key=lambda write: write[0][0] != PAGES):
            (self._draft.create if is_new else self._draft.write)(*key, fields)
        return self._draft.finish()

    def edited(self) -> list[Key]:
        return [(root, record_id) for root, records in self._draft.edited.items() for record_id in records]

    def write_back(self, key: Key) -> None:
        """Give the document the derived fields and the repairs. Call it before the canvas takes the changes."""
        held = self._held.get(key) or to_document(key[1], self._draft.canvas.records[key[0]].get(key[1], {}))
        self._document.write(key, held, self._draft.edited[key[0]][key[1]])
