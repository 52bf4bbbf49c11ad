"""What is known of a turn, folded from its events."""

from msgspec import Struct
from msgspec.json import Decoder

from impasto.canvas.actors import Actor
from impasto.canvas.schema import COMMENTS, ELEMENTS
from impasto.eventlog.events import Event, Toggle

_LISTED_FIELDS = 8


class Turn(Struct, rename="camel", omit_defaults=True, gc=False):
    id: str
    actor: Actor
    time: float
    label: str | None = None
    revision: int | None = None
    """Its first."""
    tool: str | None = None
    added: int = 0
    changed: int = 0
    removed: int = 0
    comments: int = 0
    """Changes to comments, which the three counts above leave out."""
    fields: list[str] = []
    roots: list[str] = []
    """Those that it changed, apart from elements and comments."""
    calls: int = 0
    toggle: Toggle | None = None
    """Set if the turn is an undo or a redo."""
    undone_by: str | None = None
    """The undo that now holds for this ordinary turn. Undoing that one is the redo."""

    @classmethod
    def opened_by(cls, event: Event) -> "Turn":
        assert event.turn is not None
        return cls(event.turn, event.actor, event.time, tool=event.tool)

    def take(self, event: Event) -> None:
        """Fold in an event of this turn."""
        self.label = self.label or event.label
        self.revision = self.revision or event.revision
        self.toggle = self.toggle or event.toggle
        self.calls += event.tool is not None
        for change in event.changes:
            if change.root not in (ELEMENTS, COMMENTS) and change.root not in self.roots:
                self.roots = [*self.roots, change.root]
            if change.root == COMMENTS:
                self.comments += 1
            elif change.before is None or change.after.get("removed") is False:
                self.added += 1
            elif change.after.get("removed"):
                self.removed += 1
            elif authored := change.authored():
                self.changed += 1
                self.fields = (list(dict.fromkeys(self.fields + authored)) if self.fields else authored)[
                    :_LISTED_FIELDS
                ]

    def toggled_by(self, event: Event) -> None:
        self.undone_by = event.turn if event.toggle and event.toggle.undone else None


decode_turn = Decoder(Turn).decode
