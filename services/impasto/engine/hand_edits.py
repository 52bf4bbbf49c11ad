"""From a person's Yjs update to its event."""

import structlog

from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.grid import is_cell
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Record
from impasto.engine.aside import Aside
from impasto.engine.batch import Batch
from impasto.engine.jobs import UpdateJob
from impasto.engine.sizing import LARGE_BYTES, MOST_UNFILED, is_costly
from impasto.eventlog.events import FORMAT_VERSION, Event
from impasto.pacing import urgently
from impasto.sync import protocol
from impasto.sync.index import GapError, Reading
from impasto.sync.merge import Merge
from impasto.sync.peer import Peer

_TYPING_PAUSE_SECONDS = 2

_log = structlog.get_logger()


class HandEdits:
    """Those of one batch."""

    def __init__(self, batch: Batch, aside: Aside | None) -> None:
        assert batch.document is not None
        if aside is not None:
            aside.make_way()
        self._batch, self._document, self._aside, self._canvas = batch, batch.document, aside, batch.state.canvas

    async def take(self, job: UpdateJob) -> None:
        batch, peer, update = self._batch, job.peer, job.update
        batch.sender = peer
        batch.updates.append(job)
        if peer.refused:
            return
        large, admit = len(update) > LARGE_BYTES, self._document.admit
        arguments = update, peer.actor.user if peer.can_write else None, self._canvas
        try:
            reading = await urgently(admit, *arguments) if large else admit(*arguments)
        except Refusal as refusal:
            _log.info("update_refused", actor=peer.actor.label, code=refusal.code, reason=refusal.reason)
            peer.refused = True
            batch.later(peer.refuse, refusal, peer.handled)
            return
        except GapError:
            self._ask_for_resync(job)
            return
        if job.is_resync:
            peer.awaiting_resync, peer.resyncs = False, 0
        if reading.touches:
            await self._merge(job, reading, large or self._is_costly(reading))
        peer.handled += 1
        batch.authors.add(peer)

    def _is_costly(self, reading: Reading) -> bool:
        return len(self._canvas.unfiled) > MOST_UNFILED or is_costly(self._canvas, reading.touches)

    def _ask_for_resync(self, job: UpdateJob) -> None:
        batch, peer = self._batch, job.peer
        if peer.wants_notices:
            # Our own client sends in order, so its document must be out of step. It starts a new one.
            peer.refused = True
            batch.later(peer.notify, "gap")
            batch.later(peer.close, protocol.RECONNECT, "Out of step.")
        elif job.is_resync or not peer.awaiting_resync:
            peer.awaiting_resync = True
            batch.resyncs.append(peer)

    async def _merge(self, job: UpdateJob, reading: Reading, large: bool) -> None:
        batch, document, canvas, peer = self._batch, self._document, self._canvas, job.peer
        # The edit must merge with what the canvas holds now, or it would undo what the document still lacks.
        for key in reading.touches if document.behind else ():
            if key in document.behind:
                document.catch_up(key, canvas)
                await batch.pacer.pause()
        document.apply(job.update)
        merge = Merge(document, Draft(canvas, batch.world.typeset))
        for key, touch in reading.touches.items():
            merge.read(key, touch)
            if large:
                await batch.pacer.pause()
        changes = await urgently(merge.decide) if large else merge.decide()
        for key in merge.edited():
            merge.write_back(key)
            if large:
                await batch.pacer.pause()
        now = batch.world.now()
        event = Event(FORMAT_VERSION, "edited", round(now, 3), peer.actor, changes=changes, superseded=merge.superseded)
        if changes:
            event.revision = canvas.revision + 1
            event.turn, event.opens_turn = self._turn_of(peer, changes, now)
            if self._aside is not None:
                self._aside.overtake(changes)
        if changes or merge.superseded:
            await urgently(batch.record, event) if large else batch.record(event)
        if peer.wants_notices:
            self._offer_restore(peer, event)

    def _turn_of(self, peer: Peer, changes: list[Change], now: float) -> tuple[str, bool]:
        """A gesture is a turn of its own. Keystrokes in one field share a turn until the typist pauses (rule U1)."""
        recent, last, peer.typing = self._batch.recent, peer.typing, None
        edits = changes if len(changes) == 1 else [change for change in changes if change.authored()]
        names = edits[0].authored() if len(edits) == 1 else []
        typed = (edits[0].id, names[0]) if len(names) == 1 and (names[0] == "text" or is_cell(names[0])) else None
        turn = last[0] if last and last[1] == typed and now - last[2] < _TYPING_PAUSE_SECONDS else ""
        if opens := not turn or turn in recent.latest_toggle or turn not in recent.latest_of_turn:
            turn = self._batch.world.new_id(10)
        if typed or (names and edits[0].after.get("kind") == "text"):
            peer.typing = turn, typed or (edits[0].id, "text"), now
        return turn, opens

    def _offer_restore(self, peer: Peer, event: Event) -> None:
        """Tell an author whose edit lost a merge (rule P1) or landed on something removed (rule P4)."""
        if event.superseded:
            lost = [{"root": lost.root, "id": lost.id, "fields": lost.fields} for lost in event.superseded]
            self._batch.later(peer.notify, "restorable", cause="superseded", records=lost)
        records = self._canvas.records
        removed: dict[tuple[str, str], Record] = {}
        for change in event.changes:
            if change.root == ELEMENTS and "removed" not in change.after:
                for root, key in (ELEMENTS, change.id), (PAGES, records[ELEMENTS][change.id]["page"]):
                    if records[root][key].get("removed") and change.authored():
                        removed[root, key] = {"root": root, "id": key, "fields": {"removed": False}}
        if removed:
            self._batch.later(peer.notify, "restorable", cause="removed", records=list(removed.values()))
