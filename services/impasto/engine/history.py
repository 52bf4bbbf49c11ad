"""The past that decisions need: the latest events from memory, and older ones from PostgreSQL or the log.

A request gathers its evidence of the older ones before it joins the writer's queue. The writer then lays the
events in memory over that. This is sound as long as the two overlap, which `Past` checks.
"""

from collections import deque
from dataclasses import dataclass, field

import msgspec

from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import Key
from impasto.canvas.undo import Entry
from impasto.engine.log_view import LogView, fold_history
from impasto.engine.state import CanvasState
from impasto.eventlog.events import NO_ARGUMENTS, Event
from impasto.projections.queries import ReadModels, View
from impasto.projections.turns import Turn

_MAX_EVENTS = 4_096
_MAX_CHANGES = 12_000
_ITEMS_PER_CHANGE, _CHARACTERS_PER_CHANGE = 8, 2_000
_READ_MODELS_SECONDS = 5


class StaleEvidenceError(Exception):
    """Events left memory while the request waited. It must gather its evidence again."""


class Recent:
    """The latest events of a canvas, those of the append in flight included."""

    def __init__(self, floor: int, floor_revision: int) -> None:
        self.floor = floor
        """Every event of a later append is here. At 0, so is the whole history."""
        self.floor_revision = floor_revision
        self.stored: deque[tuple[int, Event]] = deque()
        self.unstored: list[Event] = []
        self.receipts: dict[tuple[str, str], Event] = {}
        self.latest_of_turn: dict[str, Event] = {}
        self.latest_toggle: dict[str, Event] = {}
        self._changes = 0

    def add(self, event: Event) -> None:
        self.unstored.append(event)
        if event.request_id is not None:
            self.receipts[event.actor.user, event.request_id] = event
        if event.turn is not None:
            self.latest_of_turn[event.turn] = event
        if event.toggle is not None:
            self.latest_toggle[event.toggle.turn] = event

    def mark_stored(self, sequence: int) -> None:
        for event in self.unstored:
            event.arguments = NO_ARGUMENTS  # A view that would keep its whole request or append in memory.
            self.stored.append((sequence, event))
            self._changes += _weight(event)
        self.unstored = []
        while len(self.stored) > _MAX_EVENTS or self._changes > _MAX_CHANGES:
            self._evict()

    def after(self, sequence: int) -> list[Event]:
        return [*(event for stored_at, event in self.stored if stored_at > sequence), *self.unstored]

    def since_revision(self, revision: int) -> list[Event]:
        events = []
        for _, event in reversed(self.stored):
            if event.revision is not None:
                if event.revision <= revision:
                    break
                events.append(event)
        return events[::-1]

    def sequence_of(self, revision: int) -> int:
        """A position of the log by which a stored revision had been made."""
        if revision <= self.floor_revision:
            return self.floor
        return next(sequence for sequence, event in self.stored if event.revision == revision)

    @property
    def overlap(self) -> int:
        """A position for PostgreSQL to have reached that stays inside memory while a request waits its turn."""
        return self.stored[len(self.stored) // 2][0] if len(self.stored) > _MAX_EVENTS // 2 else self.floor

    def _evict(self) -> None:
        self.floor, event = self.stored.popleft()
        self.floor_revision = event.revision or self.floor_revision
        self._changes -= _weight(event)
        if event.request_id is not None:
            del self.receipts[event.actor.user, event.request_id]
        if event.turn is not None and self.latest_of_turn[event.turn] is event:
            del self.latest_of_turn[event.turn]
        if event.toggle is not None and self.latest_toggle[event.toggle.turn] is event:
            del self.latest_toggle[event.toggle.turn]


def _weight(event: Event) -> int:
    """A change that replaces a long list or text, as each update of a live chart does, takes the memory of many."""
    weight = len(event.changes)
    for change in event.changes:
        if change.before is not None:
            for value in change.after.values():
                if type(value) is list:
                    weight += len(value) // _ITEMS_PER_CHANGE
            if change.splices:
                weight += sum(len(old) + len(new) for _, old, new in change.splices) // _CHARACTERS_PER_CHANGE
    return weight


@dataclass(slots=True)
class Evidence:
    sequence: int = 0
    receipt: Event | None = None
    unseen_through: int = 0
    """A position of the log up to which the request id is known not to have been used."""
    turns: dict[str, Turn] = field(default_factory=dict)
    keys: set[Key] = field(default_factory=set)
    """The records changed by the turn to undo."""
    histories: dict[Key, list[Entry]] = field(default_factory=dict)
    undone: set[str] = field(default_factory=set)


async def gather(
    models: ReadModels,
    canvas: str,
    recent: Recent,
    receipt: tuple[str, str] | None,
    joined: str | None,
    undone: str | None,
    state: CanvasState,
) -> Evidence:
    """Find whatever memory lacks about a request id, a turn to join and a turn to undo."""
    unseen_through = 0
    if receipt is not None and not state.receipts.may_hold(*receipt):
        receipt, unseen_through = None, state.head.sequence
    lacks_receipt = receipt is not None and receipt not in recent.receipts
    lacks_turn = joined is not None and joined not in recent.latest_of_turn
    if recent.floor == 0 or not (lacks_receipt or lacks_turn or undone):
        return Evidence(unseen_through=unseen_through)

    async def ask(view: View | LogView) -> Evidence:
        evidence = Evidence(view.sequence, unseen_through=unseen_through)
        if receipt is not None:
            evidence.receipt = await view.receipt(canvas, *receipt)
        for turn_id in filter(None, (joined, undone)):
            if turn := await view.turn(canvas, turn_id):
                evidence.turns[turn_id] = turn
        if undone is not None and (turn := _turn(recent, evidence, undone)):
            subject = turn.toggle.turn if turn.toggle else undone
            if subject != undone and (turn := await view.turn(canvas, subject)):
                evidence.turns[subject] = turn
            evidence.keys = await view.keys_changed_by(canvas, subject) | _keys(recent, subject)
            evidence.histories, evidence.undone = await view.histories(canvas, evidence.keys)
        return evidence

    try:
        async with models.at(recent.overlap, canvas, _READ_MODELS_SECONDS) as view:
            return await ask(view)
    except Refusal as refusal:
        if refusal.code != "READ_MODELS_UNAVAILABLE":
            raise
    return await ask(LogView(models.log, state.head.sequence))


class Past:
    """Answers for one request, at the moment when it is decided."""

    def __init__(self, recent: Recent, evidence: Evidence) -> None:
        self._recent = recent
        self._evidence = evidence

    def receipt(self, user: str, request_id: str) -> Event | None:
        receipt = self._recent.receipts.get((user, request_id)) or self._evidence.receipt
        if receipt is None and self._recent.floor > self._evidence.unseen_through:
            self._check_overlap()
        return receipt

    def turn(self, turn_id: str) -> Turn | None:
        """Only its actor, `toggle` and `undone_by` are up to date."""
        if turn_id not in self._recent.latest_of_turn:
            self._check_overlap()
        return _turn(self._recent, self._evidence, turn_id)

    def histories(self, turn_id: str) -> tuple[dict[Key, list[Entry]], set[str]]:
        """The whole history of each record that a turn changed, and the undone turns among their authors."""
        self._check_overlap()
        recent, evidence = self._recent, self._evidence
        keys = evidence.keys | _keys(recent, turn_id)
        if evidence.sequence and keys != evidence.keys:
            raise StaleEvidenceError
        histories = {key: list(evidence.histories.get(key, ())) for key in sorted(keys)}
        undone = set(evidence.undone)
        for event in recent.after(evidence.sequence):
            fold_history(event, histories, undone)
        return histories, undone

    def _check_overlap(self) -> None:
        if self._recent.floor > self._evidence.sequence:
            raise StaleEvidenceError


def _keys(recent: Recent, turn_id: str) -> set[Key]:
    return {change.key for event in recent.after(0) if event.turn == turn_id for change in event.changes}


def _turn(recent: Recent, evidence: Evidence, turn_id: str) -> Turn | None:
    if event := recent.latest_of_turn.get(turn_id):
        # An undone turn takes no more events, so any undo that still holds is later than this one, and in memory.
        turn = Turn.opened_by(event)
        turn.toggle = event.toggle
    elif turn_id in evidence.turns:
        turn = msgspec.structs.replace(evidence.turns[turn_id])
    else:
        return None
    if toggle := recent.latest_toggle.get(turn_id):
        turn.toggled_by(toggle)
    return turn
