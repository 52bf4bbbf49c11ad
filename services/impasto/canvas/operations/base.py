"""What all operations share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.layout.graph import Arrangement, Graph, Solved
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.lookup import unknown_id
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Id, Record, rounded

Ids = Annotated[list[Id], Meta(min_length=1, max_length=MAX_OPERATIONS)]

LAYOUT_NEEDED = "LAYOUT_NEEDED"


class Wish(NamedTuple):
    """Where an element with no position should go."""

    near: str | None
    parent: str | None


class Editor:
    """One call's draft, with the checks and conveniences that operations need."""

    def __init__(self, draft: Draft, new_id: Callable[[], str], layouts: Sequence[Solved] = ()) -> None:
        self.draft = draft
        self.waiting: dict[str, Wish] = {}
        self.unsolved: list[Graph] = []
        self._layouts = layouts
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
        return self.draft.create(root, record_id, fields)

    def write(self, root: str, record_id: str, fields: Record) -> Record:
        self.named[record_id] = None
        return self.draft.write(root, record_id, fields)

    def wait(self, element_id: str, wish: Wish) -> None:
        """Leave a new element's place open until the call has said what it is joined to."""
        self.waiting[element_id] = wish
        self.draft.nearby.absent.add(element_id)

    def place(self, element_id: str, fields: Record) -> None:
        """Write fields that settle where an element is."""
        self.draft.nearby.absent.discard(element_id)
        self.write(ELEMENTS, element_id, fields)
        self.waiting.pop(element_id, None)

    def move(self, element_id: str, to: Box) -> None:
        """Put the upright box around an element at another one's corner."""
        element = self.draft.nearby.element(element_id)
        box = bounds(element)
        self.place(element_id, {name: rounded(element[name] + to[i] - box[i]) for i, name in enumerate("xy")})

    def is_open(self, element_id: str, name: str) -> bool:
        """Whether this call adds the element, and has not chosen this field."""
        return element_id not in self.draft.canvas.elements and not self.draft.is_authored(element_id, name)

    def layered(self, graph: Graph) -> Arrangement | None:
        """The worker's answer for a graph. With none yet, the graph joins `unsolved`."""
        found = next((solved.arrangement for solved in self._layouts if solved.graph == graph), None)
        if found is None and graph not in self.unsolved:
            self.unsolved.append(graph)
        return found


class Operation(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True, tag_field="op"):
    def run(self, editor: Editor) -> None:
        raise NotImplementedError


class OpenOperation(Operation, forbid_unknown_fields=False):
    """An operation whose other keys are the fields of a record."""

    def run_with(self, editor: Editor, fields: Record) -> None:
        raise NotImplementedError
