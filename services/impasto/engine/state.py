"""All that the log says about one canvas, and loading it from a snapshot and the log's tail (rule L7)."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Literal

import msgspec
from msgspec import Struct

from impasto.canvas.actors import Origin
from impasto.canvas.lock import Lock
from impasto.canvas.packing import unpacked
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.engine.receipt_filter import ReceiptFilter
from impasto.eventlog.events import Decision, Event, Proposal
from impasto.eventlog.log import EventLog, Head, Stored
from impasto.pacing import Pacer
from impasto.projections.queries import ReadModels
from impasto.sync.document import Document, SavedDocument

_DECISIONS_KEPT = 50
_VIEWS_KEPT = 200
_NONE = msgspec.Raw(msgspec.msgpack.encode({}))


class _Saved(Struct, array_like=True):
    """Raise SNAPSHOT_VERSION when this or SavedDocument changes."""

    revision: int
    records: msgspec.Raw
    origins: msgspec.Raw
    owner: str | None
    proposals: dict[str, Proposal]
    decisions: list[tuple[int, Decision]]
    lock: Lock | None = None
    views: dict[str, View] = {}
    receipts: ReceiptFilter = msgspec.field(default_factory=ReceiptFilter)


class CanvasState:
    def __init__(self, head: Head | None = None, snapshot: bytes | None = None) -> None:
        saved = msgspec.msgpack.decode(snapshot, type=_Saved) if snapshot else _Saved(0, _NONE, _NONE, None, {}, [])
        self.head = head or Head()
        self.canvas = Canvas(saved.revision, unpacked(saved.records, Record), unpacked(saved.origins, Origin))
        self.owner = saved.owner
        """None until the canvas is created."""
        self.proposals = saved.proposals
        self.decisions = saved.decisions
        """The latest, each with the canvas's revision at the time."""
        self.lock = saved.lock
        """It may have expired."""
        self.views = saved.views
        """By actor, the one who moved last at the end."""
        self.receipts = saved.receipts

    def save(self) -> bytes:
        canvas = self.canvas
        saved = _Saved(
            canvas.revision,
            msgspec.Raw(msgspec.msgpack.encode(canvas.records)),
            msgspec.Raw(msgspec.msgpack.encode(canvas.origins)),
            self.owner,
            self.proposals,
            self.decisions,
            self.lock,
            self.views,
            self.receipts,
        )
        return msgspec.msgpack.encode(saved)

    def evolve(self, event: Event) -> None:
        """Apply an event's stored effects. No tool runs here."""
        if event.revision is not None:
            assert event.turn is not None
            assert event.revision == self.canvas.revision + 1
            self.canvas.apply(event.changes, event.actor, event.turn, imported=event.imported)
        if event.request_id is not None:
            self.receipts.add(event.actor.user, event.request_id)
        if event.owner is not None:
            self.owner = event.owner
        if event.proposal is not None:
            self.proposals[event.proposal.id] = event.proposal
        if event.decision is not None:
            del self.proposals[event.decision.proposal]
            self.decisions = [*self.decisions[1 - _DECISIONS_KEPT :], (self.canvas.revision, event.decision)]
        if event.view is not None:
            self.views.pop(event.actor.key, None)
            self.views[event.actor.key] = event.view
            if len(self.views) > _VIEWS_KEPT:
                del self.views[next(iter(self.views))]
        if event.type in ("locked", "unlocked"):
            self.lock = event.lock
        elif self.lock is not None:
            self.lock = _with_turn_after(self.lock, event)


def _with_turn_after(lock: Lock, event: Event) -> Lock:
    """An undone turn takes no more events, so the holder's next edit opens the one that the rest join."""
    if event.toggle is not None:
        return msgspec.structs.replace(lock, turn=None) if event.toggle.turn == lock.turn else lock
    if lock.turn is None and event.opens_turn and event.actor.key == lock.holder.key:
        return msgspec.structs.replace(lock, turn=event.turn)
    return lock


class Loader:
    """With no read models it replays the whole log."""

    def __init__(self, log: EventLog, models: ReadModels | None, canvas: str) -> None:
        self._log, self._models, self._canvas = log, models, canvas

    async def snapshot_state(self, until: int | None = None) -> CanvasState:
        snapshot = await self._snapshot("state", until)
        return await asyncio.to_thread(CanvasState, *snapshot) if snapshot else CanvasState()

    async def replay(self, state: CanvasState, until: int | None = None) -> AsyncGenerator[Stored, None]:
        """Gives each further append, once the state has taken it."""
        pacer = Pacer()
        async with aclosing(self._log.read(self._canvas, state.head, until)) as appends:
            async for stored in appends:
                for event in stored.append.events:
                    if len(event.changes) > 1_000:
                        await asyncio.to_thread(state.evolve, event)
                    else:
                        state.evolve(event)
                state.head = stored.head
                yield stored
                if pacer.is_due():
                    await pacer.pause()

    async def document(self, until: int | None = None) -> Document:
        """The document from its stored Yjs bytes. It is never rebuilt from plain records (rule P3)."""
        snapshot = await self._snapshot("document", until)
        document = (
            await Document.load(msgspec.msgpack.decode(snapshot[1], type=SavedDocument)) if snapshot else Document()
        )
        pacer = Pacer()
        async with aclosing(self._log.read(self._canvas, snapshot[0] if snapshot else Head(), until)) as appends:
            async for stored in appends:
                if stored.append.document is not None:
                    await document.replay(stored.append.document)
                await pacer.pause()
        return document

    async def _snapshot(self, part: Literal["state", "document"], until: int | None) -> tuple[Head, bytes] | None:
        """One may have been taken since the caller chose where to stop, and is then of no use."""
        found = await self._models.snapshot(self._canvas, part) if self._models else None
        return found if found and (until is None or found[0].sequence <= until) else None
