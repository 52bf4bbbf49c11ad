"""Naming a revision, going back to one, and forking from one."""

import asyncio
from typing import Annotated

import msgspec
from msgspec import Meta

from impasto.canvas.commands import NameRevision
from impasto.canvas.reading import one_page
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.restoring import plan, rewound
from impasto.canvas.scene import Scene
from impasto.canvas.values import Name, Record
from impasto.engine.engine import check_revision
from impasto.engine.tape import recorded
from impasto.engine.writer import Writer
from impasto.projections import journal
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.core.canvases import copy_canvas
from impasto.tools.registry import Arguments, Revision, WriteArguments, tool

MAX_NAMES = 1_000
_FEW_CHANGES = 500


class RestoreRevision(WriteArguments, kw_only=True):
    revision: Revision


@tool("history", destructive=True)
async def restore_revision(call: Call, arguments: RestoreRevision) -> Record:
    """Make the canvas as it was at a revision. This is a new turn, which undo_turn takes back.

    Comments stay as they are. If it would remove others' work, it waits for approval.
    """
    past, present = await _then_and_now(call, arguments.revision)
    command = await asyncio.to_thread(plan, past, present)
    call.encoded = call.encoded or msgspec.json.encode(arguments)  # The log shows no label that was not sent.
    arguments.turn_label = arguments.turn_label or (None if arguments.turn_id else f"Restored revision {past.revision}")
    return await call.submit(command)


async def _then_and_now(call: Call, revision: int) -> tuple[Scene, Scene]:
    """Going back a few changes needs no other record than theirs."""

    def read(writer: Writer) -> tuple[Scene | None, Scene]:
        canvas, recent = writer.state.canvas, writer.recent
        check_revision(revision, canvas.revision)
        since = [change for event in recent.since_revision(revision) for change in event.changes]
        if revision >= recent.floor_revision and len(since) <= _FEW_CHANGES:
            return rewound(canvas, revision, since)
        return None, writer.scene()

    call.caller.check_reads_history()
    past, present = await call.engine.read(call.canvas, call.caller, read)
    call.show()
    return past or await call.engine.scene(call.canvas, call.caller, revision), present


class NameRevisionArguments(WriteArguments, kw_only=True):
    name: Annotated[Name, Meta(description="Empty to take the revision's name away.")]
    revision: Annotated[Revision, Meta(description="By default the present.")] | None = None


@tool("history")
async def name_revision(call: Call, arguments: NameRevisionArguments) -> Record:
    """Give a revision a name to find it by. The canvas and its revision do not change."""
    latest = await call.engine.revision(call.canvas, call.caller)
    revision, name = latest if arguments.revision is None else arguments.revision, arguments.name.strip()
    check_revision(revision, latest)
    if name.isdecimal():
        raise invalid("INVALID_ARGUMENTS", f"The name {quoted(name)} would pass for a revision.", "Add a letter.")
    try:
        await recorded("names", lambda: _check_name(call, revision, name))
        answer = await call.submit(NameRevision(revision, name), report={"named": revision})
    except Refusal:
        if (first := await call.first_answer()) is None:
            raise
        answer, call.recorded = first, True
    return {key: value for key, value in answer.items() if key != "turnId"}


async def _check_name(call: Call, revision: int, name: str) -> None:
    async with call.engine.history(call.canvas, call.caller) as view:
        names = {named["revision"]: named["name"] for named in await journal.names(view, call.canvas)}
    if names.pop(revision, "") == name:
        reason = f"Revision {revision} has {'that' if name else 'no'} name already."
        raise invalid("NOTHING_CHANGED", reason, "There is no need to retry.")
    for other, taken in names.items():
        if taken.casefold() == name.casefold():
            raise invalid("DUPLICATE_NAME", f"Revision {other} is named {quoted(taken)}.", "Choose another name.")
    if name and len(names) >= MAX_NAMES:
        raise invalid("TOO_LARGE", f"A canvas has at most {MAX_NAMES:,} named revisions.", "Take some names away.")


class ListNamedRevisions(Arguments):
    cursor: Cursor = "0"


@tool("history")
async def list_named_revisions(call: Call, arguments: ListNamedRevisions) -> Record:
    """List the revisions that have names, the latest first."""
    start = int(arguments.cursor)
    async with call.engine.history(call.canvas, call.caller) as view:
        names = (await journal.names(view, call.canvas))[start:]
    shown = one_page(names, PAGE_BUDGET)
    more = {"nextCursor": str(start + len(shown))} if len(shown) < len(names) else {}
    return {"names": shown, **more, "untrusted": UNTRUSTED}


class ForkCanvas(WriteArguments):
    at: Annotated[Revision, Meta(description="By default the present.")] | None = None
    name: Name = ""


@tool("history")
async def fork_canvas(call: Call, arguments: ForkCanvas) -> Record:
    """Make a new canvas from this one as it was at a revision. From there, each has a history of its own."""
    source, scene = call.canvas, await call.engine.scene(call.canvas, call.caller, arguments.at)
    name = arguments.name.strip() or f"{scene.settings['name'][:170]} at revision {scene.revision}"
    origin = {"forkedFrom": {"canvasId": source, "revision": scene.revision}}
    return await copy_canvas(call, arguments, scene, name, origin) | origin
