"""The stored format. docs/storage.md describes it, and every later release must keep reading it."""

from typing import Literal

import msgspec
from msgspec import Raw, Struct

from impasto.canvas.actors import Actor
from impasto.canvas.changes import Change
from impasto.canvas.commands import Edit, NameRevision, Restore, Undo
from impasto.canvas.lock import Lock
from impasto.canvas.refusal import failed
from impasto.canvas.schema import Key
from impasto.canvas.values import Record
from impasto.canvas.views import View

FORMAT_VERSION = 1
NO_ARGUMENTS = Raw(b"null")

EventType = Literal[
    "created", "edited", "undone", "proposed", "decided", "named", "locked", "unlocked", "looked", "caught_up", "called"
]


class Toggle(Struct, frozen=True, gc=False):
    """An undo or a redo. Undoing an undo is a redo, so both are about one ordinary turn."""

    turn: str
    undone: bool


class Proposal(Struct, rename="camel", omit_defaults=True):
    """A command that waits for a person (rule A8)."""

    id: str
    actor: Actor
    turn: str
    tool: str
    command: Edit | Undo | Restore
    revision: int
    targets: list[Key]
    losses: list[str]
    """The ids of what it would remove, empty or hide."""
    summary: str
    label: str | None = None
    reason: str | None = None


class Decision(Struct, gc=False):
    proposal: str
    outcome: Literal["accepted", "rejected", "stale"]
    by: Actor


class Superseded(Struct, gc=False):
    """Values from a person that lost a merge (rule P1)."""

    root: str
    id: str
    fields: Record


class Event(Struct, rename="camel", omit_defaults=True, gc=False):
    version: int
    type: EventType
    time: float
    """Seconds since 1970."""
    actor: Actor
    revision: int | None = None
    """Set only if the event changes the canvas's content (rule L5)."""
    turn: str | None = None
    opens_turn: bool = False
    label: str | None = None
    changes: list[Change] = []
    tool: str | None = None
    arguments: Raw = NO_ARGUMENTS
    outcome: Record | None = None
    milliseconds: float | None = None
    generated_ids: list[str] = []
    outside: Record | None = None
    """What the tool got from outside the canvas, such as the hashes of stored files."""
    request_id: str | None = None
    digest: str | None = None
    """Of the tool and arguments that came with `request_id`."""
    owner: str | None = None
    imported: bool = False
    toggle: Toggle | None = None
    named: NameRevision | None = None
    lock: Lock | None = None
    view: View | None = None
    proposal: Proposal | None = None
    decision: Decision | None = None
    superseded: list[Superseded] = []


class DocumentUpdate(Struct, omit_defaults=True):
    update: bytes
    """Yjs update, encoding 1."""
    revision: int
    """The document holds every change up to this revision."""
    clients: dict[int, str] = {}
    """The user of each Yjs client id that appears for the first time."""


class Append(Struct, omit_defaults=True):
    """One message of the log: the events that shared one write to disk."""

    version: int
    previous: str
    """SHA-256 of the canvas's previous append. Empty for the first, and on the calls subject."""
    events: list[Event]
    document: DocumentUpdate | None = None


class _Versioned(Struct):
    version: int


encode = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder(Event).decode
_decode_append = msgspec.json.Decoder(Append).decode


def decode_append(body: bytes) -> Append:
    try:
        append = _decode_append(body)
    except msgspec.ValidationError:
        _check_version(msgspec.json.decode(body, type=_Versioned).version)
        raise
    _check_version(append.version)
    return append


def _check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        reason = f"The log has format {version}, and this release reads up to format {FORMAT_VERSION}."
        raise failed("NEWER_FORMAT", reason, "Upgrade Impasto.")
