"""What the lock means for one request."""

from impasto.canvas.commands import SetLock
from impasto.canvas.lock import Lock
from impasto.canvas.refusal import blocked
from impasto.engine.request import Request


def check_lock(lock: Lock | None, request: Request, now: float) -> Lock | None:
    """Refuse what another's lock forbids, and give the caller's own. `lock` is the one in force."""
    if lock is not None and lock.holder.key == request.actor.key:
        return lock
    if request.needs_lock:
        require_lock(lock, request.actor.key, now)
    command = request.command
    if lock is not None and (request.as_agent or (isinstance(command, SetLock) and command.locked)):
        raise lock.refusal("UI_LOCKED", now)
    return None


def require_lock(lock: Lock | None, actor: str, now: float) -> None:
    if lock is None:
        reason = "This tool needs the lock, which you do not hold. It may have expired, or a person may have ended it."
        raise blocked("UI_NOT_LOCKED", reason, "Call set_ui_lock with locked true, then capture_canvas.")
    if lock.holder.key != actor:
        raise lock.refusal("UI_NOT_LOCKED", now)


def require_revision(expected: int, revision: int) -> None:
    if expected != revision:
        reason = f"expectedRevision is {expected}, and the canvas is at revision {revision}."
        hint = "Call capture_canvas, check that your change still makes sense, and send its revision."
        raise blocked("STALE_CANVAS", reason, hint, revision=revision)
