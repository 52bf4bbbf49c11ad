"""A canvas that exists only in this process, for tools to run against. It stores nothing and reaches nothing."""

import asyncio
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, NoReturn, TypeVar, cast

from impasto.canvas.commands import Create
from impasto.canvas.scene import Scene
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.cli.history.ledger import Ledger
from impasto.engine import tape
from impasto.engine.aside import BASIS, overtaken
from impasto.engine.decide import Decider, World
from impasto.engine.engine import Engine
from impasto.engine.ids import random_id
from impasto.engine.request import Request
from impasto.engine.rights import Caller
from impasto.engine.state import CanvasState
from impasto.engine.tape import UnrepeatableError
from impasto.engine.writer import Writer
from impasto.eventlog.blobs import digest
from impasto.eventlog.events import Event
from impasto.render.typesetting import typeset

_T = TypeVar("_T")
Blob = tuple[bytes, str]


class DecidedError(BaseException):
    """Ends a tool at its command, before it can act on the answer."""

    def __init__(self, event: Event) -> None:
        self.event = event


class Unrecorded:
    """Stands for a part of the server whose answers are not in the history."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> NoReturn:
        raise UnrepeatableError(f"it uses {self._name}, whose answer was not recorded")


class _Blobs:
    def __init__(self, read: Callable[[str], Blob | None]) -> None:
        self._read = read
        self.put_by_this_call: dict[str, Blob] = {}

    async def put(self, canvas: str, content: bytes, media_type: str) -> str:
        self.put_by_this_call[content_hash := await digest(content)] = content, media_type
        return content_hash

    async def get(self, canvas: str, content_hash: str) -> Blob | None:
        return self.put_by_this_call.get(content_hash) or await asyncio.to_thread(self._read, content_hash)

    async def media_type(self, canvas: str, content_hash: str) -> str | None:
        return found[1] if (found := await self.get(canvas, content_hash)) else None


class _Log(Unrecorded):
    identity = "scratch"

    def __init__(self, blobs: _Blobs) -> None:
        super().__init__("a key-value store or the log")
        self.blobs = blobs


class Scratch(Engine):
    """Only `take` changes it, and only by a recorded event. So one call's difference cannot spill into the next."""

    def __init__(self, read_blob: Callable[[str], Blob | None]) -> None:
        self.blobs = _Blobs(read_blob)
        world = World(typeset, random_id, lambda: self._recorded.time)
        super().__init__(cast(Any, _Log(self.blobs)), cast(Any, Unrecorded("PostgreSQL")), world, 0)
        self.world = World(typeset, self._id_for_tool, self._time_for_tool)
        self.state = CanvasState()
        self._ledger = Ledger()

    def close(self) -> None:
        self._ledger.close()

    def expect(self, event: Event, canvas_id: str) -> None:
        """Get ready to run the call of this event, which knows the canvas by this id."""
        self._recorded, self._id = event, canvas_id
        self.blobs.put_by_this_call.clear()

    def take(self, event: Event) -> None:
        self.state.evolve(event)
        self._ledger.take(event)

    async def writer(self, canvas_id: str, caller: Caller) -> Writer:
        return self._writer_of(canvas_id, self.state)

    async def read(self, canvas_id: str, caller: Caller, look: Callable[[Writer], _T]) -> _T:
        """At the revision that the tool saw then. Others may have written before its command was decided."""
        return look(self._writer_of(canvas_id, self._state_at(_next("read"))))

    def _state_at(self, revision: int | None) -> CanvasState:
        state = self.state
        if state.owner is not None and revision is not None and revision < state.canvas.revision:
            state = CanvasState(snapshot=state.save())
            state.canvas = Canvas(revision, self._scene_at(revision).copied(), state.canvas.origins)
        return state

    async def submit(self, canvas_id: str, caller: Caller, request: Request) -> Record:
        if (earlier := _next("answer")) is not None:
            return dict(earlier)
        if not isinstance(request.command, Create):
            self._writer_of(canvas_id, self.state)
        ids = list(_ids_of(self._recorded))

        def new_id(length: int) -> str:
            place = next((place for place, key in enumerate(ids) if len(key) == length), None)
            return random_id(length) if place is None else ids.pop(place)

        basis = self._ledger.basis = (self._recorded.outside or {}).get(BASIS)
        world = World(typeset, new_id, self._world.now)
        decided = Decider(self._state_at(basis), self._ledger, world, request).decide()
        if isinstance(decided, Event):
            raise DecidedError(decided if basis is None else overtaken(decided, basis, self.state.canvas.revision))
        return decided

    async def _past_scene(self, writer: Writer, revision: int) -> Scene:
        return self._scene_at(revision)

    def _scene_at(self, revision: int) -> Scene:
        records = self.state.canvas.scene().copied()
        for root, key in self.state.canvas.touched_since(revision):
            if changes := [entry.change for entry in self._ledger.history((root, key), revision)]:
                records[root][key] = reduce(lambda held, c: c.applied_to(held), changes[1:], changes[0].after)
            else:
                del records[root][key]
        return Scene(revision, records)

    def _writer_of(self, canvas_id: str, state: CanvasState) -> Writer:
        if canvas_id != self._id or state.owner is None:
            raise UnrepeatableError("it works on another canvas")
        return Writer(canvas_id, self.log, cast(Any, Unrecorded("the log")), self._world, state)

    def _id_for_tool(self, length: int) -> str:
        return str(_next("id") or random_id(length))

    def _time_for_tool(self) -> float:
        return float(_next("time") or self._recorded.time)


def _next(name: str) -> Any:
    playing = tape.current()
    return playing.take(name) if playing and playing.entries.get(name) else None


def _ids_of(event: Event) -> Iterator[str]:
    if event.opens_turn and event.turn is not None:
        yield event.turn
    yield from event.generated_ids
