"""The jobs that share one append."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import structlog

from impasto.canvas.changes import Change
from impasto.canvas.commands import Create, Edit, Look, Recall, SetLock
from impasto.canvas.draft import Draft
from impasto.canvas.grid import is_cell
from impasto.canvas.refusal import Refusal, internal
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Record
from impasto.engine.decide import Decider, World
from impasto.engine.history import Evidence, Past, Recent, StaleEvidenceError
from impasto.engine.request import Request
from impasto.engine.state import CanvasState
from impasto.eventlog.events import FORMAT_VERSION, Event
from impasto.pacing import Pacer, compute
from impasto.sync import protocol
from impasto.sync.document import Document
from impasto.sync.index import GapError, Reading
from impasto.sync.layout import to_document
from impasto.sync.merge import Merge
from impasto.sync.peer import Peer

MIRRORED_AT_ONCE = 250
"""Records written to the Yjs document for one append. A larger edit reaches browsers in parts."""

_LARGE_REQUEST_BYTES = 4_000
_MOST_UNFILED = 1_000
_LARGE_CANVAS = 2_000
_MANY = 16
_LONG_TEXT = 1_000
_CHARACTERS_PER_ARROW = 100
_TYPING_PAUSE_SECONDS = 2

_log = structlog.get_logger()


@dataclass(slots=True)
class CommandJob:
    request: Request
    evidence: Evidence
    answer: asyncio.Future[Record]
    event: Event | None = None


@dataclass(slots=True)
class UpdateJob:
    peer: Peer
    update: bytes
    is_resync: bool


Job = CommandJob | UpdateJob


class Batch:
    """Decides jobs and applies their events to memory. No one hears of them until `publish` (rule L3)."""

    def __init__(self, state: CanvasState, recent: Recent, document: Document | None, world: World) -> None:
        self._state, self._recent, self._document, self._world = state, recent, document, world
        self._replies: list[Callable[[], object]] = []
        self._acknowledged: dict[Peer, int] = {}
        self.resyncs: list[Peer] = []
        """Clients whose update had a gap, and who must be asked for what is missing."""
        self.pacer = Pacer()
        self.jobs: list[Job] = []
        self.weight = 0

    async def take(self, job: Job) -> None:
        self.jobs.append(job)
        if len(self._state.canvas.unfiled) > _MOST_UNFILED:
            await asyncio.to_thread(self._state.canvas.index)
        await (self._command(job) if isinstance(job, CommandJob) else self._update(job))

    def publish(self) -> None:
        for peer, count in self._acknowledged.items():
            peer.notify("stored", count=count)
        for reply in self._replies:
            reply()

    def _record(self, event: Event) -> None:
        self._state.evolve(event)
        self._recent.add(event)
        self.weight += 1 + len(event.changes)

    async def _command(self, job: CommandJob) -> None:
        decider = Decider(self._state, Past(self._recent, job.evidence), self._world, job.request)
        try:
            answer = decider.repeated()
            if answer is None:
                decided = await compute(self._is_large(job.request), decider.decide)
                job.event, answer = (decided, None) if isinstance(decided, Event) else (None, decided)
        except (Refusal, StaleEvidenceError) as error:
            self._replies.append(partial(fail, job.answer, error))
            return
        except Exception:
            _log.exception("decision_failed", tool=job.request.tool, request=job.request.request_id)
            self._replies.append(partial(fail, job.answer, internal()))
            return
        if (event := job.event) is not None:
            answer = event.outcome
            if len(event.changes) <= MIRRORED_AT_ONCE:
                self._mirror(event.changes)
            await compute(len(event.changes) > MIRRORED_AT_ONCE, self._record, event)
        assert answer is not None
        self._replies.append(partial(succeed, job.answer, answer))

    def _is_large(self, request: Request) -> bool:
        command, canvas = request.command, self._state.canvas
        if not isinstance(command, Edit):
            return command.imported if isinstance(command, Create) else not isinstance(command, SetLock | Look | Recall)
        if len(request.arguments) > _LARGE_REQUEST_BYTES or any(op.get("op") == "layout" for op in command.operations):
            return True
        if len(command.operations) > _MANY or self._is_costly(str(op.get("id")) for op in command.operations):
            return True
        if any(isinstance(text := op.get("text"), str) and len(text) > _LONG_TEXT for op in command.operations):
            return True  # Markdown takes several times as long as a label to lay out.
        return len(canvas.elements) > _LARGE_CANVAS and not all(map(self._is_local, command.operations))

    def _is_costly(self, ids: Iterable[str]) -> bool:
        """Whether editing these elements may reroute many arrows or set a long text again."""
        canvas, cost = self._state.canvas, 0
        for key in ids:
            if (element := canvas.elements.get(key)) is not None:
                cost += 1 + len(canvas.followers.get(key, ())) + len(element["text"]) // _CHARACTERS_PER_ARROW
        return cost > _MANY

    def _is_local(self, operation: Record) -> bool:
        """Whether an operation can be decided without going through all the elements."""
        canvas, name = self._state.canvas, operation.get("op")
        if name == "add":
            return True
        named = (operation.get("from"), operation.get("to")) if name == "connect" else (operation.get("id"),)
        # An unknown id sets off a search for near matches.
        return name in ("update", "remove", "connect") and all(str(key) in canvas.elements for key in named)

    def _mirror(self, changes: list[Change]) -> None:
        document, canvas = self._document, self._state.canvas
        if document is None or not changes:
            return
        for change in changes:
            before = canvas.get(change.key)
            held = before and to_document(change.id, before)
            document.write(change.key, held, change.applied_to(before), change.splices)
        document.revision = canvas.revision + 1

    async def _update(self, job: UpdateJob) -> None:
        peer, document = job.peer, self._document
        assert document is not None
        self._replies.append(partial(peer.dequeued, len(job.update)))
        if peer.refused:
            return
        large = len(job.update) > _LARGE_REQUEST_BYTES
        user = peer.actor.user if peer.can_write else None
        try:
            reading = await compute(large, document.admit, job.update, user, self._state.canvas)
        except Refusal as refusal:
            _log.info("update_refused", actor=peer.actor.label, code=refusal.code, reason=refusal.reason)
            peer.refused = True
            self._replies.append(partial(peer.refuse, refusal, peer.handled))
            return
        except GapError:
            self._ask_for_resync(job)
            return
        if job.is_resync:
            peer.awaiting_resync, peer.resyncs = False, 0
        if reading.touches:
            document.apply(job.update)
            large = large or self._is_costly(key[1] for key in reading.touches)
            await self._merge(peer, document, reading, large=large)
        peer.handled += 1
        self._acknowledged[peer] = peer.handled

    def _ask_for_resync(self, job: UpdateJob) -> None:
        peer = job.peer
        if peer.wants_notices:
            # Our own client sends in order, so its document must be out of step. It starts a new one.
            peer.refused = True
            self._replies += [partial(peer.notify, "gap"), partial(peer.close, protocol.RECONNECT, "Out of step.")]
        elif job.is_resync or not peer.awaiting_resync:
            peer.awaiting_resync = True
            self.resyncs.append(peer)

    async def _merge(self, peer: Peer, document: Document, reading: Reading, *, large: bool) -> None:
        canvas = self._state.canvas
        merge = Merge(document, Draft(canvas, self._world.typeset))
        for key, touch in reading.touches.items():
            merge.read(key, touch)
            if large:
                await self.pacer.pause()
        changes = await compute(large, merge.decide)
        for key in merge.edited():
            merge.write_back(key)
            if large:
                await self.pacer.pause()
        now = self._world.now()
        event = Event(FORMAT_VERSION, "edited", round(now, 3), peer.actor, changes=changes, superseded=merge.superseded)
        if changes:
            event.revision = document.revision = canvas.revision + 1
            event.turn, event.opens_turn = self._turn_of(peer, changes, now)
        if changes or merge.superseded:
            await compute(large, self._record, event)
        if peer.wants_notices:
            self._offer_restore(peer, event)

    def _turn_of(self, peer: Peer, changes: list[Change], now: float) -> tuple[str, bool]:
        """A gesture is a turn of its own. Keystrokes in one field share a turn until the typist pauses (rule U1)."""
        last, peer.typing = peer.typing, None
        edits = changes if len(changes) == 1 else [change for change in changes if change.authored()]
        names = edits[0].authored() if len(edits) == 1 else []
        typed = (edits[0].id, names[0]) if len(names) == 1 and (names[0] == "text" or is_cell(names[0])) else None
        if last and last[1] == typed and now - last[2] < _TYPING_PAUSE_SECONDS:
            turn, opens = last[0], False
            if turn in self._recent.latest_toggle or turn not in self._recent.latest_of_turn:
                turn, opens = self._world.new_id(10), True
        else:
            turn, opens = self._world.new_id(10), True
        if typed or (names and edits[0].after.get("kind") == "text"):
            peer.typing = turn, typed or (edits[0].id, "text"), now
        return turn, opens

    def _offer_restore(self, peer: Peer, event: Event) -> None:
        """Tell an author whose edit lost a merge (rule P1) or landed on something removed (rule P4)."""
        canvas = self._state.canvas
        lost = [{"root": lost.root, "id": lost.id, "fields": lost.fields} for lost in event.superseded]
        removed = {}
        for change in event.changes:
            if change.root == ELEMENTS and change.authored() and "removed" not in change.after:
                for key in (change.key, (PAGES, canvas.elements[change.id]["page"])):
                    if canvas.records[key[0]][key[1]].get("removed"):
                        removed[key] = {"root": key[0], "id": key[1], "fields": {"removed": False}}
        for cause, records in (("superseded", lost), ("removed", list(removed.values()))):
            if records:
                self._replies.append(partial(peer.notify, "restorable", cause=cause, records=records))


def succeed(future: asyncio.Future[Record], answer: Record) -> None:
    if not future.done():
        future.set_result(answer)


def fail(future: asyncio.Future[Record], error: Exception) -> None:
    if not future.done():
        future.set_exception(error)
