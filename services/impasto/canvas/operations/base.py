"""What all operations share."""

from collections.abc import Callable, Iterable
from typing import Annotated

from msgspec import Meta, Struct

from impasto.canvas.draft import Draft
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.lookup import unknown_id
from impasto.canvas.placement import Placer
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Id, Record

Ids = Annotated[list[Id], Meta(min_length=1, max_length=MAX_OPERATIONS)]


class Editor:
    """One call's draft, with the checks and conveniences that operations need."""

    def __init__(self, draft: Draft, new_id: Callable[[], str]) -> None:
        self.draft = draft
        self.placer = Placer(draft)
        self.named: dict[str, None] = {}
        """The ids that the operations acted on, in order."""
        self.groups: set[str] = set()
        self.generated: list[str] = []
        self._new_id = new_id

    def require(self, root: str, record_id: str) -> Record:
        record = self.draft.get(root, record_id)
        if record is None:
            raise unknown_id(root, record_id, self.draft.all(root))
        if record.get("removed"):
            stored = self.draft.canvas.get((root, record_id))
            if stored is None or not stored.get("removed"):
                raise invalid("UNKNOWN_ID", f"This call has already removed {quoted(record_id)}.", "Leave one out.")
            stamp = self.draft.canvas.origin((root, record_id)).stamp("removed")
            reason = f"{stamp.actor} removed {quoted(record_id)} at revision {stamp.revision}."
            raise invalid("REMOVED", reason, f"Undoing turn {stamp.turn} brings it back.", root=root, id=record_id)
        return record

    def elements(self, ids: Iterable[str]) -> dict[str, Record]:
        return {element_id: self.require(ELEMENTS, element_id) for element_id in ids}

    def fresh_id(self, root: str, wanted: str | None) -> str:
        if wanted is None:
            wanted = next(key for key in iter(self._new_id, "") if self.draft.get(root, key) is None)
            self.generated.append(wanted)
        elif (taken := self.draft.get(root, wanted)) is not None:
            owner = (
                f"a removed {root.removesuffix('s')}" if taken.get("removed") else f"another {root.removesuffix('s')}"
            )
            hint = "Choose another id, or leave it out to get a short one."
            raise invalid("DUPLICATE_ID", f"The id {quoted(wanted)} belongs to {owner}.", hint)
        return wanted

    def create(self, root: str, record_id: str, fields: Record) -> Record:
        self.named[record_id] = None
        return self._track(root, record_id, self.draft.create(root, record_id, fields))

    def write(self, root: str, record_id: str, fields: Record) -> Record:
        self.named[record_id] = None
        return self._track(root, record_id, self.draft.write(root, record_id, fields))

    def _track(self, root: str, record_id: str, record: Record) -> Record:
        if root == ELEMENTS:
            self.placer.note(record_id, record)
        return record


class Operation(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True, tag_field="op"):
    def run(self, editor: Editor) -> None:
        raise NotImplementedError


class OpenOperation(Operation, forbid_unknown_fields=False):
    """An operation whose other keys are the fields of a record."""

    def run_with(self, editor: Editor, fields: Record) -> None:
        raise NotImplementedError
