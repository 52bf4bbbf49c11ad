"""Deciding a large call in a thread, while people go on editing.

The thread keeps the canvas as it was when it began, and hand edits go into a fork. If they stay clear of what the call
changes, its event follows theirs as it is, like an edit that was made offline. If not, the call is decided again.
"""

import asyncio
from collections.abc import Callable, Container, Iterable
from copy import copy, deepcopy

from impasto.canvas import guards
from impasto.canvas.changes import Change
from impasto.canvas.commands import Edit, Restore, Undo
from impasto.canvas.kinds import KINDS, bound_ids
from impasto.canvas.routing.router import OUTLINE
from impasto.canvas.schema import ELEMENTS, VARIABLES, Key
from impasto.canvas.space import Index
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.engine.decide import Decider, World
from impasto.engine.history import Past, Recent, StaleEvidenceError
from impasto.engine.jobs import CommandJob
from impasto.engine.state import CanvasState
from impasto.eventlog.events import Event
from impasto.pacing import urgently

BASIS = "basis"
"""Where the `outside` of an event that hand edits overtook has the revision that it was decided at."""

_GRACE_SECONDS = 0.015
"""Most calls are decided by then, and need no fork."""
_OPEN_TRIES = 3
"""After these, hand edits wait for the call. Otherwise a person who keeps moving one of its boxes would starve it."""


class _Footprint:
    def __init__(self) -> None:
        self._changed: set[Key] = set()
        self._reshaped: set[Key] = set()
        """Those that moved, or changed in another way that their arrows follow."""
        self._only_moved: set[Key] = set()
        self._ends: set[Key] = set()
        self._is_sweeping = False

    def add(self, canvas: Canvas, changes: Iterable[Change]) -> None:
        """Before the canvas has taken the changes."""
        for change in changes:
            self._changed.add(key := change.key)
            if change.root != ELEMENTS:  # Any element may rest on a page or a variable.
                self._is_sweeping |= change.before is not None or change.root == VARIABLES
                continue
            before = canvas.get(key)
            if not change.after.keys().isdisjoint(OUTLINE):
                self._reshaped.add(key)
            if KINDS[(before or change.after)["kind"]].bindings:
                for arrow in (change.after,) if before is None else (before, before | change.after):
                    self._ends.update((ELEMENTS, end) for end in bound_ids(arrow))
            elif change.after.keys() <= {"x", "y"} and not change.splices:
                self._only_moved.add(key)

    def is_crossed_by(self, hand: "_Footprint") -> bool:
        """A call may move a box that someone is typing in, as a layout does."""
        return bool(
            self._is_sweeping
            or hand._is_sweeping
            or (self._changed & hand._changed) - self._only_moved
            or self._reshaped & hand._reshaped
            or self._reshaped & hand._ends
            or self._ends & hand._reshaped
        )


class Aside:
    """One large call, over all its tries. The writer takes no other call meanwhile."""

    def __init__(self, job: CommandJob, state: CanvasState, recent: Recent, world: World) -> None:
        self.job = job
        self._state, self._recent, self._world = state, recent, world
        self._tries = 0
        self._task: asyncio.Task[Event | Record | None] | None = None
        self._basis = state
        self._own = self._by_hand = _Footprint()
        self._filed: tuple[Index, Container[str]] = Index(), ()

    @property
    def has_begun(self) -> bool:
        return self._task is not None

    @property
    def is_working(self) -> bool:
        return self._task is not None and not self._task.done()

    async def begin(self, wake: Callable[[], None]) -> None:
        """Returns once hand edits may go on. The index must be up to date, so that the thread only reads it."""
        self._tries += 1
        self._basis, self._own, self._by_hand = copy(self._state), _Footprint(), _Footprint()
        is_open = self._tries <= _OPEN_TRIES and isinstance(self.job.request.command, Edit | Undo | Restore)
        self._task = asyncio.create_task(self._decide(_frozen(self._recent), is_open=is_open))
        self._task.add_done_callback(lambda _: wake())
        await asyncio.wait([self._task], timeout=_GRACE_SECONDS if is_open else None)

    def overtake(self, changes: list[Change]) -> None:
        """Call it before the canvas takes a hand edit's changes."""
        canvas = self._state.canvas
        self._by_hand.add(canvas, changes)
        for change in changes:  # The fork shares the origins, and changes them in place.
            if change.before is not None:
                canvas.origins[change.root][change.id] = deepcopy(canvas.origin(change.key))

    def make_way(self) -> None:
        """Call it before a hand edit is decided."""
        if self._task is not None and self._state.canvas is self._basis.canvas:
            self._state.canvas = self._basis.canvas.fork()

    def finish(self) -> Event | Record | None:
        """What the call comes to now, or None if it must begin again. Raises what its decision raised."""
        task, self._task = self._task, None
        assert task is not None
        canvas, basis, request = self._state.canvas, self._basis.canvas.revision, self.job.request
        canvas.rejoin()
        decided = task.result()
        if not isinstance(decided, Event) or canvas.revision == basis:
            return decided
        wants_the_latest = request.needs_lock and request.expected_revision is not None
        if wants_the_latest or self._state.lock is not self._basis.lock or self._own.is_crossed_by(self._by_hand):
            return None
        guards.check_size(canvas, decided.changes)
        return overtaken(decided, basis, canvas.revision)

    def hand_over_index(self) -> None:
        """Once the canvas has taken its event. Or the next hand edit would wait while its additions are filed."""
        self._state.canvas.take_filed(*self._filed)

    def cancel(self) -> None:
        if self._task is not None:
            self._task.cancel()

    async def _decide(self, recent: Recent, *, is_open: bool) -> Event | Record | None:
        job, basis, own = self.job, self._basis, self._own

        def decide() -> Event | Record:
            decider = Decider(basis, Past(recent, job.evidence), self._world, job.request)
            decided = decider.repeated() or decider.decide()
            if isinstance(decided, Event):
                own.add(basis.canvas, decided.changes)
                self._filed = _index_of_additions(decided.changes)
            return decided

        try:
            return await (asyncio.to_thread(decide) if is_open else urgently(decide))
        except StaleEvidenceError:
            # A few large events fill the memory. Sent to the back of the queue, it would only go stale again.
            if job.gather is None or not is_open:
                raise
            job.evidence = await job.gather()
            return None


def _index_of_additions(changes: list[Change]) -> tuple[Index, Container[str]]:
    index = Index()
    added = {change.id: change.after for change in changes if change.root == ELEMENTS and change.before is None}
    for element_id, element in added.items():
        index.put(element_id, element)
    return index, added


def _frozen(recent: Recent) -> Recent:
    """A copy for the thread to read while events go on coming."""
    frozen = copy(recent)
    vars(frozen).update({name: copy(part) for name, part in vars(recent).items()})
    return frozen


def overtaken(event: Event, basis: int, revision: int) -> Event:
    """Make an event that was decided at `basis` follow `revision`."""
    event.outside = {**(event.outside or {}), BASIS: basis}
    if event.revision is not None:
        event.revision = revision + 1
        event.outcome = {**(event.outcome or {}), "revision": event.revision}
    return event
