"""Edits in the making. A draft leaves its canvas alone, so a refused call changes nothing (rule A2)."""

from collections import ChainMap
from collections.abc import Collection, Hashable, Mapping

from fractional_indexing import BASE_62_DIGITS, generate_key_between, get_integer_part, increment_integer

from impasto.canvas.catalogue import Headings
from impasto.canvas.changes import Change
from impasto.canvas.drawing import Typesetter
from impasto.canvas.geometry import absolute_points
from impasto.canvas.kinds import KINDS, bound_ids, schema_of
from impasto.canvas.kinds.base import Kind
from impasto.canvas.nearby import Nearby
from impasto.canvas.routing.router import Proposed, Router
from impasto.canvas.schema import ELEMENTS, PAGES, PLAIN_SCHEMAS, ROOTS, VARIABLES, Key
from impasto.canvas.splices import Run, Splice, diff, spliced
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.canvas.variables import names_in


class Draft:
    def __init__(self, canvas: Canvas, typeset: Typesetter) -> None:
        self.canvas = canvas
        self.typeset = typeset
        self.edited: dict[str, dict[str, Record]] = {root: {} for root in ROOTS}
        self.top_z = canvas.top_z
        self.nearby = Nearby(canvas, self.edited, typeset)
        self.routes: dict[str, Proposed] = {}
        """Routes for bound arrows to keep, if they fit when the draft is finished."""
        self._unrouted: set[str] = set()
        self._authored: dict[Key, set[str]] = {}
        self._splices: dict[Key, tuple[list[Splice], list[Run]]] = {}

    def get(self, root: str, record_id: str) -> Record | None:
        return self.edited[root].get(record_id) or self.canvas.records[root].get(record_id)

    def element(self, element_id: str) -> Record | None:
        return self.get(ELEMENTS, element_id)

    def all(self, root: str) -> Mapping[str, Record]:
        return ChainMap(self.edited[root], self.canvas.records[root])

    def live(self, root: str) -> dict[str, Record]:
        records = self.canvas.records[root] | self.edited[root]
        return {record_id: record for record_id, record in records.items() if not record.get("removed")}

    def under(self, headings: Headings, wanted: Collection[Hashable]) -> dict[str, Record]:
        """The live elements under some headings of the catalogue, in the order of their making."""
        catalogue, edited, elements = self.canvas.catalogue, self.edited[ELEMENTS], self.all(ELEMENTS)
        ids = {key for heading in wanted for _, key in catalogue.listing(headings).under(heading)}
        stored = catalogue.places(ids.union(filter(self.canvas.elements.__contains__, edited)))
        found = ((key, elements[key]) for key in (*(key for _, key in stored), *edited))
        return {key: e for key, e in found if not e.get("removed") and any(own in wanted for own in headings(e))}

    def is_authored(self, element_id: str, name: str) -> bool:
        return name in self._authored.get((ELEMENTS, element_id), ())

    def first_page(self) -> str:
        if len(only := self.canvas.records[PAGES]) == 1 and not self.edited[PAGES]:
            return next(iter(only))
        pages = self.live(PAGES) or self.canvas.records[PAGES]
        return min(pages, key=lambda page_id: (pages[page_id]["z"], page_id))

    def next_z(self) -> str:
        # generate_key_between gives the same, but first checks three times a key that was checked as it was written.
        following = self.top_z and increment_integer(get_integer_part(self.top_z), BASE_62_DIGITS)
        self.top_z = z = str(following or generate_key_between(self.top_z, None))
        return z

    def create(self, root: str, record_id: str, fields: Record) -> Record:
        """Add a record from checked fields."""
        self._authored[root, record_id] = set(fields)
        if root != ELEMENTS:
            blank = {name: value for name, value in PLAIN_SCHEMAS[root].defaults.items() if name != "removed"}
            record = self.edited[root][record_id] = blank | fields
            return record
        kind = KINDS[fields["kind"]]
        record = self.edited[root][record_id] = kind.blank | fields
        record["page"] = fields.get("page") or self.first_page()
        record["z"] = fields.get("z") or self.next_z()
        if kind.bindings and "waypoints" in fields and len(fields.get("points", ())) > 2:  # It is a copy.
            self.routes[record_id] = Proposed(absolute_points(record), record.get("labelAt"))
        self._settle(record_id, kind, None, fields)
        return record

    def write(self, root: str, record_id: str, fields: Record) -> Record:
        """Set checked fields of a record that exists."""
        before = self.get(root, record_id)
        assert before is not None
        record = self.edited[root][record_id] = before | fields
        self._authored.setdefault((root, record_id), set()).update(fields)
        if "text" in fields:
            self._splices.pop((root, record_id), None)
        if root == ELEMENTS:
            self._settle(record_id, KINDS[record["kind"]], before, fields)
        return record

    def splice(self, element_id: str, splices: list[Splice], revived: list[Run]) -> None:
        """Change a text at known positions, where a diff might guess others."""
        text = self.canvas.elements[element_id]["text"]
        self.write(ELEMENTS, element_id, {"text": spliced(text, splices)})
        self._splices[ELEMENTS, element_id] = splices, revived

    def finish(self, *, avoid: bool = True) -> list[Change]:
        """Route the arrows that the edits affect, and say what differs from the canvas.

        Without `avoid` they go round nothing, as an import's must if it is to look like its file.
        """
        if self.edited[VARIABLES]:
            self._refit()
        if self._unrouted or self.canvas.followers:
            Router(self.canvas, self.edited[ELEMENTS], self.nearby).run(self._unrouted, self.routes, avoid=avoid)
        return self.changes()

    def changes(self) -> list[Change]:
        return [
            change
            for root, records in self.edited.items()
            if records
            for record_id, record in records.items()
            if (change := self._change(root, record_id, record)) is not None
        ]

    def _refit(self) -> None:
        """Elements that show a changed variable take the size of their new text."""
        for element_id, element in self.under(names_in, self.edited[VARIABLES]).items():
            self.edited[ELEMENTS][element_id] = dict(element)
            self._authored.setdefault((ELEMENTS, element_id), set())
            self._settle(element_id, KINDS[element["kind"]], element, ("text",))

    def _settle(self, element_id: str, kind: Kind, before: Record | None, written: Collection[str]) -> None:
        record = self.edited[ELEMENTS][element_id]
        authored = self._authored[ELEMENTS, element_id]
        if self.top_z is None or record["z"] > self.top_z:
            self.top_z = record["z"]
        if before is None or kind.depends_on(written):
            full = kind.schema.filled(record)
            meant = kind.interpret(before and kind.schema.filled(before), full, written)
            full |= meant
            authored.update(meant)
            _set(record, kind, meant | kind.derive(self.nearby.shown(full), written, self))
            if kind.bindings and bound_ids(record):
                self._unrouted.add(element_id)
                self.nearby.absent.add(element_id)
            elif kind.bindings:
                self.nearby.absent.discard(element_id)
        authored -= kind.computed
        if "height" in authored and "minHeight" in kind.computed:
            authored.add("minHeight")  # Under a tall label, this is the only trace of the height that was asked for.
        self.nearby.note(element_id)

    def _change(self, root: str, record_id: str, record: Record) -> Change | None:
        stored = self.canvas.records[root].get(record_id)
        if stored is None:
            return Change(record_id, record, root=root)
        schema = schema_of(root, stored)
        # Most values are the very objects that are stored, and need no closer look.
        after = {n: v for n, v in record.items() if v is not stored.get(n, ...) and v != schema.value(stored, n)}
        splices: list[Splice] = []
        revived: list[Run] = []
        if after.pop("text", None) is not None:
            splices, revived = self._splices.get((root, record_id)) or (diff(stored["text"], record["text"]), [])
        elif not after:
            return None
        authored = self._authored.get((root, record_id), ())
        before = {name: schema.value(stored, name) for name in after}
        derived = [name for name in after if name not in authored]
        return Change(record_id, after, before, splices, revived, derived, root)


def _set(record: Record, kind: Kind, fields: Record) -> None:
    """Leave out what would only store a default."""
    for name, value in fields.items():
        if value != kind.schema.value(record, name):
            record[name] = value
