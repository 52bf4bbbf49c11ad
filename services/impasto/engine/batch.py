"""The jobs that share one append."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec

import structlog

from impasto.canvas.changes import Change
from impasto.canvas.refusal import Refusal, internal
from impasto.canvas.values import Record
from impasto.engine.aside import Aside
from impasto.engine.decide import Decider, World
from impasto.engine.history import Past, Recent, StaleEvidenceError
from impasto.engine.jobs import CommandJob, UpdateJob, settle
from impasto.engine.state import CanvasState
from impasto.eventlog.events import Event
from impasto.pacing import Pacer, urgently
from impasto.sync.document import Document
from impasto.sync.layout import to_document
from impasto.sync.peer import Peer

_P = ParamSpec("_P")
_MIRRORED_AT_ONCE = 250
"""An event with more changes than this reaches browsers in parts, after it is stored."""

_log = structlog.get_logger()


class Batch:
    """Decides jobs and applies their events to memory. No one hears of them until `publish` (rule L3)."""

    def __init__(self, state: CanvasState, recent: Recent, document: Document | None, world: World) -> None:
        self.state, self.recent, self.document, self.world = state, recent, document, world
        self._replies: list[Callable[[], object]] = []
        self.calls: list[CommandJob] = []
        self.updates: list[UpdateJob] = []
        self.sender: Peer | None = None
        """Whose update was the last thing that it took."""
        self.authors: set[Peer] = set()
        """Those to tell that their updates are stored."""
        self.resyncs: list[Peer] = []
        """Clients whose update had a gap, and who must be asked for what is missing."""
        self.catches_up = False
        self.pacer = Pacer()
        self.weight = 0

    def later(self, reply: Callable[_P, object], *args: _P.args, **kwargs: _P.kwargs) -> None:
        self._replies.append(partial(reply, *args, **kwargs))

    def publish(self) -> None:
        for job in self.updates:
            job.peer.dequeued(len(job.update))
        for reply in self._replies:
            reply()

    def record(self, event: Event) -> None:
        self.state.evolve(event)
        self.recent.add(event)
        self.weight += 1 + len(event.changes)

    async def take_call(self, job: CommandJob, aside: Aside | None = None) -> bool:
        """Decide a call, or take the decision that was made aside. False if that must be made again."""
        decided: Event | Record | Exception | None
        try:
            if aside is None:
                decider = Decider(self.state, Past(self.recent, job.evidence), self.world, job.request)
                decided = decider.repeated() or decider.decide()
            elif (decided := aside.finish()) is None:
                return False
        except (Refusal, StaleEvidenceError) as error:
            decided = error
        except Exception:
            _log.exception("decision_failed", tool=job.request.tool, request=job.request.request_id)
            decided = internal()
        self.calls.append(job)
        self.sender = None
        if not isinstance(decided, Event):
            self._replies.append(partial(settle, job.answer, decided))
            return True
        job.event = decided
        assert decided.outcome is not None
        self._replies.append(partial(settle, job.answer, decided.outcome))
        if self.document is not None:
            self._mirror(self.document, decided.changes)
        if len(decided.changes) > _MIRRORED_AT_ONCE:
            await urgently(self.record, decided)
        else:
            self.record(decided)
        if aside is not None:
            aside.hand_over_index()
        return True

    def _mirror(self, document: Document, changes: list[Change]) -> None:
        for change in changes:
            if len(changes) > _MIRRORED_AT_ONCE or change.key in document.behind:
                document.behind[change.key] = None
            else:
                before = self.state.canvas.get(change.key)
                held = before and to_document(change.id, before)
                document.write(change.key, held, change.applied_to(before), change.splices)
