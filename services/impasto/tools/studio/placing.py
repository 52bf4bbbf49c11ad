"""Where an element is, on the page and in time."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas.geometry import box_of
from impasto.canvas.kinds import KINDS, bound_ids, filled
from impasto.canvas.refusal import blocked, invalid
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Coordinate, Degrees, Length, Record, Seconds, whole
from impasto.tools.call import Call
from impasto.tools.registry import WriteArguments, tool
from impasto.tools.studio.targets import Handle, target_of, write

_STEPS = {
    "resize": ("width", "height"),
    "move": ("x", "y"),
    "rotate": ("rotation",),
    "retime": ("start", "duration", "track"),
}


class Transform(WriteArguments):
    x: Coordinate | None = None
    y: Coordinate | None = None
    width: Length | None = None
    height: Length | None = None
    rotate: Degrees | None = None
    start: Seconds | None = None
    duration: Seconds | None = None
    track: Annotated[int, Meta(ge=0, le=9999)] | None = None
    handle: Handle | None = None


@tool("studio")
async def studio_transform(call: Call, arguments: Transform) -> Record:
    """Move (x with y), resize (width with height) or rotate (degrees) an element where it rests, and read its box back.

    start and duration, in seconds, say when it is on the page, and track is its row in the timeline.
    """
    given = {name: getattr(arguments, name.replace("rotation", "rotate")) for step in _STEPS.values() for name in step}
    given = {name: whole(value) for name, value in given.items() if value is not None}
    for first, second in (_STEPS["move"], _STEPS["resize"]):
        if (first in given) != (second in given):
            raise invalid("INVALID_ARGUMENTS", f"Only one of {first} and {second} is given.", "Give both, or neither.")
    if not given:
        hint = "Give x and y, width and height, rotate, start, duration or track."
        raise invalid("INVALID_ARGUMENTS", "There is nothing to change.", hint)
    _, _, handle, element = await target_of(call, arguments.handle, to_edit=True)
    asked = {step: {name: given[name] for name in names if name in given} for step, names in _STEPS.items()}
    unchanged = {step: why for step, fields in asked.items() if fields and (why := _why_not(step, fields, element))}
    applied = [step for step, fields in asked.items() if fields and step not in unchanged]
    if not applied:
        if first_answer := await call.first_answer():
            return first_answer | await _read_back(call, handle)
        reason = "The element did not change. " + " ".join(f"{step}: {why}" for step, why in unchanged.items())
        raise blocked("NOTHING_CHANGED", reason, "There is no need to retry.", unchanged=unchanged)
    fields = {name: value for step in applied for name, value in asked[step].items()}
    report = {"handle": handle, "applied": applied, "unchanged": unchanged}
    answer = await write(call, {"op": "update", "id": handle, **fields}, report)
    return answer | await _read_back(call, handle) if answer["ok"] else answer


def can_be_placed(element: Record) -> bool:
    return not bound_ids(element)


def _why_not(step: str, fields: Record, element: Record) -> str | None:
    kind = KINDS[element["kind"]]
    if step != "retime" and not can_be_placed(element):
        return "A bound arrow follows its ends."
    if all(element[name] == value for name, value in fields.items()):
        return "It is so already."
    if step == "resize" and "height" in kind.computed and not kind.bindings and fields["width"] == element["width"]:
        return "Its height follows its text."
    return None


async def _read_back(call: Call, handle: str) -> Record:
    """Text may need another height than the one asked for."""
    element = filled(
        await call.engine.read(call.canvas, call.caller, lambda at: at.state.canvas.records[ELEMENTS][handle])
    )
    return {"box": box_of(element)._asdict(), "rotation": element["rotation"]}
