"""The one task that changes a canvas (rule L4)."""

import asyncio
import contextvars
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from typing import Any, TypeVar

import structlog

from impasto import metrics
from impasto.canvas.actors import Actor
from impasto.canvas.lock import in_force
from impasto.canvas.refusal import Refusal, internal
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record
from impasto.engine.batch import MIRRORED_AT_ONCE, Batch, CommandJob, Job, UpdateJob, fail
from impasto.engine.decide import World
from impasto.engine.history import Evidence, Recent
from impasto.engine.request import Request
from impasto.engine.state import CanvasState, Loader
from impasto.eventlog.events import FORMAT_VERSION, Append, DocumentUpdate, Event
from impasto.eventlog.log import EventLog, FencedError, Stored, UnsureError
from impasto.pacing import Pacer
from impasto.sync import protocol
from impasto.sync.document import Document
from impasto.sync.peer import Peer
from impasto.sync.room import Room

_T = TypeVar("_T")
_MAX_BATCH_WEIGHT = 2_000
_FILED_AT_ONCE, _IDLE_SECONDS = 100, 0.25
_SERVER = Actor("impasto", "Impasto", "agent")

_log = structlog.get_logger()


class ReloadError(Exception):
    """The writer has stopped, and the canvas must be loaded from the log again."""

    def __init__(self, unsure: Event | None = None) -> None:
        self.unsure = unsure
        """The caller's event, if it was sent and no answer came. Otherwise nothing of the call is stored."""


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
        self._log, self._loader, self._world = log, loader, world
        self._document: Document | None = None
        self._jobs: deque[Job] = deque()
        self._looks: list[tuple[Callable[[], Any], asyncio.Future[Any], bool]] = []
        self._batch: Batch | None = None
        self._busy = False
        self._work = asyncio.Event()
        self._appended = asyncio.Event()
        self._scene: Scene | None = None
        self._task: asyncio.Task[None] | None = None

    @classmethod
    async def load(cls, canvas_id: str, log: EventLog, loader: Loader, world: World) -> "Writer":
        writer = cls(canvas_id, log, loader, world, await loader.snapshot_state())

        def remember(stored: Stored) -> None:
            for event in stored.append.events:
                writer.recent.add(event)
            writer.recent.mark_stored(stored.head.sequence)

        await loader.catch_up(writer.state, seen=remember)
        # A context of its own, or its log lines would carry the ids of the request that happened to open the canvas.
        writer._task = asyncio.create_task(writer._run(), context=contextvars.Context())
        return writer

    @property
    def is_idle(self) -> bool:
        return not (self._busy or self._jobs or self._looks or self.room.peers or self.waiting_readers)

    def submit(self, request: Request, evidence: Evidence) -> asyncio.Future[Record]:
        job = CommandJob(request, evidence, asyncio.get_running_loop().create_future())
        self.enqueue(job)
        return job.answer

    def enqueue(self, job: Job) -> None:
        if self.stopped:
            raise ReloadError
        self._jobs.append(job)
        self._work.set()

    async def look(self, read: Callable[[], _T], *, at_document: bool = False) -> _T:
        """Run `read` at a moment when memory holds exactly what is stored (rule L3)."""
        if self.stopped:
            raise ReloadError
        if not self._busy and not (at_document and self._document is None):
            return read()
        answer: asyncio.Future[_T] = asyncio.get_running_loop().create_future()
        self._looks.append((read, answer, at_document))
        self._work.set()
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

    def stop(self, cause: BaseException | None = None) -> None:
        """Turn everyone away. Callers start again with a new writer, and clients reconnect to it."""
        self.stopped = True
        if self._task is not None and self._task is not asyncio.current_task():
            self._task.cancel()
        for job in self._batch.jobs if self._batch else ():
            if isinstance(job, CommandJob):
                fail(job.answer, _failure(job, cause))
        for job in self._jobs:
            if isinstance(job, CommandJob):
                fail(job.answer, ReloadError())
        for _, answer, _ in self._looks:
            fail(answer, cause if isinstance(cause, Refusal) else ReloadError())
        for peer in self.room.peers:
            peer.close(protocol.RECONNECT, "The canvas is being loaded again.")
        self.wake_readers()

    async def _run(self) -> None:
        structlog.contextvars.bind_contextvars(canvas=self.id)
        try:
            while True:
                if len(self.state.canvas.unfiled) > _FILED_AT_ONCE:
                    await self._file_while_idle()
                await self._work.wait()
                self._work.clear()
                while self._jobs or self._looks:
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
            if self._batch and self._batch.jobs and isinstance(culprit := self._batch.jobs[-1], UpdateJob):
                culprit.peer.refuse(internal())
            self.stop(error)

    async def _file_while_idle(self) -> None:
        """So that the first write after a load need not build the index. The read that caused the load goes first."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_IDLE_SECONDS):
                await self._work.wait()
        while self.state.canvas.unfiled and not self._work.is_set():
            self.state.canvas.file(_FILED_AT_ONCE)
            await asyncio.sleep(0)

    async def _step(self) -> None:
        started = time.monotonic()
        self._busy = True
        had_updates = await self._append_batch() if self._jobs else False
        if self._document is None and any(at_document for _, _, at_document in self._looks):
            self._document = await self._loader.document()
        if self._document is not None and self._document.revision < self.state.canvas.revision:
            await self._catch_up(self._document)
        self._busy = False
        looks, self._looks = self._looks, []
        for look in looks:
            read, answer, at_document = look
            if at_document and self._document is None:
                self._looks.append(look)
            elif not answer.done():
                try:
                    answer.set_result(read())
                except Exception as error:
                    answer.set_exception(error)
        if had_updates and (pause := self.room.tick - (time.monotonic() - started)) > 0:
            await asyncio.sleep(pause)

    async def _append_batch(self) -> bool:
        document = self._document
        batch = self._batch = Batch(self.state, self.recent, document, self._world)
        with document.transaction() if document else nullcontext():
            # Only the jobs that are here now, or a steady stream would keep the first from ever being answered.
            for _ in range(len(self._jobs)):
                await batch.take(self._jobs.popleft())
                if batch.weight > _MAX_BATCH_WEIGHT or (document and document.revision < self.state.canvas.revision):
                    break
                if batch.pacer.is_due():
                    await batch.pacer.pause()
        update = document.take_committed() if document else None
        if self.recent.unstored or update:
            await self._append(update)
        self._batch = None
        batch.publish()
        for peer in batch.resyncs:
            self._ask_for_resync(peer)
        return any(isinstance(job, UpdateJob) for job in batch.jobs)

    async def _append(self, update: DocumentUpdate | None) -> None:
        events, head = self.recent.unstored, self.state.head
        self._scene = None
        self.state.head = await self._log.append(
            self.id, Append(FORMAT_VERSION, head.hash, events, update), head.sequence
        )
        self.recent.mark_stored(self.state.head.sequence)
        if update is not None:
            self.room.broadcast(update.update)
        if any(event.proposal or event.decision or event.toggle for event in events):
            for peer in self.room.peers:
                peer.notify("history")
        if any(event.type in ("locked", "unlocked") for event in events):
            self.tell_of_lock(self.room.peers)
        self.wake_readers()

    async def _catch_up(self, document: Document) -> None:
        """Write into the document what changed while it was unloaded or left behind (rule L7)."""
        canvas, pacer = self.state.canvas, Pacer()
        keys = canvas.touched_since(document.revision)
        for start in range(0, max(1, len(keys)), MIRRORED_AT_ONCE):
            with document.transaction():
                for key in keys[start : start + MIRRORED_AT_ONCE]:
                    document.write(key, document.read(key), canvas.records[key[0]][key[1]])
                    await pacer.pause()
            # Only the last part moves the document's revision, so a crash in between repeats harmless work.
            if start + MIRRORED_AT_ONCE >= len(keys):
                document.revision = canvas.revision
            if update := document.take_committed():
                self.recent.add(Event(FORMAT_VERSION, "caught_up", round(self._world.now(), 3), _SERVER))
                await self._append(update)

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
