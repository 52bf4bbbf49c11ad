"""A canvas at one revision, and how changes move it to the next."""

from collections.abc import Container, Iterable
from copy import copy
from itertools import islice
from sys import intern

from impasto.canvas.actors import Actor, Origin, Stamp
from impasto.canvas.catalogue import Catalogue
from impasto.canvas.changes import Change
from impasto.canvas.kinds import KINDS, bound_ids
from impasto.canvas.kinds.present.asking import UNANSWERED
from impasto.canvas.overlay import Overlay
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, ROOTS, Key
from impasto.canvas.space import Index
from impasto.canvas.values import Record

Records = dict[str, dict[str, Record]]
Origins = dict[str, dict[str, Origin]]

_INDEXED = frozenset({"removed", "z", *(name for kind in KINDS.values() for name in kind.bindings)})


class Canvas:
    def __init__(self, revision: int = 0, records: Records | None = None, origins: Origins | None = None) -> None:
        self.revision = revision
        self.records: Records = {root: {} for root in ROOTS} | (records or {})
        self.origins: Origins = {root: {} for root in ROOTS} | (origins or {})
        self.elements = self.records[ELEMENTS]
        self.followers: dict[str, set[str]] = {}
        """For each element, the arrows bound to it."""
        self.live_elements = 0
        self.top_z: str | None = None
        self.is_private = False
        """Set while it is replayed: nothing else holds its records, which can change in place, and none is filed."""
        self.catalogue = Catalogue(self.elements)
        self._places = Index()
        self.unfiled: dict[str, None] = {}
        """The elements that changed since the last search. Loading and replay need no index, and so pay for none."""
        for element_id, element in self.elements.items():
            self._index(element_id, None, element)

    def index(self) -> Index:
        if self.unfiled:
            self.file(len(self.unfiled))
        return self._places

    def file(self, count: int) -> None:
        """Bring the index up to date for this many elements, the longest waiting first."""
        for element_id in list(islice(self.unfiled, count)):
            self._places.put(element_id, self.elements[element_id])
            del self.unfiled[element_id]
        if not self.unfiled:
            self.unfiled = {}  # An emptied dict keeps its size.

    def take_filed(self, index: Index, element_ids: Container[str]) -> None:
        """For elements that have just been added, and were filed beforehand."""
        self._places.absorb(index)
        self.unfiled = {element_id: None for element_id in self.unfiled if element_id not in element_ids}

    def fork(self) -> "Canvas":
        """A canvas that goes on from here, while a thread still reads this one. They share the index until `rejoin`."""
        fork = copy(self)
        fork.records = {root: records.copy() for root, records in self.records.items()}
        fork.origins = {root: origins.copy() for root, origins in self.origins.items()}
        fork.elements = fork.records[ELEMENTS]
        fork.catalogue = Catalogue(fork.elements)
        fork.followers = {key: arrows.copy() for key, arrows in self.followers.items()}
        fork._places, fork.unfiled = Overlay(self.index()), {}
        return fork

    def rejoin(self) -> None:
        """Take over the index, once no one reads the canvas that this is a fork of."""
        if isinstance(self._places, Overlay):
            self.unfiled |= self._places.covered
            self._places = self._places.under

    def get(self, key: Key) -> Record | None:
        return self.records[key[0]].get(key[1])

    def origin(self, key: Key) -> Origin:
        return self.origins[key[0]][key[1]]

    def scene(self) -> Scene:
        """A view that later changes leave alone. Records are never mutated, so only the maps need guarding."""
        others = {root: {} if root == ELEMENTS else records.copy() for root, records in self.records.items()}
        return Scene(self.revision, {**others, ELEMENTS: self.catalogue.frozen()})

    def touched_since(self, revision: int) -> list[Key]:
        return [
            (root, record_id)
            for root in ROOTS
            for record_id, origin in self.origins[root].items()
            if origin.touched > revision
        ]

    def apply(self, changes: Iterable[Change], actor: Actor, turn: str, *, imported: bool = False) -> None:
        revision = self.revision = self.revision + 1
        # These outlive the event, and one copy of each takes less memory and fewer cache misses than thousands.
        stamp, author = Stamp(revision, turn, intern(actor.label)), intern(actor.key)
        is_watched, is_private = bool(self.catalogue.watchers), self.is_private
        for change in changes:
            root, key = change.root, change.id
            records = self.records[root]
            before = records.get(key)
            if is_watched and root == ELEMENTS:
                self.catalogue.note(key, before)
            if before is None:
                records[key] = change.after
                self.origins[root][key] = Origin(stamp, None if imported else author, revision)
            else:
                is_plain = _INDEXED.isdisjoint(change.after)
                if is_plain and is_private:
                    change.write_into(before)
                else:
                    records[key] = change.applied_to(before)
                origin = self.origins[root][key]
                origin.touched = revision
                if authored := change.authored() if change.derived or change.splices else change.after:
                    stamps = origin.stamps = origin.stamps or {}
                    for name in authored:
                        stamps[name] = stamp
                    sole = origin.sole_author
                    if sole is not None and sole != author and not UNANSWERED.keys() >= set(authored):
                        origin.sole_author = None
                if is_plain:
                    if root == ELEMENTS and not is_private:
                        self.unfiled[key] = None
                    continue
            if root == ELEMENTS:
                self._index(key, before, records[key])

    def _index(self, element_id: str, before: Record | None, after: Record) -> None:
        self.live_elements += (not after.get("removed")) - (before is not None and not before.get("removed"))
        if self.top_z is None or after["z"] > self.top_z:
            self.top_z = after["z"]
        if KINDS[after["kind"]].bindings:
            for target in bound_ids(before) if before else ():
                self.followers[target].discard(element_id)
            for target in bound_ids(after):
                self.followers.setdefault(target, set()).add(element_id)
        self.unfiled[element_id] = None
