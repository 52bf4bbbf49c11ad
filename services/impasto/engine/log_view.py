"""The past that decisions need, read from the log itself. It is slower than PostgreSQL, and stands in for it."""

from collections.abc import AsyncIterator, Collection
from contextlib import aclosing

from impasto.canvas.schema import Key
from impasto.canvas.undo import Entry
from impasto.eventlog.events import Event
from impasto.eventlog.log import EventLog, Head
from impasto.pacing import Pacer
from impasto.projections.turns import Turn
from impasto.projections.writing import history_entries


class LogView:
    """It answers as a `View` at `sequence` would. Each answer is one pass over the canvas's appends."""

    def __init__(self, log: EventLog, sequence: int) -> None:
        self._log = log
        self.sequence = sequence

    async def _events(self, canvas: str) -> AsyncIterator[Event]:
        pacer = Pacer()
        async with aclosing(self._log.read(canvas, Head(), self.sequence)) as appends:
            async for stored in appends:
                for event in stored.append.events:
                    yield event
                await pacer.pause()

    async def receipt(self, canvas: str, user: str, request_id: str) -> Event | None:
        found = [e async for e in self._events(canvas) if e.request_id == request_id and e.actor.user == user]
        return found[0] if found else None

    async def turn(self, canvas: str, turn: str) -> Turn | None:
        found = None
        async for event in self._events(canvas):
            if event.turn == turn:
                found = found or Turn.opened_by(event)
                found.take(event)
            if found and event.toggle is not None and event.toggle.turn == turn:
                found.toggled_by(event)
        return found

    async def keys_changed_by(self, canvas: str, turn: str) -> set[Key]:
        return {change.key async for event in self._events(canvas) if event.turn == turn for change in event.changes}

    async def histories(self, canvas: str, keys: Collection[Key]) -> tuple[dict[Key, list[Entry]], set[str]]:
        histories: dict[Key, list[Entry]] = {key: [] for key in keys}
        undone: set[str] = set()
        async for event in self._events(canvas):
            fold_history(event, histories, undone)
        return histories, undone


def fold_history(event: Event, histories: dict[Key, list[Entry]], undone: set[str]) -> None:
    for entry in history_entries(event):
        if entry.change.key in histories:
            histories[entry.change.key].append(entry)
    if event.toggle is not None:
        (undone.add if event.toggle.undone else undone.discard)(event.toggle.turn)
