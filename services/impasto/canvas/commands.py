"""What a tool submits to a canvas's writer. Commands are plain data, so they can be stored or forwarded."""

from msgspec import Struct

from impasto.canvas.layout.graph import Solved
from impasto.canvas.values import Record


class Create(Struct, tag="create"):
    owner: str
    settings: Record
    operations: list[Record] = []
    imported: bool = False
    warnings: list[str] = []
    records: dict[str, dict[str, Record]] = {}
    """By root: the pages, boards and elements of a canvas that this one is a copy of."""


class Edit(Struct, tag="edit"):
    operations: list[Record]
    layouts: list[Solved] = []
    geometry: bool = False
    """Whether the answer says where the new elements are."""


class Undo(Struct, tag="undo"):
    turn: str


class Restore(Struct, tag="restore"):
    revision: int
    seen: int
    """The revision that it was compared with."""
    fields: dict[str, dict[str, Record]]
    """By root and id, the old values of the fields that differed."""


class NameRevision(Struct, tag="name"):
    revision: int
    name: str
    """Empty to take the name away."""


class Decide(Struct, tag="decide"):
    proposal: str
    accept: bool
    preview: bool = False
    """Only say what accepting it would change."""


class SetLock(Struct, tag="lock"):
    locked: bool


class Look(Struct, tag="look"):
    """Changes nothing but the caller's view."""


class Recall(Struct, tag="recall"):
    """Asks only for the answer that its request id has had."""


class Comment(Struct, tag="comment"):
    """Opens a thread at an element or a point or, with `on`, replies to, resolves or removes a comment."""

    text: str | None = None
    on: str | None = None
    resolved: bool | None = None
    remove: bool = False
    element: str | None = None
    anchor: tuple[float, float] = (1, 0)
    page: str | None = None
    point: tuple[float, float] | None = None


Command = Create | Edit | Undo | Restore | NameRevision | Decide | SetLock | Look | Recall | Comment
