"""Finding what was submitted. It is in the log alone, which only editors read (rule A9).

A form's `submission` is a revision shortly before that of its event, then a random part. The event's change has the
submission before it, so they form a chain, and one that is undone drops out of it.
"""

from typing import NamedTuple

from impasto.canvas.values import Record
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.eventlog.events import Event
from impasto.tools.present.components import timestamp

KEY = "submission"
"""Where an event's `outside` holds the answers."""

_SEARCHED_REVISIONS = 2_000


class Submission(NamedTuple):
    event: Event
    previous: str

    @property
    def revision(self) -> int:
        return self.event.revision or 0

    def public(self) -> Record:
        assert self.event.outside is not None
        actor = self.event.actor
        return {
            "form_data": self.event.outside[KEY],
            "submitted_by": actor.kind,
            "submitter": {"user_id": actor.user, "name": actor.name},
            "submitted_at": timestamp(self.event.time),
            "submission_revision": self.event.revision,
        }


def submission_in(event: Event, form: str) -> Submission | None:
    if event.outside is not None and KEY in event.outside:
        for change in event.changes:
            if change.id == form and change.before is not None and change.after.get("submission"):
                return Submission(event, change.before["submission"])
    return None


async def named(engine: Engine, caller: Caller, canvas: str, form: str, name: str) -> Submission | None:
    """None on a copy of a form, whose answers stayed in the history of the original."""
    start = name.partition("-")[0]
    if not (start.isascii() and start.isdigit() and len(start) < 16):
        return None
    after = int(start)
    while after < int(start) + _SEARCHED_REVISIONS and (events := await engine.events(canvas, caller, after)):
        for event in events:
            found = submission_in(event, form)
            if found and any(change.after.get("submission") == name for change in event.changes):
                return found
        after = events[-1].revision or after + 1
    return None


async def first_after(
    engine: Engine, caller: Caller, canvas: str, form: str, latest: str, since: int
) -> Submission | None:
    first = None
    while (found := await named(engine, caller, canvas, form, latest)) and found.revision > since:
        if first is not None and found.revision >= first.revision:
            break
        first, latest = found, found.previous
    return first
