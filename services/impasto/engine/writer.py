"""The one task that changes a canvas (rule L4)."""

import asyncio
import contextvars
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing, nullcontext, suppress
from typing import Any, TypeVar

import structlog

from impasto import metrics
from impasto.canvas.actors import Actor
from impasto.canvas.lock import in_force
from impasto.canvas.refusal import Refusal, internal
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record
from impasto.engine.agenda import FILED_AT_ONCE, Agenda
from impasto.engine.batch import Batch
from impasto.engine.decide import World
from impasto.engine.history import Evidence, Recent
from impasto.engine.jobs import CommandJob, UpdateJob, settle, too_busy
from impasto.engine.request import Request
from impasto.engine.sizing import is_large
from impasto.engine.state import CanvasState, Loader
from impasto.eventlog.events import FORMAT_VERSION, Append, DocumentUpdate, Event
from impasto.eventlog.log import EventLog, FencedError, UnsureError
from impasto.sync import protocol
from impasto.sync.document import Document
from impasto.sync.peer import Peer
from impasto.sync.room import Room

_T = TypeVar("_T")
_MAX_LOOKS = 10_000
_IDLE_SECONDS = 0.25
_SERVER = Actor("impasto", "Impasto", "agent")

_log = structlog.get_logger()


class ReloadError(Exception):
    """The writer has stopped, and the canvas must be loaded from the log again."""

    def __init__(self, unsure: Event | None = None) -> None:
        self.unsure = unsure
        """The caller's event, if it was sent and no answer came. Otherwise nothing of the call is stored."""


async def _always() -> None:
    pass


class Writer:
    """Memory runs ahead of the log while an append is in flight, so readers wait for the gap between two."""

    def __init__(self, canvas_id: str, log: EventLog, loader: Loader, world: World, state: CanvasState) -> None:
        self.id = canvas_id
        self.state = state
        self.recent = Recent(state.head.sequence, state.canvas.revision)
        self.room = Room()
        self.stopped = False
        self.last_used = self.last_peer_seen = time.monotonic()
        self.waiting_readers = 0
        self.told: dict[str, set[str]] = {}
        """For each proposal that was lately turned down, the actors who have been told."""
        self.leased: Callable[[], Awaitable[None]] = _always
        """Returns once no other node can have taken the canvas. If one has, the writer is stopped meanwhile."""
        self._log, self._loader, self._world = log, loader, world
        self._document: Document | None = None
        self._loading: asyncio.Task[Document] | None = None
        self._looks: list[tuple[Callable[[], Any], asyncio.Future[Any], bool]] = []
        self._batch: Batch | None = None
        self._busy = False
        self._work = asyncio.Event()
        self._agenda = Agenda(self._work.set)
        self._appended = asyncio.Event()
        self._scene: Scene | None = None
        self._task: asyncio.Task[None] | None = None

    @classmethod
    async def load(cls, canvas_id: str, log: EventLog, loader: Loader, world: World) -> "Writer":
        writer = cls(canvas_id, log, loader, world, await loader.snapshot_state())
        async with aclosing(loader.replay(writer.state)) as appends:
            async for stored in appends:
                for event in stored.append.events:
                    writer.recent.add(event)
                writer.recent.mark_stored(stored.head.sequence)
        # A context of its own, or its log lines would carry the ids of the request that happened to open the canvas.
        writer._task = asyncio.create_task(writer._run(), context=contextvars.Context())
        return writer

    @property
    def is_idle(self) -> bool:
        has_work = self._busy or self._agenda.aside or self._looks or self._can_step()
        return not (has_work or self.room.peers or self.waiting_readers)

    def submit(
        self, request: Request, evidence: Evidence, gather: Callable[[], Awaitable[Evidence]] | None = None
    ) -> asyncio.Future[Record]:
        if self.stopped:
            raise ReloadError
        job = CommandJob(request, evidence, gather, is_large(request), asyncio.get_running_loop().create_future())
        self._agenda.calls.add(job)
        self._work.set()
        return job.answer

    def enqueue(self, job: UpdateJob) -> None:
        if self.stopped:
            raise ReloadError
        self._agenda.updates.append(job)
        self._work.set()

    async def look(self, read: Callable[[], _T], *, at_document: bool = False) -> _T:
        """Run `read` at a moment when memory holds exactly what is stored (rule L3)."""
        if self.stopped:
            raise ReloadError
        if not self._busy and (not at_document or self._has_whole_document()):
            return read()
        if len(self._looks) >= _MAX_LOOKS:
            raise too_busy("reads")
        answer: asyncio.Future[_T] = asyncio.get_running_loop().create_future()
        self._looks.append((read, answer, at_document))
        if at_document and self._document is None and self._loading is None:
            # Nothing is added to the stored document while it is unloaded, so calls can go on meanwhile.
            self._loading = asyncio.create_task(self._loader.document(), context=contextvars.Context())
            self._loading.add_done_callback(lambda _: self._work.set())
        return await answer

    def scene(self) -> Scene:
        """For use inside `look`."""
        if self._scene is None:
            self._scene = self.state.canvas.scene()
        return self._scene

    def document(self) -> Document:
        """For use inside `look` with `at_document`."""
        assert self._document is not None
        return self._document

    def next_append(self) -> asyncio.Event:
        """Set when anything more is stored, or the writer stops."""
        return self._appended

    def tell_of_lock(self, peers: Iterable[Peer]) -> None:
        """With the time that is left, since a browser's clock may be wrong."""
        now = self._world.now()
        lock = in_force(self.state.lock, now)
        shown = lock and {"holder": lock.holder, "label": lock.label, "seconds": lock.until - now}
        for peer in peers:
            peer.notify("lock", lock=shown)

    def wake_readers(self) -> None:
        self._appended.set()
        self._appended = asyncio.Event()

    def unload_document(self) -> bool:
        unloads = self.is_idle and self._document is not None
        if unloads:
            self._document = None
        return unloads

    def turn_away(self, refusal: Refusal) -> None:
        """Refuse the calls that it has not begun."""
        while self._agenda.calls:
            settle(self._agenda.calls.pop().answer, refusal)

    def stop(self, cause: BaseException | None = None) -> None:
        """Turn everyone away. Callers start again with a new writer, and clients reconnect to it."""
        self.stopped = True
        for work in (self._task, self._loading):
            if work is not None and work is not asyncio.current_task():
                work.cancel()
        self._task = None  # A cancelled task keeps its frames, and that cycle would keep the whole canvas in memory.
        for job in self._batch.calls if self._batch else ():
            settle(job.answer, _failure(job, cause))
        for job in self._agenda.abandon():
            settle(job.answer, ReloadError())
        for _, answer, _ in self._looks:
            settle(answer, cause if isinstance(cause, Refusal) else ReloadError())
        for peer in self.room.peers:
            peer.close(protocol.RECONNECT, "The canvas is being loaded again.")
        self.wake_readers()

    async def _run(self) -> None:
        structlog.contextvars.bind_contextvars(canvas=self.id)
        try:
            while True:
                if len(self.state.canvas.unfiled) > FILED_AT_ONCE:
                    await self._file_while_idle()
                await self._work.wait()
                self._work.clear()
                while self._can_step():
                    await self.leased()
                    await self._step()
        except asyncio.CancelledError:
            raise
        except (FencedError, UnsureError, Refusal) as error:
            _log.warning("writer_stopped", cause=repr(error))
            metrics.WRITER_STOPS.add(error.code if isinstance(error, Refusal) else type(error).__name__)
            self.stop(error)
        except BaseException as error:  # A panic in pycrdt is not an Exception.
            _log.exception("writer_crashed")
            # Its client would send the same update again on reconnecting, and take everyone down once more.
            if self._batch and self._batch.sender:
                self._batch.sender.refuse(internal())
            self.stop(error)

    async def _file_while_idle(self) -> None:
        """So that the first write after a load need not build the index. The read that caused the load goes first."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_IDLE_SECONDS):
                await self._work.wait()
        while self.state.canvas.unfiled and not self._work.is_set():
            self.state.canvas.file(FILED_AT_ONCE)
            await asyncio.sleep(0)

    def _has_whole_document(self) -> bool:
        return self._document is not None and not self._document.behind

    def _can_step(self) -> bool:
        if self._agenda.is_ready:
            return True
        return bool(self._document.behind) if self._document else self._loading is not None and self._loading.done()

    async def _step(self) -> None:
        started = time.monotonic()
        self._busy = True
        if self._loading is not None and self._loading.done():
            self._document = document = self._loading.result()
            self._loading = None
            document.behind.update(dict.fromkeys(self.state.canvas.touched_since(document.revision)))
        had_updates = await self._append_batch()
        self._busy = False
        looks, self._looks = self._looks, []
        for look in looks:
            read, answer, at_document = look
            if at_document and not self._has_whole_document():
                self._looks.append(look)
            elif not answer.done():
                try:
                    answer.set_result(read())
                except Exception as error:
                    answer.set_exception(error)
        if had_updates and (pause := self.room.tick - (time.monotonic() - started)) > 0:
            await self.room.rest(pause)

    async def _append_batch(self) -> bool:
        document = self._document
        batch = self._batch = Batch(self.state, self.recent, document, self._world)
        with document.transaction() if document else nullcontext():
            await self._agenda.fill(batch)
        if document and not document.behind:  # Until then, a crash only repeats harmless work.
            document.revision = self.state.canvas.revision
        update = document.take_committed() if document else None
        if update and batch.catches_up:
            self.recent.add(Event(FORMAT_VERSION, "caught_up", round(self._world.now(), 3), _SERVER))
        if self.recent.unstored or update:
            await self._append(update, batch.authors)
        elif batch.authors:
            self.room.broadcast(None, batch.authors)
        self._batch = None
        batch.publish()
        for peer in batch.resyncs:
            self._ask_for_resync(peer)
        return bool(batch.updates)

    async def _append(self, update: DocumentUpdate | None, authors: set[Peer]) -> None:
        events, head = self.recent.unstored, self.state.head
        self._scene = None
        self.state.head = await self._log.append(
            self.id, Append(FORMAT_VERSION, head.hash, events, update), head.sequence
        )
        try:
            await self.leased()  # A later writer that has only read fences nothing out, and would not show this.
        except Refusal as refusal:
            raise UnsureError(refusal.reason) from refusal
        if self.room.peers:
            if update or authors:
                self.room.broadcast(update.update if update else None, authors)
            by_tools = [event for event in events if event.tool is not None]
            if any(event.proposal or event.decision or event.toggle for event in by_tools):
                for peer in self.room.peers:
                    peer.notify("history")
            if any(event.type in ("locked", "unlocked") for event in by_tools):
                self.tell_of_lock(self.room.peers)
        self.recent.mark_stored(self.state.head.sequence)
        self.wake_readers()

    def _ask_for_resync(self, peer: Peer) -> None:
        """What the client relayed from someone else may still be on its way, so each repeat waits longer."""
        message = protocol.sync(protocol.Message.STATE_VECTOR, self.document().state_vector())
        delay = min(10, 0.02 * 2 ** min(peer.resyncs, 10)) if peer.resyncs else 0
        peer.resyncs += 1
        asyncio.get_running_loop().call_later(delay, peer.send, message)


def _failure(job: CommandJob, cause: BaseException | None) -> Exception:
    if isinstance(cause, FencedError):
        return ReloadError()
    if cause is None or isinstance(cause, UnsureError):
        return ReloadError(job.event)
    return cause if isinstance(cause, Refusal) else internal()
