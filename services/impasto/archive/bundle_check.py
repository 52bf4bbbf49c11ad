"""Replaying a bundle before any of it is stored. Anyone can make a file with a right seal. A worker runs this."""

from collections.abc import Iterator
from contextlib import contextmanager

from impasto.archive.bundle_file import Bundle
from impasto.archive.sealed import refused
from impasto.canvas.changes import Change
from impasto.canvas.kinds import schema_of
from impasto.canvas.limits import MAX_ELEMENTS
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import PAGES, SETTINGS, SETTINGS_ID
from impasto.engine.state import CanvasState
from impasto.eventlog.events import FORMAT_VERSION, Event


def check(path: str) -> str:
    """Gives the canvas's name."""
    state, turns, events, calls = CanvasState(), set[str](), 0, 0
    with Bundle.open(path) as bundle:
        for events, event in enumerate(bundle.events(), 1):
            with _as_fault_of(f"event {events:,}"):
                _check_event(event, state, turns)
                state.evolve(event)
                for change in event.changes:
                    _check_change(change, state)
        for calls, event in enumerate(bundle.calls(), 1):
            with _as_fault_of(f"call {calls:,}"):
                _check_storable(event)
                _require(event.type == "called" and event.revision is None and not event.changes, "it is no call")
                _require(event.request_id is None and event.turn is None, "it has a turn or a request id")
        manifest, records = bundle.manifest, state.canvas.records
        if (events, calls, state.canvas.revision) != (manifest.events, manifest.calls, manifest.revision):
            raise refused("bundle", "does not hold the events that its manifest counts")
        if SETTINGS_ID not in records[SETTINGS] or not records[PAGES] or state.canvas.live_elements > 2 * MAX_ELEMENTS:
            raise refused("bundle", "does not hold a canvas within the limits")
        for content_hash in bundle.blobs:
            bundle.blob(content_hash)
    return str(records[SETTINGS][SETTINGS_ID]["name"])


def _check_event(event: Event, state: CanvasState, turns: set[str]) -> None:
    _check_storable(event)
    _require((event.owner is not None) == (state.owner is None), "only the first event makes the canvas")
    _require(event.revision in (None, state.canvas.revision + 1), f"it cannot follow revision {state.canvas.revision}")
    _require(bool(event.changes) == (event.revision is not None), "only an event with changes has a revision")
    if event.opens_turn:
        _require(event.turn is not None and event.turn not in turns, "it opens a turn that is not new")
        turns.add(event.turn or "")
    named = (event.turn, event.toggle and event.toggle.turn)
    _require(all(turn is None or turn in turns for turn in named), "it names a turn that was never opened")
    _require(len({change.key for change in event.changes}) == len(event.changes), "it changes a record twice")
    for change in event.changes:
        is_new = state.canvas.get(change.key) is None
        _require(is_new == (change.before is None), f"{change.id!r:.80} is {'unknown' if is_new else 'made twice'}")


def _check_storable(event: Event) -> None:
    _require(event.version <= FORMAT_VERSION, f"it has the newer format {event.version}")
    actor = event.actor
    words = (actor.user, actor.name, actor.instance, event.tool, event.turn, event.request_id)
    _require(not any(word and ("\x00" in word or len(word) > 500) for word in words), "a name in it cannot be stored")
    _require(0 <= event.time < 1e11, "its time is out of range")


def _check_change(change: Change, state: CanvasState) -> None:
    """Each value is one that a tool or an editor could have written."""
    record = state.canvas.records[change.root][change.id]
    _require(0 < len(change.id) <= 200 and "\x00" not in change.id, "a record's id cannot be stored")
    schema = schema_of(change.root, record)
    schema.check(change.after | {"text": record["text"]} if change.splices else change.after)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


@contextmanager
def _as_fault_of(place: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, LookupError, TypeError, ValueError, AttributeError, AssertionError) as error:
        cause = error.reason.rstrip(".") if isinstance(error, Refusal) else str(error) or type(error).__name__
        cause = f"it names {cause}, which this release does not know" if isinstance(error, KeyError) else cause
        raise refused("bundle", f"does not replay at {place}: {cause:.300}") from None
