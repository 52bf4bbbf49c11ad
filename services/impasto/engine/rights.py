"""What a token allows. Rights come from the token alone (rule A9)."""

from dataclasses import dataclass
from typing import Literal

from impasto.canvas.actors import Actor
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted

Role = Literal["viewer", "editor", "owner"]
Maturity = Literal["STUDENT", "INTERN", "SUPERVISED", "AUTONOMOUS"]
Complexity = Literal[1, 2, 3, 4]
FIRST_USER = "owner"
SESSION_PREFIX = "s-"
"""How the id of a canvas starts that the present toolset made."""
LEVELS: tuple[Maturity, ...] = ("STUDENT", "INTERN", "SUPERVISED", "AUTONOMOUS")
"""In rising order. The first may do what has complexity 1, the second 2 as well, and so on."""
DRAWING: Complexity = 3
"""The complexity of a write that states no other."""


def maturity_at(confidence: float) -> Maturity:
    return LEVELS[(confidence >= 0.5) + (confidence >= 0.7) + (confidence > 0.9)]


@dataclass(frozen=True, slots=True)
class Caller:
    token: str
    """The token's id, which is no secret."""
    user: str
    name: str
    kind: Literal["human", "agent"]
    role: Role
    maturity: Maturity | None
    """None for a person."""
    canvas: str | None
    """The one canvas that the token is for, if it is for one."""
    issuers: tuple[str, ...]
    """Who made the token, who made theirs, and so on."""
    presents_to: tuple[str, ...] = ()
    """Further users, of whose canvases it reaches those that the present toolset made."""

    def actor(self, instance: str) -> Actor:
        return Actor(self.user, self.name, self.kind, instance)

    @property
    def account(self) -> str:
        """The user who owns the canvases that this caller makes."""
        return self.issuers[0] if self.kind == "agent" else self.user

    @property
    def owners(self) -> tuple[str, ...] | None:
        """The users whose canvases it reaches. None for all: the first user holds the data folder anyway."""
        return None if self.user == FIRST_USER or self.canvas is not None else (self.user, *self.issuers)

    @property
    def is_human_editor(self) -> bool:
        return self.kind == "human" and self.role != "viewer"

    @property
    def is_human_owner(self) -> bool:
        return self.kind == "human" and self.role == "owner"

    @property
    def needs_approval(self) -> bool:
        return self.kind == "agent" and self.maturity != "AUTONOMOUS"

    def check_reaches(self, canvas: str, owner: str | None) -> None:
        """A canvas out of reach looks like one that does not exist, so ids cannot be probed."""
        if self.canvas not in (None, canvas):
            raise forbidden(f"This token is for canvas {self.canvas} alone.")
        if owner in self.presents_to and canvas.startswith(SESSION_PREFIX):
            return
        if owner is None or (self.owners is not None and owner not in self.owners):
            raise unknown_canvas(canvas)

    def check_editor(self, doing: str) -> None:
        if self.role == "viewer":
            raise forbidden(f"A viewer cannot {doing}.")

    def check_writer(self) -> None:
        self.check_editor("change a canvas")

    def check_reads_history(self) -> None:
        self.check_editor("read a canvas's history")

    def check_maturity(self, complexity: Complexity, doing: str) -> None:
        """People have no maturity: their role alone limits them."""
        needed = LEVELS[complexity - 1]
        if self.maturity is not None and LEVELS.index(self.maturity) < LEVELS.index(needed):
            reason = f"This agent is {self.maturity}, and {doing} takes {needed} (complexity {complexity})."
            hint = "An owner can raise its level on the Agents page."
            raise blocked("FORBIDDEN", reason, hint, maturity=self.maturity, requiredMaturity=needed)


def forbidden(reason: str) -> Refusal:
    return blocked("FORBIDDEN", reason, "Ask an owner for a token with more rights.")


def unknown_canvas(canvas: str) -> Refusal:
    reason = f"There is no canvas {quoted(canvas)} that this token reaches."
    return invalid("UNKNOWN_CANVAS", reason, "list_canvases gives the ids.")
