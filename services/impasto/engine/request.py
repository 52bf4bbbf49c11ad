"""A tool call as it reaches a writer. It is plain data, so another node could forward it (rule A1)."""

from msgspec import Raw, Struct

from impasto.canvas.actors import Actor
from impasto.canvas.commands import Command
from impasto.canvas.values import Record
from impasto.canvas.views import View


class Ask(Struct):
    """Make a proposal, whatever the caller's rights."""

    summary: str | None = None
    """By default it is told from the changes."""
    reason: str | None = None


class Request(Struct, kw_only=True):
    command: Command
    actor: Actor
    needs_approval: bool
    tool: str
    arguments: Raw
    started: float
    turn: str | None = None
    label: str | None = None
    request_id: str | None = None
    digest: str | None = None
    expected_revision: int | None = None
    outside: Record | None = None
    as_agent: bool = False
    """Whether another's lock stops it. A person's token counts as an agent's on a call that gives an `agentId`."""
    needs_lock: bool = False
    """The caller must hold the lock, and any `expected_revision` must be the canvas's own."""
    asks: Ask | None = None
    view: View | None = None
    """Where the caller looks once it is done."""
    report: Record | None = None
    """Added to the answer, so that a repeat of the request id gets it too."""
