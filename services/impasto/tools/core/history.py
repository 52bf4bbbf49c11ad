"""What has happened on a canvas, and taking it back."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from typing import Annotated

from msgspec import Meta

from impasto.canvas import comments, grid
from impasto.canvas.changes import Change
from impasto.canvas.commands import Undo
from impasto.canvas.reading import abridged, size_of
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene, public
from impasto.canvas.schema import COMMENTS, ELEMENTS
from impasto.canvas.values import Id, Record
from impasto.engine.writer import Writer
from impasto.eventlog.events import Decision, Event
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.registry import Arguments, Revision, WriteArguments, tool

_LONG_FIELD = 1_000
_LISTED_PROPOSALS = 20


class UndoTurn(WriteArguments):
    turn_id: Annotated[Id, Meta(description="The turn to take back.")]


@tool("core", destructive=True)
async def undo_turn(call: Call, arguments: UndoTurn) -> Record:
    """Take back any past turn. What later turns changed or built on is kept. Undo an undo to redo."""
    return await call.submit(Undo(arguments.turn_id), joins_turn=False)


class GetChanges(Arguments):
    since: Revision
    wait_seconds: Annotated[float, Meta(ge=0, le=120, description="How long to wait if there is nothing yet.")] = 0
    cursor: Annotated[Cursor, Meta(description="The nextCursor of the previous page, sent with its nextSince.")] = "0"


@tool("core")
async def get_changes(call: Call, arguments: GetChanges) -> Record:
    """Who changed or commented on what after revision since, and how proposals ended.

    Go on with nextSince and any nextCursor.
    """
    engine, canvas, caller, since = call.engine, call.canvas, call.caller, arguments.since
    caller.check_reads_history()
    revision, decisions = await engine.read(canvas, caller, _progress)
    if since > revision:
        reason = f"since is {since}, but the canvas is only at revision {revision}."
        raise invalid("UNKNOWN_REVISION", reason, "Send a revision of this canvas, or 0 for everything.")
    writer, actor = await engine.writer(canvas, caller), caller.actor(call.instance)
    # A rejection has no revision to move `since` past it, so the writer notes who has heard of which.
    has_news = any(
        at == since and actor.key not in writer.told.get(d.proposal, ()) for at, d in _turned_down(decisions)
    )
    if arguments.wait_seconds and since == revision and not has_news:
        with writer.room.agents.waiting(actor) if caller.kind == "agent" else nullcontext():
            await engine.wait(
                canvas, caller, lambda writer: _progress(writer) != (revision, decisions), arguments.wait_seconds
            )
    call.show()
    events = await engine.events(canvas, caller, since)
    scene, (_, decisions) = await engine.read(canvas, caller, lambda writer: (writer.scene(), _progress(writer)))
    large = sum(len(event.changes) for event in events) > 100
    answer = await compute(large, _page, scene, events, since, int(arguments.cursor))
    writer.told = {d.proposal: {*writer.told.get(d.proposal, ()), actor.key} for _, d in _turned_down(decisions)}
    decided = [
        {"proposalId": decision.proposal, "outcome": decision.outcome, "by": decision.by.label}
        for at, decision in decisions
        if at > since or (at == since and decision.outcome != "accepted")
    ]
    if any(row.get("root") == COMMENTS and "text" in row["fields"] for row in answer["changes"]):
        answer["hint"] = comments.HOW_TO_ANSWER
    return answer | ({"proposals": decided[-_LISTED_PROPOSALS:]} if decided else {}) | {"untrusted": UNTRUSTED}


def _turned_down(decisions: list[tuple[int, Decision]]) -> list[tuple[int, Decision]]:
    return [(at, decision) for at, decision in decisions if decision.outcome != "accepted"]


def _progress(writer: Writer) -> tuple[int, list[tuple[int, Decision]]]:
    return writer.state.canvas.revision, writer.state.decisions


def _page(scene: Scene, events: list[Event], since: int, skip: int) -> Record:
    rows: list[Record] = []
    budget = PAGE_BUDGET - 2_000
    for position, event, change in _authored(events, skip):
        row: Record = {"revision": event.revision, "actor": event.actor.label, "turnId": event.turn, "id": change.id}
        row |= ({} if change.root == ELEMENTS else {"root": change.root}) | {"fields": _fields(scene, change)}
        if rows and all(rows[-1].get(name) == row.get(name) for name in ("turnId", "id", "root")):
            budget += size_of(last := rows.pop())  # A burst of typing is one change to its reader.
            cells = last["fields"].get("cells", {}) | row["fields"].get("cells", {})
            row["fields"] = last["fields"] | row["fields"] | ({"cells": cells} if cells else {})
        elif budget < size_of(row) and rows:
            assert event.revision is not None
            return {
                "revision": scene.revision,
                "changes": rows,
                "nextSince": event.revision - 1,
                "nextCursor": str(position),
            }
        rows.append(row)
        budget -= size_of(row)
    reached = (events[-1].revision if events else None) or since
    return {"revision": scene.revision, "changes": rows, "nextSince": reached} | (
        {"nextCursor": "0"} if reached < scene.revision else {}
    )


def _authored(events: list[Event], skip: int) -> Iterator[tuple[int, Event, Change]]:
    """Arrows that only followed a move are left out."""
    for event in events:
        for position, change in islice(enumerate(event.changes), skip, None):
            if change.authored():
                yield position, event, change
        skip = 0


def _fields(scene: Scene, change: Change) -> Record:
    """The new values. The log holds splices and relative points, so text and points are given as they are now."""
    if change.root == COMMENTS and change.before is None:
        return comments.public(scene, change.after)
    fields = {name: change.after.get(name) for name in change.authored()}
    if change.splices or (change.root == ELEMENTS and "points" in fields):
        now = public(change.id, scene.records[ELEMENTS][change.id])
        fields |= {name: now[name] for name in ("points", "text")[: 1 + bool(change.splices)] if name in fields}
    if change.root == ELEMENTS:
        fields = grid.told(scene.records[ELEMENTS][change.id], fields)
    return abridged(fields, _LONG_FIELD)
