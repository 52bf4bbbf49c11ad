"""The lock. It keeps other agents from writing and the editor from starting edits, and never drops one (rule P1)."""

import math

from msgspec import Struct

from impasto.canvas.actors import Actor
from impasto.canvas.refusal import Refusal, blocked

LOCK_MINUTES = 5


class Lock(Struct, frozen=True, omit_defaults=True):
    holder: Actor
    until: float
    """Seconds since 1970."""
    turn: str | None = None
    """The turn that the holder's writes join. None once that is undone, until the next write opens another."""
    label: str | None = None

    def refusal(self, code: str, now: float) -> Refusal:
        seconds = math.ceil(self.until - now)
        hint = f"Try again once it is unlocked, in {seconds} s at the latest. A person can unlock it in the editor."
        return blocked(code, f"{self.holder.label} holds this canvas's lock.", hint, retryAfter=seconds)


def in_force(lock: Lock | None, now: float) -> Lock | None:
    """Expiry needs no timer and no event, so it holds across a restart."""
    return lock if lock is not None and now < lock.until else None
