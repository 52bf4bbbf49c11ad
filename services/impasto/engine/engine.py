"""The open canvases: loading them on demand, routing work to their writers, and unloading idle ones."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from msgspec import Struct

from impasto.canvas.commands import Create, Decide, Undo
from impasto.canvas.refusal import Refusal, failed, invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import SETTINGS, SETTINGS_ID
from impasto.canvas.values import Record
from impasto.cluster.cluster import Cluster, outcome_unknown
from impasto.engine import tape
from impasto.engine.at_home import at_home, offer_at_home
from impasto.engine.decide import World
from impasto.engine.history import Evidence, StaleEvidenceError, gather
from impasto.engine.request import Request
from impasto.engine.rights import Caller, unknown_canvas
from impasto.engine.state import Loader
from impasto.engine.writer import ReloadError, Writer
from impasto.eventlog.events import Event
from impasto.eventlog.log import CANVAS_ID, EventLog
from impasto.eventlog.outliving import outcome_of
from impasto.memory import OldGarbage, release_memory
from impasto.projections.checkpoints import scene_at
from impasto.projections.queries import ReadModels, View
from impasto.sync.protocol import RECONNECT
from impasto.sync.room import Room

_T = TypeVar("_T")
_ATTEMPTS = 6
_MAX_IDLE_CANVASES = 256
_EVENTS_PER_READ = 500
_PAST_SCENES = 3
_FINISH_SECONDS = 3
_TURN_AWAY_SECONDS = _FINISH_SECONDS + 0.5
"""After a node has handed its canvases over, and before the transports cut their calls off with no answer."""


class Summary(Struct):
    owner: str | None
    session: str | None
    sequence: int
    """Of its last append."""


class Engine:
    """`writer`, and all that gives a look at one, raise `Moved` for another node's canvas. The rest work anywhere."""

    def __init__(
        self, log: EventLog, models: ReadModels, world: World, idle_seconds: float, cluster: Cluster | None = None
    ) -> None:
        self.log = log
        self.cluster = cluster or Cluster()
        self.cluster.on_lost = self.close
        offer_at_home(self)
        self.models = models
        self.world = replace(
            world,
            new_id=lambda length: tape.recorded_now("id", partial(world.new_id, length)),
            now=partial(tape.recorded_now, "time", world.now),
        )
        """For tools. What they take from it is stored with their event."""
        self._world = world
        self.closing = False
        self._idle_seconds = idle_seconds
        self._writers: dict[str, Writer] = {}
        self._loading: dict[str, asyncio.Task[Writer]] = {}
        self._past: WeakKeyDictionary[Writer, list[Scene]] = WeakKeyDictionary()
        """The past revisions last read, for paging, playing and comparing. They go once no one looks."""
        self._past_read = 0.0
        self._loads = self._closings = 0
        self._waits: set[asyncio.Timeout] = set()

    @property
    def open_canvases(self) -> int:
        return len(self._writers)

    def audience(self, canvas_id: str | None) -> Room | None:
        """The room of a canvas, if anyone is in it."""
        writer = self._writers.get(canvas_id or "")
        return writer.room if writer is not None and writer.room.peers else None

    async def writer(self, canvas_id: str, caller: Caller) -> Writer:
        """The writer of a canvas that this caller reaches."""
        writer = self._writers.get(canvas_id)
        if writer is None or writer.stopped or not self.cluster.holds(canvas_id):
            if caller.canvas is not None:
                caller.check_reaches(canvas_id, caller.user)
            self.cluster.check_not_elsewhere(canvas_id)
            if not await self._exists(canvas_id):
                raise unknown_canvas(canvas_id)
            writer = await self._open(canvas_id)
        caller.check_reaches(canvas_id, writer.state.owner)
        writer.last_used = time.monotonic()
        return writer

    async def locate(self, canvas_id: str) -> None:
        """Make sure that the canvas, if there is one, is this node's, before work is spent on it. It is not loaded."""
        if not self.cluster.holds(canvas_id):
            self.cluster.check_not_elsewhere(canvas_id)
            if await self._exists(canvas_id):
                await self.cluster.claim(canvas_id)

    async def _exists(self, canvas_id: str) -> bool:
        return bool(CANVAS_ID.fullmatch(canvas_id) and await self.log.last_sequence(canvas_id))

    @at_home()
    async def reach(self, canvas_id: str, caller: Caller) -> Summary:
        """Refuses a caller who does not reach the canvas."""
        state = (await self.writer(canvas_id, caller)).state
        session = state.canvas.records[SETTINGS][SETTINGS_ID].get("session") or None
        return Summary(state.owner, session, state.head.sequence)

    @at_home()
    async def revision(self, canvas_id: str, caller: Caller) -> int:
        return await self.read(canvas_id, caller, lambda writer: writer.state.canvas.revision)

    @asynccontextmanager
    async def latest(self) -> AsyncIterator[View]:
        """The read models, once they hold every write that has been answered, by any node."""
        sequence = await self.log.last_sequence() if self.cluster.is_shared else self.log.last_written
        async with self.models.at(sequence) as view:
            yield view

    async def submit(self, canvas_id: str, caller: Caller, request: Request) -> Record:
        """Run a command, and give its answer once its event is stored."""
        caller.check_writer()
        if (running := tape.current()) is None:
            return await self._submit(canvas_id, caller, request)
        if running.entries:
            request.outside = {**(request.outside or {}), tape.KEY: running.so_far()}
        answer = await self._submit(canvas_id, caller, request)
        running.entries.setdefault("answer", []).append(dict(answer))  # For the event of a further command.
        return answer

    @at_home(writes=True)
    async def _submit(self, canvas_id: str, caller: Caller, request: Request) -> Record:
        unsure: Event | None = None
        for _ in range(_ATTEMPTS):
            try:
                is_new = isinstance(request.command, Create)
                writer = await (self._open(canvas_id) if is_new else self.writer(canvas_id, caller))
                if unsure is not None:
                    return await self._outcome_of(unsure, writer)
                evidence = partial(self._evidence, writer, request)
                return await writer.submit(request, await evidence(), evidence)
            except ReloadError as reload:
                unsure = unsure or reload.unsure
            except StaleEvidenceError:
                continue
            except Refusal:
                if unsure is None:
                    raise
                break
        raise _outcome_unknown() if unsure else _busy()

    async def read(self, canvas_id: str, caller: Caller, look: Callable[[Writer], _T]) -> _T:
        """Look at a canvas while its memory holds exactly what is stored."""
        for _ in range(_ATTEMPTS):
            writer = await self.writer(canvas_id, caller)
            with suppress(ReloadError):
                revision, found = await writer.look(partial(_with_revision, look, writer))
                if running := tape.current():
                    running.entries.setdefault("read", []).append(revision)
                return found
        raise _busy()

    async def scene(self, canvas_id: str, caller: Caller, at: int | None = None) -> Scene:
        """The canvas as it is, or as it was at a revision."""
        if at is None:
            return await self.read(canvas_id, caller, Writer.scene)
        writer, present = await self.read(canvas_id, caller, lambda writer: (writer, writer.scene()))
        caller.check_reads_history()
        check_revision(at, present.revision)
        return present if at == present.revision else await self._past_scene(writer, at)

    async def _past_scene(self, writer: Writer, revision: int) -> Scene:
        earlier = (known for known in self._past.get(writer, ()) if known.revision <= revision)
        scene = max(earlier, key=lambda known: known.revision, default=None)
        if scene is None or scene.revision < revision:
            # Waiting for no more than is needed keeps this quick while others write.
            async with self.models.at(writer.recent.sequence_of(revision), writer.id) as view:
                scene = await scene_at(view, writer.id, revision, scene)
        others = [known for known in self._past.get(writer, ()) if known.revision != revision]
        self._past[writer] = [*others[1 - _PAST_SCENES :], scene]
        self._past_read = time.monotonic()
        return scene

    @asynccontextmanager
    async def history(self, canvas_id: str, caller: Caller, *, calls: bool = False) -> AsyncIterator[View]:
        """The read models, once they hold all of a canvas's events and, if asked, its reads and refusals."""
        caller.check_reads_history()
        sequence = (await self.reach(canvas_id, caller)).sequence
        async with self.models.at(await self.log.last_sequence() if calls else sequence, canvas_id) as view:
            yield view

    @at_home()
    async def events(self, canvas_id: str, caller: Caller, after: int) -> list[Event]:
        """The next events after a revision: all of them, or a first part where there are very many."""
        caller.check_reads_history()

        def from_memory(writer: Writer) -> list[Event] | int:
            recent = writer.recent
            return recent.since_revision(after) if after >= recent.floor_revision else recent.floor

        found = await self.read(canvas_id, caller, from_memory)
        if isinstance(found, list):
            return found
        async with self.models.at(found, canvas_id) as view:
            return await view.events(canvas_id, after, _EVENTS_PER_READ)

    async def wait(self, canvas_id: str, caller: Caller, ready: Callable[[Writer], bool], seconds: float) -> None:
        """Return once `ready` holds of the stored canvas, or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.closing:
                    writer, appended, done = await self.read(
                        canvas_id, caller, lambda w: (w, w.next_append(), ready(w))
                    )
                    if done:
                        return
                    writer.waiting_readers += 1
                    try:
                        await appended.wait()
                    finally:
                        writer.waiting_readers -= 1

    @at_home()
    async def wait_past(self, canvas_id: str, caller: Caller, revision: int, seconds: float) -> None:
        await self.wait(canvas_id, caller, lambda writer: writer.state.canvas.revision > revision, seconds)

    async def unload_idle(self) -> None:
        written, garbage = self.log.last_written, OldGarbage()
        while True:
            await asyncio.sleep(min(5, self._idle_seconds / 2))
            now = time.monotonic()
            freed = False
            for writer in self._writers.values():
                if writer.room.peers:
                    writer.last_used = writer.last_peer_seen = now
                elif now - writer.last_peer_seen > self._idle_seconds:
                    freed |= writer.unload_document()
            if self._past and now - self._past_read > self._idle_seconds:
                self._past.clear()
                freed = True
            # Writes leave freed buffers behind too, and a large one leaves tens of megabytes.
            has_written, written = written != self.log.last_written, self.log.last_written
            if self._unload(now - self._idle_seconds) or freed or has_written:
                await asyncio.sleep(0.1)  # The cancelled tasks still hold their canvases.
                garbage.collect_if_due()
                await asyncio.to_thread(release_memory)
            await self.cluster.release_unused(self._writers.keys() | self._loading.keys())

    async def forget(self, canvas_id: str) -> None:
        """Drop all that memory holds of a canvas, for its erasure."""
        while loading := self._loading.get(canvas_id):
            await asyncio.wait([loading])
        if writer := self._writers.pop(canvas_id, None):
            writer.stop()
            self._past.pop(writer, None)

    def begin_closing(self) -> None:
        """End the long waits, so that a polite stop does not sit them out."""
        self.closing = True
        for writer in self._writers.values():
            writer.wake_readers()
        loop = asyncio.get_running_loop()
        loop.call_later(_TURN_AWAY_SECONDS, self._turn_away)
        for wait in self._waits:
            wait.reschedule(loop.time() + _TURN_AWAY_SECONDS)

    async def unless_closing(self, read: Awaitable[_T]) -> _T:
        """For a read on another node, which may be a long wait that this node's stop does not end."""
        wait = asyncio.timeout(_TURN_AWAY_SECONDS if self.closing else None)
        try:
            async with wait:
                self._waits.add(wait)
                return await read
        except TimeoutError:
            raise _shutting_down() from None
        finally:
            self._waits.discard(wait)

    def _turn_away(self) -> None:
        for writer in self._writers.values():
            writer.turn_away(_shutting_down())

    async def finish(self) -> None:
        """Close every canvas between two appends, so that no write is left in doubt. No new work must come."""
        for writer in self._writers.values():
            for peer in writer.room.peers:
                peer.close(RECONNECT, "The canvas is moving to another node.")
        deadline = time.monotonic() + _FINISH_SECONDS
        while time.monotonic() < deadline and not all(w.is_idle or w.stopped for w in self._writers.values()):
            await asyncio.sleep(0.005)
        self.close()

    def close(self) -> None:
        self._closings += 1
        for writer in self._writers.values():
            writer.stop()

    def _unload(self, unused_since: float) -> bool:
        due = [w for w in self._writers.values() if w.stopped or (w.is_idle and w.last_used < unused_since)]
        for writer in due:
            writer.stop()
            del self._writers[writer.id]
        return bool(due)

    async def _open(self, canvas_id: str) -> Writer:
        await self.cluster.claim(canvas_id)
        writer = self._writers.get(canvas_id)
        if writer is not None and not writer.stopped:
            return writer
        if canvas_id not in self._loading:
            self._loading[canvas_id] = asyncio.create_task(self._load(canvas_id, self._closings))
        return await outcome_of(self._loading[canvas_id])

    async def _load(self, canvas_id: str, closings: int) -> Writer:
        try:
            self._loads += 1
            if self._loads % _MAX_IDLE_CANVASES == 0 and len(self._writers) > _MAX_IDLE_CANVASES:
                cutoff = sorted(writer.last_used for writer in self._writers.values())[-_MAX_IDLE_CANVASES]
                self._unload(cutoff)
            loader = Loader(self.log, self.models, canvas_id)
            writer = self._writers[canvas_id] = await Writer.load(canvas_id, self.log, loader, self._world)
            writer.leased = self.cluster.leased
            if closings != self._closings:  # Another node may have had it meanwhile.
                writer.stop()
            return writer
        finally:
            del self._loading[canvas_id]

    async def _evidence(self, writer: Writer, request: Request) -> Evidence:
        command, joined = request.command, request.turn
        if isinstance(command, Decide) and (proposal := writer.state.proposals.get(command.proposal)):
            command, joined = proposal.command, proposal.turn
        receipt = None if request.request_id is None else (request.actor.user, request.request_id)
        undone = command.turn if isinstance(command, Undo) else None
        return await gather(self.models, writer.id, writer.recent, receipt, joined, undone, writer.state)

    async def _outcome_of(self, sent: Event, writer: Writer) -> Record:
        """After an append with no answer: is its event in the log that has just been read again?"""
        for event in await writer.look(lambda: writer.recent.after(0)):
            if (event.time, event.actor, event.outcome) == (sent.time, sent.actor, sent.outcome) and event.outcome:
                return event.outcome
        raise _outcome_unknown()


def check_revision(revision: int, latest: int) -> None:
    if not 1 <= revision <= latest:
        reason = f"This canvas has no revision {revision}. Its revisions are 1 to {latest}."
        raise invalid("UNKNOWN_REVISION", reason, "Use a revision from a read, a write or read_log.")


def _with_revision(look: Callable[[Writer], _T], writer: Writer) -> tuple[int, _T]:
    return writer.state.canvas.revision, look(writer)


def _outcome_unknown() -> Refusal:
    return outcome_unknown("The event log did not confirm this write.")


def _shutting_down() -> Refusal:
    return failed("SHUTTING_DOWN", "The server is stopping, and nothing was changed.", "Try again.")


def _busy() -> Refusal:
    return failed("BUSY", "The canvas kept being reloaded, and nothing was changed.", "Try again.")
