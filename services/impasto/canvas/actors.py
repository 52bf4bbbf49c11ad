"""Who acts, and the mark that they leave on a field."""

from typing import Literal

from msgspec import Struct


class Actor(Struct, frozen=True, omit_defaults=True, gc=False):
    """A user plus an instance: a browser, a bridge or a call's `agentId` (rule A10)."""

    user: str
    name: str
    kind: Literal["human", "agent"]
    instance: str = ""

    @property
    def key(self) -> str:
        return f"{self.user}#{self.instance}"

    @property
    def label(self) -> str:
        return f"{self.name}#{self.instance}" if self.instance else self.name


class Stamp(Struct, array_like=True, frozen=True, gc=False):
    revision: int
    turn: str
    actor: str
    """The actor's label."""


class Origin(Struct, array_like=True, gc=False):
    """Who made a record and who last wrote each field. Its size does not grow with the history."""

    created: Stamp
    sole_author: str | None
    """The key of the actor who drew it, until anyone else edits it. Answering a form is no edit. None if imported."""
    touched: int
    """The last revision that changed it, derived fields included."""
    stamps: dict[str, Stamp] | None = None

    def stamp(self, field: str) -> Stamp:
        return self.stamps.get(field, self.created) if self.stamps else self.created

    def last_authored(self) -> int:
        return max(stamp.revision for stamp in self.stamps.values()) if self.stamps else self.created.revision
