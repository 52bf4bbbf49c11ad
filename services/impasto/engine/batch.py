"""The jobs that share one append."""

from collections.abc import Callable
from functools import partial

import structlog

from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.grid import is_cell
from impasto.canvas.refusal import Refusal, internal
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Record
from impasto.engine.aside import Aside
from impasto.engine.decide import Decider, World
from impasto.engine.history import Past, Recent, StaleEvidenceError
from impasto.engine.jobs import CommandJob, UpdateJob, fail, succeed
from impasto.engine.sizing import LARGE_BYTES, MOST_UNFILED, is_costly
from impasto.engine.state import CanvasState
from impasto.eventlog.events import FORMAT_VERSION, Event
from impasto.pacing import Pacer, compute
from impasto.sync import protocol
from impasto.sync.document import Document
from impasto.sync.index import GapError, Reading
from impasto.sync.layout import to_document
from impasto.sync.merge import Merge
from impasto.sync.peer import Peer

_MIRRORED_AT_ONCE = 250
"""An event with more changes than this reaches browsers in parts, after it is stored."""
_TYPING_PAUSE_SECONDS = 2

_log = structlog.get_logger()


class Batch:
    """Decides jobs and applies their events to memory. No one hears of them until `publish` (rule L3)."""

    def __init__(self, state: CanvasState, recent: Recent, document: Document | None, world: World) -> None:
        self._state, self._recent, self._document, self._world = state, recent, document, world
        self._replies: list[Callable[[], object]] = []
        self._acknowledged: dict[Peer, int] = {}
        self.resyncs: list[Peer] = []
        """Clients whose update had a gap, and who must be asked for what is missing."""
        self.pacer = Pacer()
        self.calls: list[CommandJob] = []
        self.has_updates = False
        self.sender: Peer | None = None
        """Whose update is being worked on."""
        self.weight = 0

    def publish(self) -> None:
        for peer, count in self._acknowledged.items():
            peer.notify("stored", count=count)
        for reply in self._replies:
            reply()

    def _record(self, event: Event) -> None:
        self._state.evolve(event)
        self._recent.add(event)
        self.weight += 1 + len(event.changes)

    async def take_call(self, job: CommandJob, aside: Aside | None = None) -> bool:
        """Decide a call, or take the decision that was made aside. False if that must be made again."""
        try:
            decided: Event | Record | None
            if aside is None:
                decider = Decider(self._state, Past(self._recent, job.evidence), self._world, job.request)
                decided = decider.repeated() or decider.decide()
            elif (decided := aside.finish()) is None:
                return False
        except (Refusal, StaleEvidenceError) as error:
            return self._answer(job, partial(fail, job.answer, error))
        except Exception:
            _log.exception("decision_failed", tool=job.request.tool, request=job.request.request_id)
            return self._answer(job, partial(fail, job.answer, internal()))
        if not isinstance(decided, Event):
            return self._answer(job, partial(succeed, job.answer, decided))
        job.event = decided
        assert decided.outcome is not None
        self._answer(job, partial(succeed, job.answer, decided.outcome))
        if self._document is not None:
            self._mirror(self._document, decided.changes)
        await compute(len(decided.changes) > _MIRRORED_AT_ONCE, self._record, decided)
        return True

    def _answer(self, job: CommandJob, reply: Callable[[], object]) -> bool:
        self.calls.append(job)
        self._replies.append(reply)
        return True

    def _mirror(self, document: Document, changes: list[Change]) -> None:
        for change in changes:
            if len(changes) > _MIRRORED_AT_ONCE or change.key in document.behind:
                document.behind[change.key] = None
            else:
                before = self._state.canvas.get(change.key)
                held = before and to_document(change.id, before)
                document.write(change.key, held, change.applied_to(before), change.splices)

    async def take_update(self, job: UpdateJob, aside: Aside | None) -> None:
        peer, document, canvas = job.peer, self._document, self._state.canvas
        assert document is not None
        self.sender, self.has_updates = peer, True
        self._replies.append(partial(peer.dequeued, len(job.update)))
        if peer.refused:
            return
        large = len(job.update) > LARGE_BYTES
        user = peer.actor.user if peer.can_write else None
        try:
            reading = await compute(large, document.admit, job.update, user, canvas)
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
            # The edit must merge with what the canvas holds now, or it would undo what the document still lacks.
            for key in document.behind.keys() & reading.touches if document.behind else ():
                document.catch_up(key, canvas)
                await self.pacer.pause()
            document.apply(job.update)
            large = (
                large or len(canvas.unfiled) > MOST_UNFILED or is_costly(canvas, [key[1] for key in reading.touches])
            )
            await self._merge(peer, document, reading, aside, large=large)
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

    async def _merge(
        self, peer: Peer, document: Document, reading: Reading, aside: Aside | None, *, large: bool
    ) -> None:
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
            event.revision = canvas.revision + 1
            event.turn, event.opens_turn = self._turn_of(peer, changes, now)
            if aside is not None:
                aside.overtake(changes)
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
