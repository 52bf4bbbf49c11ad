"""Checking that all that is stored is whole, and that its forms agree (rules L6 and L7). It changes nothing."""

import re
import zlib
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field
from typing import Any

import msgspec

from impasto.archive import tally
from impasto.archive.progress import Progress
from impasto.canvas.kinds import schema_of
from impasto.canvas.refusal import Refusal, failed
from impasto.canvas.schema import ROOTS
from impasto.canvas.state import Records
from impasto.engine.state import CanvasState
from impasto.eventlog.events import Event, decode_event, encode
from impasto.eventlog.log import NO_CANVAS, EventLog, Stored
from impasto.eventlog.streams import LOG
from impasto.projections import inspecting
from impasto.projections.checkpoints import scene_at
from impasto.projections.queries import ReadModels, View
from impasto.sync.document import Document, SavedDocument
from impasto.sync.layout import to_document

_HASH = re.compile(r"[0-9a-f]{64}")
_RESTORE = "Restore a backup."
_REBUILD = "The log's hash chain holds up to there, and `impasto rebuild` makes the read models again from it."


@dataclass
class Report:
    canvases: int = 0
    events: int = 0
    blobs: int = 0
    snapshots: int = 0
    notes: list[str] = field(default_factory=list)


async def verify(log: EventLog, models: ReadModels | None, only: str | None, progress: Progress) -> Report:
    """Raises a refusal that names the first difference. The server may be writing meanwhile."""
    report, blobs = Report(), await log.blobs.listed()
    canvases = await log.canvases()
    if models:
        async with models.at(0) as view:
            canvases |= await inspecting.canvases(view)
    else:
        report.notes.append("PostgreSQL holds no read models of this log, so they were not compared.")
    total = sum((await log.streams.subjects(LOG, f"impasto.*.{only or '*'}")).values())
    done = 0
    for canvas in [only] if only else sorted(canvases):
        async with models.at(0, canvas) if models else nullcontext() as rows:
            unread = sum((await log.streams.subjects(LOG, f"impasto.*.{canvas}")).values())
            replay = _Replay(log, rows, canvas, report)
            await replay.begin()
            if unread:
                async with aclosing(log.follow(0, canvas)) as batches:
                    async for batch in batches:
                        for stored in batch:
                            await replay.take(stored)
                        unread -= len(batch)
                        progress("Replaying", done := min(total, done + len(batch)), total)
                        # A replica that is behind may think that nothing more is pending.
                        if not batch or (unread <= 0 and not batch[-1].pending) or replay.has_caught_up:
                            break
            await replay.end(unread)
    names = [(owner, digest) for owner, hashes in blobs.items() if only in (None, owner) for digest in hashes]
    for owner, content_hash in names:
        progress("Checking images and files", report.blobs, len(names))
        await log.blobs.get(owner, content_hash)
        report.blobs += 1
    if only is None:
        await _check_streams(log)
    return report


async def _check_streams(log: EventLog) -> None:
    """NATS checks each message's own checksum as it reads it, and drops one that fails."""
    for name in await log.streams.names():
        stream = await log.streams.about(name)
        if name.startswith("KV_"):
            read = sum([len(batch) async for batch in log.streams.read(stream)])
            after = await log.streams.about(name)
            stream.lost = after.lost or max(0, min(stream.messages, after.messages) - read)
        if stream.lost:
            raise _differs(f"NATS has found {stream.lost:,} of the messages of {name} damaged.", _RESTORE)
    if lost := await tally.count_lost(log):
        reason = f"The log has lost {lost:,} of its messages: reads, refusals, or the last appends of a canvas."
        raise _differs(reason, "Restore a backup. To go on without them, take a backup now and restore that.")


class _Replay:
    """One canvas from its first event, compared with each stored form of it as that form's moment passes."""

    def __init__(self, log: EventLog, view: View | None, canvas: str, report: Report) -> None:
        self._log, self._view, self._id, self._report = log, view, canvas, report
        self._state, self._document = CanvasState(), Document()
        self._rows = inspecting.events(view, canvas) if view else None
        self._summary: inspecting.Summary | None = None
        self._snapshot: inspecting.Snapshot | None = None
        self._checkpoints: set[int] = set()
        self._images: dict[str, Event] = {}
        self._changes = self._turns = self._last = self._reached = 0

    async def begin(self) -> None:
        if view := self._view:
            self._summary = await inspecting.summary(view, self._id)
            self._snapshot = await inspecting.snapshot(view, self._id)
            self._checkpoints = await inspecting.checkpoints(view, self._id)
        self._last = await self._log.last_sequence()

    @property
    def has_caught_up(self) -> bool:
        """With the log as it was at the start, so that a busy canvas is not followed for ever."""
        return self._reached >= self._last

    def _fault(self, fault: str, hint: str) -> Refusal:
        subject = "The record of calls with no canvas" if self._id == NO_CANVAS else f"Canvas {self._id}"
        return _differs(f"{subject}: {fault}.", hint)

    async def take(self, stored: Stored) -> None:
        state, sequence = self._state, stored.head.sequence
        self._reached = sequence
        if stored.damage is not None:
            raise self._fault(stored.damage.reason.rstrip("."), _RESTORE)
        if not stored.is_call and stored.append.previous != state.head.hash:
            where = f"between append {state.head.sequence} (revision {state.canvas.revision}) and append {sequence}"
            raise self._fault(f"the hash chain breaks {where}, so one is altered or missing", _RESTORE)
        for event in stored.append.events:
            await self._compare_row(sequence, event)
            if not stored.is_call:
                self._evolve(sequence, event)
                if event.revision in self._checkpoints:
                    await self._compare_checkpoint()
        self._report.events += len(stored.append.events)
        if stored.is_call:
            return
        state.head = stored.head
        if stored.append.document is not None:
            try:
                await self._document.replay(stored.append.document)
            except (Refusal, ValueError) as error:
                raise self._fault(f"the Yjs update of append {sequence} cannot be read ({error})", _RESTORE) from None
        if self._snapshot and self._snapshot.head.sequence == sequence:
            await self._compare_snapshot(self._snapshot)
            self._snapshot = None
        if self._summary and self._summary.sequence == sequence:
            await self._compare_tables(self._summary)
            self._summary = None

    def _evolve(self, sequence: int, event: Event) -> None:
        try:
            self._state.evolve(event)
        except (LookupError, AssertionError, TypeError, ValueError) as error:
            after = f"after revision {self._state.canvas.revision}"
            raise self._fault(f"append {sequence} does not replay {after} ({error!r:.100})", _RESTORE) from None
        self._changes, self._turns = self._changes + len(event.changes), self._turns + event.opens_turn
        for change in event.changes:
            if isinstance(src := change.after.get("src"), str) and _HASH.fullmatch(src):
                self._images.setdefault(src, msgspec.structs.replace(event, changes=[]))

    async def _compare_row(self, sequence: int, event: Event) -> None:
        if self._view is None or self._rows is None or sequence > self._view.sequence:
            return
        at, body = await anext(self._rows, (None, ""))
        if at is not None and at < sequence:
            raise self._lost(at)
        if at != sequence:
            raise self._fault(f"PostgreSQL lacks an event of append {sequence}", _REBUILD)
        if body.encode() != encode(event) and _plain(body) != _plain(encode(event)):
            which = f"revision {event.revision}" if event.revision else f"a call of {event.tool}"
            found = _first_difference(_plain(body), _plain(encode(event)), "PostgreSQL")
            hint = "If the log is right, run `impasto rebuild`. Otherwise restore a backup."
            raise self._fault(f"{which}, in append {sequence}, differs: {found}", hint)

    def _lost(self, sequence: int) -> Refusal:
        fault = f"the log has lost append {sequence}, after revision {self._state.canvas.revision}"
        return self._fault(f"{fault}, which PostgreSQL still holds", _RESTORE)

    def _compare(self, found: Records, name: str) -> None:
        canvas = self._state.canvas
        if difference := _first_difference({root: {} for root in ROOTS} | found, canvas.records, name):
            raise self._fault(f"at revision {canvas.revision}, {difference}", _REBUILD)

    async def _compare_checkpoint(self) -> None:
        assert self._view is not None
        revision = self._state.canvas.revision
        try:
            scene = await scene_at(self._view, self._id, revision, None)
        except (zlib.error, msgspec.DecodeError) as error:
            raise self._fault(f"the checkpoint of revision {revision} cannot be read ({error})", _REBUILD) from None
        self._compare(scene.copied(), "the checkpoint")
        self._report.snapshots += 1

    async def _compare_snapshot(self, snapshot: inspecting.Snapshot) -> None:
        where = f"the snapshot of revision {self._state.canvas.revision}"
        if snapshot.head != self._state.head:
            raise self._fault(f"{where} is of another append than the log's {snapshot.head.sequence}", _RESTORE)
        try:
            saved = CanvasState(snapshot.head, snapshot.state)
            document = await Document.load(msgspec.msgpack.decode(snapshot.document, type=SavedDocument))
        except (msgspec.DecodeError, LookupError, TypeError, ValueError) as error:
            raise self._fault(f"{where} cannot be read ({error!s:.100})", _REBUILD) from None
        self._compare(saved.canvas.records, "the snapshot")
        if msgspec.msgpack.decode(saved.save()) != msgspec.msgpack.decode(self._state.save()):
            raise self._fault(f"{where} differs in its authors, proposals or other bookkeeping", _REBUILD)
        if document.revision != self._document.revision:
            raise self._fault(f"{where} has a Yjs document of revision {document.revision}", _REBUILD)
        self._compare_document(document, "the snapshot's Yjs document", _REBUILD)
        self._report.snapshots += 1

    async def _compare_tables(self, summary: inspecting.Summary) -> None:
        assert self._view is not None
        canvas = self._state.canvas
        self._compare(await self._view.records(self._id), "PostgreSQL")
        names = ("owner", "revision", "count of elements", "count of changes", "count of turns")
        found = (*summary[:3], *await inspecting.history_counts(self._view, self._id))
        replayed = (self._state.owner, canvas.revision, canvas.live_elements, self._changes, self._turns)
        pair = (dict(zip(names, values, strict=True)) for values in (found, replayed))
        if difference := _first_difference(next(pair), next(pair), "PostgreSQL"):
            raise self._fault(difference, _REBUILD)

    def _compare_document(self, document: Document, name: str, hint: str) -> None:
        """It may lag while no browser needs it. What changed since is written into it before anyone syncs."""
        canvas = self._state.canvas
        with document.transaction():
            for root, records in canvas.records.items():
                for key, record in records.items():
                    if canvas.origins[root][key].touched <= document.revision:
                        held, expected = document.read((root, key)), to_document(key, record)
                        if held == expected:
                            continue
                        defaults = to_document(key, schema_of(root, record).defaults)
                        pair = ({root: {key: fields and defaults | fields}} for fields in (held, expected))
                        if difference := _first_difference(next(pair), next(pair), name):
                            raise self._fault(f"at revision {document.revision}, {difference}", hint)

    async def end(self, unread: int) -> None:
        if self._rows is not None and (row := await anext(self._rows, None)):
            raise self._lost(row[0])
        if unread > 0:
            raise self._fault(f"{unread:,} of its messages in the log cannot be read", _RESTORE)
        if self._summary or self._snapshot:
            holder = "PostgreSQL" if self._summary else "The snapshot"
            raise self._fault(f"{holder} is of an append that the log does not have", _RESTORE)
        self._compare_document(self._document, "the Yjs document", _RESTORE)
        for content_hash, event in self._images.items():
            if await self._log.blobs.media_type(self._id, content_hash) is None:
                missing = f"image {content_hash}, of revision {event.revision}, is missing"
                # A browser may paste an element whose image it then fails to send. A tool's edit checks first.
                if event.tool == "edit_canvas":
                    raise self._fault(missing, _RESTORE)
                self._report.notes.append(f"Canvas {self._id}: {missing}. It may never have been stored.")
        self._report.canvases += self._state.owner is not None


def _plain(body: str | bytes) -> Any:
    """An event as this release writes it, whichever release wrote the row."""
    try:
        return msgspec.json.decode(encode(decode_event(body)))
    except msgspec.DecodeError:
        return body


def _first_difference(found: Any, replayed: Any, name: str, path: str = "") -> str | None:
    if found == replayed or (isinstance(replayed, str) and found == replayed.replace("\0", "\ufffd")):
        return None  # The second is how PostgreSQL holds NUL.
    if isinstance(found, list) and isinstance(replayed, list) and len(found) == len(replayed):
        found, replayed = dict(enumerate(found)), dict(enumerate(replayed))
    if isinstance(found, dict) and isinstance(replayed, dict):
        for key in replayed | found:
            if difference := _first_difference(found.get(key), replayed.get(key), name, f"{path}/{key}"):
                return difference
        if found.keys() == replayed.keys():
            return None
    shown = ["absent" if value is None else f"{value!r:.80}" for value in (found, replayed)]
    return f"{path.lstrip('/') or 'it'} is {shown[0]} in {name} and {shown[1]} in the log"


def _differs(reason: str, hint: str) -> Refusal:
    return failed("DAMAGED_LOG", reason, hint)
