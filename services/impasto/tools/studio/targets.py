"""What a studio tool acts on, and how it writes."""

from itertools import islice
from typing import Annotated, NamedTuple

from msgspec import Meta

from impasto.canvas.geometry import box_of
from impasto.canvas.kinds import KINDS, filled
from impasto.canvas.lock import in_force
from impasto.canvas.lookup import unknown_id
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, ELEMENTS
from impasto.canvas.values import Id, Record
from impasto.canvas.views import View
from impasto.engine.rights import DRAWING
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.edits import submit_operations

Handle = Annotated[Id, Meta(description="An element's id. By default, the selection.")]

_CHOICES, _LABEL = 30, 60


class Target(NamedTuple):
    scene: Scene
    view: View
    handle: str
    element: Record
    """With its defaults filled in."""

    def summary(self) -> Record:
        return summary_of(self.handle, self.element)


async def target_of(call: Call, handle: str | None, *, to_edit: bool = False) -> Target:
    scene, view = await call.look(Writer.scene)
    if handle is None and len(view.selection) != 1:
        reason = f"{len(view.selection)} elements are selected." if view.selection else "Nothing is selected."
        choices = list(view.selection[:_CHOICES]) or _handles(scene, view)
        code = "SEVERAL_SELECTED" if view.selection else "NO_SELECTION"
        raise invalid(code, reason, "Pass a handle, or call studio_select with one.", choices=choices)
    handle = handle or view.selection[0]
    element = scene.records[ELEMENTS].get(handle)
    if element is None or element.get("removed"):
        raise _stale(scene, ELEMENTS, handle, _handles(scene, view), "studio_look lists the handles.")
    if to_edit:
        _check_unlocked(handle, element)
    return Target(scene, view, handle, filled(element))


async def animation_of(call: Call, animation_id: str) -> Record:
    """One that may be changed."""
    scene, view = await call.look(Writer.scene)
    elements, animation = scene.records[ELEMENTS], scene.records[ANIMATIONS].get(animation_id)
    if animation is None or animation.get("removed") or elements[animation["element"]].get("removed"):
        here = (key for key, other in scene.animations() if elements[other["element"]]["page"] == view.page)
        hint = "studio_inspect lists an element's animations."
        raise _stale(scene, ANIMATIONS, animation_id, list(islice(here, _CHOICES)), hint)
    _check_unlocked(animation["element"], elements[animation["element"]])
    return animation


def _handles(scene: Scene, view: View) -> list[str]:
    return list(islice((key for key, element in scene.live(ELEMENTS) if element["page"] == view.page), _CHOICES))


def _stale(scene: Scene, root: str, key: str, choices: list[str], hint: str) -> Refusal:
    unknown = unknown_id(root, key, scene.records[root])
    near = [other for other in unknown.details["near"] if other != key]
    reason = f"{quoted(key)} has been removed." if key in scene.records[root] else unknown.reason
    guess = f"Did you mean {', '.join(map(repr, near))}? " if near else ""
    listed = f" This page has: {', '.join(choices[:8])}{', …' * (len(choices) > 8)}." if choices else ""
    return invalid("UNKNOWN_ID", reason, guess + hint + listed, near=near, choices=choices)


def _check_unlocked(handle: str, element: Record) -> None:
    if element.get("locked"):
        hint = "Someone can unlock it in the editor's Layers panel."
        raise blocked("ELEMENT_LOCKED", f"{quoted(handle)} is locked.", hint)


async def why_not_writable(call: Call) -> str | None:
    try:
        call.caller.check_writer()
        call.caller.check_maturity(DRAWING, "changing a canvas")
    except Refusal as refusal:
        return refusal.reason
    now = call.engine.world.now()
    lock = in_force(await call.engine.read(call.canvas, call.caller, lambda at: at.state.lock), now)
    is_held = lock is not None and lock.holder.key != call.caller.actor(call.instance).key
    is_agent = call.caller.kind == "agent" or call.arguments.agent_id is not None
    return lock.refusal("UI_LOCKED", now).reason if lock and is_held and is_agent else None


async def write(call: Call, operation: Record, report: Record) -> Record:
    try:
        answer = await submit_operations(call, [operation], report=report)
    except Refusal as refusal:
        raise refusal.without_operation() from None
    # A proposal has done nothing yet, so it must not read as if it had.
    return answer if answer["ok"] else {name: value for name, value in answer.items() if name not in report}


def label_of(element: Record) -> str:
    words = element["name"] or KINDS[element["kind"]].words(element).strip().partition("\n")[0]
    return str(words[:_LABEL] or tag_of(element))


def tag_of(element: Record) -> str:
    return str(filled(element).get("shape", element["kind"]))


def summary_of(handle: str, element: Record) -> Record:
    return {"handle": handle, "label": label_of(element), "tagName": tag_of(element), "box": box_of(element)._asdict()}
