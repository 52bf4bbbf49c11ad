"""A tool call as it reaches a writer. It is plain data, so another node could forward it (rule A1)."""

from msgspec import Raw, Struct

from impasto.canvas.actors import Actor
from impasto.canvas.commands import Command
from impasto.canvas.values import Record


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
