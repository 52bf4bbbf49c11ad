"""What every write of this toolset does first, and last."""

from typing import Unpack

from msgspec.structs import replace

from impasto.canvas.draft import Draft
from impasto.canvas.lock import in_force
from impasto.canvas.operations import run_operations
from impasto.canvas.operations.base import Editor
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ELEMENTS, PAGES, SETTINGS
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record
from impasto.engine.locking import require_lock, require_revision
from impasto.tools.call import Call, Extras
from impasto.tools.editor.arguments import INVALID_INPUT, Write
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.items import brief
from impasto.tools.layout import submit_edit


async def begin(call: Call, arguments: Write) -> Desk:
    """Refuse before any slow work is done. The writer checks both again, since they may change meanwhile."""
    (scene, lock), view = await call.look(lambda writer: (writer.scene(), writer.state.lock))
    now = call.engine.world.now()
    require_lock(in_force(lock, now), call.caller.actor(call.instance).key, now)
    require_revision(arguments.expected_revision, scene.revision)
    return Desk(scene, view)


async def finish(call: Call, operations: list[Record], **extras: Unpack[Extras]) -> Record:
    extras["needs_lock"] = True
    try:
        return await submit_edit(call, operations, **extras)
    except Refusal as refusal:
        raise _in_own_words(refusal) from None


def new_id(call: Call) -> str:
    return call.engine.world.new_id(7)


async def add(call: Call, desk: Desk, fields: Record) -> Record:
    """Add one element to the active page, and select it."""
    key = new_id(call)
    operation = {"op": "add", "id": key, "page": desk.page, **fields}
    report = {"element": brief(key, _tried(call, desk, operation))}
    return await finish(call, [operation], view=replace(desk.view, selection=(key,)), report=report)


def _tried(call: Call, desk: Desk, operation: Record) -> Record:
    """The element as it will be stored, which may be taller than was asked."""
    empty = Canvas(0, {root: dict(desk.scene.records[root]) for root in (SETTINGS, PAGES)})
    draft = Draft(empty, call.engine.world.typeset)
    try:
        run_operations(Editor(draft, str), [operation])
    except Refusal as refusal:
        raise _in_own_words(refusal) from None
    return draft.edited[ELEMENTS][operation["id"]]


def _in_own_words(refusal: Refusal) -> Refusal:
    if refusal.code != "INVALID_FIELD":
        return refusal
    return Refusal(refusal.kind, INVALID_INPUT, refusal.without_operation().reason, refusal.hint, refusal.details)
