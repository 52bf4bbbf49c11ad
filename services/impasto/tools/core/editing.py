"""Changing a canvas."""

from typing import Annotated, Any

from msgspec import Meta

from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.values import Record
from impasto.engine.request import Ask
from impasto.tools.call import Call
from impasto.tools.core.showing import Snapshot, with_snapshot
from impasto.tools.edits import submit_operations
from impasto.tools.registry import WriteArguments, tool
from impasto.tools.schemas import operation_schema

Operation = Annotated[dict[str, Any], Meta(extra_json_schema=operation_schema())]


class EditCanvas(WriteArguments):
    operations: Annotated[list[Operation], Meta(min_length=1, max_length=MAX_OPERATIONS)]
    propose: Annotated[
        bool, Meta(description="Write nothing yet: a person previews it, and accepts or rejects it.")
    ] = False
    snapshot: Snapshot = False


@tool("core", destructive=True)
async def edit_canvas(call: Call, arguments: EditCanvas) -> Record:
    """Apply operations, all or nothing.

    {op:"add",id?,kind,near?,parent?,...fields}, {op:"update",id,...fields}, {op:"remove",id},
    {op:"connect",from,to,id?,text?} (an arrow that follows its ends),
    {op:"align",ids,to:left|center|right|top|middle|bottom},
    {op:"distribute",ids,axis:horizontal|vertical}, {op:"reorder",ids,to:front|back}, {op:"group",ids},
    {op:"layout",ids?,mode?:layered|tree|grid|row|column,direction?:down|right|up|left}.
    Kinds: shape (shape:rectangle|ellipse|diamond|triangle|hexagon), text, arrow, line and freehand (points),
    image (src), table (rows:[[text]] or cells:{B2:text}), math (LaTeX text).
    Fields: x, y, width, height, text (the label), fill, stroke, color, fontSize; describe_tools has the rest.
    Leave out the size to fit the text, and x and y to have elements laid out by their arrows, in free space, beside
    near or in the titled container parent.
    Pass the returned turnId to your next writes, so that one undo covers them. Pass expectedRevision to avoid
    overwriting a person's edit. Removing others' work waits for approval.
    """
    answer = await submit_operations(call, arguments.operations, asks=Ask() if arguments.propose else None)
    return await with_snapshot(call, answer) if arguments.snapshot else answer
