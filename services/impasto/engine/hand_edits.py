"""From a person's Yjs update to its event."""

import structlog

from impasto.canvas.changes import Change
from impasto.canvas.draft import Draft
from impasto.canvas.grid import is_cell
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS, PAGES, Key
from impasto.canvas.values import Record
from impasto.engine.aside import Aside
from impasto.engine.batch import Batch
from impasto.engine.jobs import UpdateJob
from impasto.engine.sizing import LARGE_BYTES, MOST_UNFILED, is_costly
from impasto.eventlog.events import FORMAT_VERSION, Event
from impasto.pacing import urgently
from impasto.sync import protocol
from impasto.sync.document import UnsettledError
from impasto.sync.index import GapError, Reading
from impasto.sync.merge import Merge
from impasto.sync.peer import Peer
from impasto.sync.update import Update, decode_update

_TYPING_PAUSE_SECONDS = 2

_log = structlog.get_logger()


class HandEdits:
    """Those of one batch. It decodes several, then admits them, then merges them, as far as they are independent.

    The whole path is too long for the processor's caches, so that is a fifth quicker than taking each in turn.
    """

    def __init__(self, batch: Batch, aside: Aside | None) -> None:
        assert batch.document is not None
        if aside is not None:
            aside.make_way()
        self._batch, self._document, self._aside, self._canvas = batch, batch.document, aside, batch.state.canvas
        self._admitted: dict[Peer, tuple[bytes, Reading]] = {}
        self._touched: set[Key] = set()

    async def take(self, jobs: list[UpdateJob]) -> None:
        self._batch.updates += jobs
        for job, update in [(job, _decoded_if_small(job.update)) for job in jobs]:
            if job.peer in self._admitted:
                await self._merge_admitted()
            try:
                await self._admit(job, update)
            except UnsettledError:
                await self._merge_admitted()
                await self._admit(job, update)
        await self._merge_admitted()

    async def _admit(self, job: UpdateJob, update: Update | bytes) -> None:
        batch, peer, admit = self._batch, job.peer, self._document.admit
        batch.sender = peer
        if peer.refused:
            return
        arguments = update, peer.actor.user if peer.can_write else None, self._canvas, self._touched
        try:
            reading = await urgently(admit, *arguments) if len(job.update) > LARGE_BYTES else admit(*arguments)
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
        peer.handled += 1
        batch.authors.add(peer)
        if reading.touches:
            self._admitted[peer] = job.update, reading
            self._touched.update(reading.touches)
            if reading.adds_or_removes():  # The next may name its records, or be refused for their number.
                await self._merge_admitted()

    async def _merge_admitted(self) -> None:
        canvas, pacer = self._canvas, self._batch.pacer
        for peer, (update, reading) in self._admitted.items():
            self._batch.sender = peer
            large = len(update) > LARGE_BYTES or len(canvas.unfiled) > MOST_UNFILED
            await self._merge(peer, update, reading, large or is_costly(canvas, reading.touches))
            if pacer.is_due():
                await pacer.pause()
        self._admitted.clear()
        self._touched.clear()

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

    async def _merge(self, peer: Peer, update: bytes, reading: Reading, large: bool) -> None:
        batch, document, canvas = self._batch, self._document, self._canvas
        # The edit must merge with what the canvas holds now, or it would undo what the document still lacks.
        for key in reading.touches if document.behind else ():
            if key in document.behind:
                document.catch_up(key, canvas)
                await batch.pacer.pause()
        document.apply(update)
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
        removed: dict[Key, Record] = {}
        for change in event.changes:
            if change.root == ELEMENTS and "removed" not in change.after:
                for root, key in (ELEMENTS, change.id), (PAGES, records[ELEMENTS][change.id]["page"]):
                    if records[root][key].get("removed") and change.authored():
                        removed[root, key] = {"root": root, "id": key, "fields": {"removed": False}}
        if removed:
            self._batch.later(peer.notify, "restorable", cause="removed", records=list(removed.values()))


def _decoded_if_small(update: bytes) -> Update | bytes:
    try:
        return update if len(update) > LARGE_BYTES else decode_update(update)
    except Refusal:
        return update  # It is refused in its turn.
