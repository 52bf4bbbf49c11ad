"""Adding, changing and removing animations and their keyframes."""

from typing import Any

from impasto.canvas.animation.eases import ease_named
from impasto.canvas.animation.properties import pose_of
from impasto.canvas.limits import MAX_KEYFRAMES
from impasto.canvas.operations.base import Editor, OpenOperation, Operation
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.schema import ANIMATIONS, ELEMENTS, PLAIN_SCHEMAS
from impasto.canvas.values import Id, Record, whole

_SCHEMA = PLAIN_SCHEMAS[ANIMATIONS]
_USUAL: dict[str, Record] = {
    "to": {"properties": {"x": 0, "y": 0, "opacity": 1}},
    "from": {"properties": {"opacity": 0}},
    "fromTo": {"fromProperties": {"opacity": 0}, "properties": {"x": 0, "y": 0, "opacity": 1}},
    "set": {"properties": {"opacity": 1}, "duration": 0},
}
"""What each method does when it is given no properties."""


class AddAnimation(OpenOperation, tag="add_animation", kw_only=True):
    """Animate an element: method, position, duration, ease, properties, fromProperties, keyframes."""

    id: Id | None = None
    element: Id

    def run_with(self, editor: Editor, fields: Record) -> None:
        element = editor.require(ELEMENTS, self.element)
        fields = _checked(fields, element["kind"])
        method = _SCHEMA.value(fields, "method")
        usual = {"position": element.get("start", 0), "duration": element.get("duration") or 1} | _USUAL[method]
        if fields.get("keyframes") and method != "fromTo":
            usual["properties"] = {}
        if method == "fromTo" and "fromProperties" in fields:
            usual["properties"] = {}
        fields = usual | fields | {"element": self.element}
        _check_whole(editor.create(ANIMATIONS, editor.fresh_id(ANIMATIONS, self.id), fields))


class UpdateAnimation(OpenOperation, tag="update_animation"):
    """Set fields of an animation. Properties and keyframes are replaced whole."""

    id: Id

    def run_with(self, editor: Editor, fields: Record) -> None:
        if "element" in fields:
            raise invalid("INVALID_FIELD", "An animation's element cannot change.", "Remove it and add a new one.")
        _check_whole(editor.write(ANIMATIONS, self.id, _checked(fields, _found(editor, self.id)[1])))


class RemoveAnimation(Operation, tag="remove_animation"):
    """Remove an animation with its keyframes."""

    id: Id

    def run(self, editor: Editor) -> None:
        editor.require(ANIMATIONS, self.id)
        editor.write(ANIMATIONS, self.id, {"removed": True})


class AddKeyframe(Operation, tag="add_keyframe"):
    """Make an animation pass through properties at a percentage of its duration. One that is there gains them."""

    id: Id
    percentage: float
    properties: dict[str, Any]
    ease: str | None = None

    def run(self, editor: Editor) -> None:
        animation, kind = _found(editor, self.id)
        given = {"percentage": self.percentage, "properties": self.properties}
        added = _keyframe(given if self.ease is None else given | {"ease": self.ease}, kind)
        keyframes = {keyframe["percentage"]: keyframe for keyframe in animation["keyframes"]}
        if there := keyframes.get(self.percentage):
            added = there | added | {"properties": there["properties"] | added["properties"]}
        ordered = _in_order(list((keyframes | {self.percentage: added}).values()))
        _check_whole(editor.write(ANIMATIONS, self.id, {"keyframes": ordered}))


class RemoveKeyframe(Operation, tag="remove_keyframe"):
    """Remove the keyframe that an animation has at a percentage."""

    id: Id
    percentage: float

    def run(self, editor: Editor) -> None:
        keyframes = _found(editor, self.id)[0]["keyframes"]
        choices = [keyframe["percentage"] for keyframe in keyframes]
        if self.percentage not in choices:
            hint = f"It has them at: {', '.join(map(str, choices))}." if choices else "It has none."
            reason = f"Animation {quoted(self.id)} has no keyframe at {self.percentage:g}."
            raise invalid("UNKNOWN_KEYFRAME", reason, hint, choices=choices)
        kept = [keyframe for keyframe in keyframes if keyframe["percentage"] != self.percentage]
        editor.write(ANIMATIONS, self.id, {"keyframes": kept})


def _found(editor: Editor, animation_id: str) -> tuple[Record, str]:
    """An animation, and the kind of its element."""
    animation = editor.require(ANIMATIONS, animation_id)
    return animation, editor.require(ELEMENTS, animation["element"])["kind"]


def _checked(fields: Record, kind: str) -> Record:
    """Check a caller's fields and put them in their stored form."""
    fields = fields | {name: pose_of(fields[name], kind) for name in ("properties", "fromProperties") if name in fields}
    if "ease" in fields:
        fields["ease"] = ease_named(fields["ease"])
    if not isinstance(method := fields.get("method", "to"), str) or method not in _USUAL:
        reason = f"There is no method {quoted(str(method))}."
        raise invalid("INVALID_FIELD", reason, f"The methods are: {', '.join(_USUAL)}.", choices=list(_USUAL))
    if isinstance(fields.get("keyframes"), list):
        fields["keyframes"] = _in_order([_keyframe(given, kind) for given in fields["keyframes"][: MAX_KEYFRAMES + 1]])
    _SCHEMA.check(fields)
    return fields


def _keyframe(given: object, kind: str) -> Record:
    percentage = given.get("percentage") if isinstance(given, dict) else None
    if not isinstance(given, dict) or not isinstance(percentage, int | float):
        raise invalid("INVALID_FIELD", "A keyframe needs a percentage.", "It is {percentage, properties, ease?}.")
    if not 0 <= percentage <= 100:
        reason = f"A keyframe cannot be at {str(whole(percentage))[:20]} percent."
        raise invalid("INVALID_FIELD", reason, "Give a share of the animation's duration, from 0 to 100.")
    if not (properties := pose_of(given.get("properties"), kind)):
        raise invalid("INVALID_FIELD", "A keyframe needs properties.", 'Give at least one, such as {"opacity": 0}.')
    eased = {"ease": ease_named(given["ease"])} if "ease" in given else {}
    return given | {"percentage": whole(percentage), "properties": properties} | eased


def _in_order(keyframes: list[Record]) -> list[Record]:
    if len(keyframes) > MAX_KEYFRAMES:
        raise invalid("TOO_LARGE", f"An animation holds at most {MAX_KEYFRAMES} keyframes.", "Add another animation.")
    if len({keyframe["percentage"] for keyframe in keyframes}) < len(keyframes):
        raise invalid("INVALID_FIELD", "Two keyframes have the same percentage.", "Join their properties in one.")
    return sorted(keyframes, key=lambda keyframe: keyframe["percentage"])


def _check_whole(animation: Record) -> None:
    """Refuse fields that would be stored and then have no effect."""
    method = animation["method"]
    if method == "set" and (animation["keyframes"] or animation["duration"]):
        reason = "A set takes no time, so it has no duration and no keyframes."
        raise invalid("INVALID_FIELD", reason, "Use the method to, from or fromTo.")
    if method != "fromTo" and animation["fromProperties"]:
        raise invalid("INVALID_FIELD", f"The method {method} has no fromProperties.", "Use the method fromTo.")
    if not (animation["properties"] or animation["fromProperties"] or animation["keyframes"]):
        raise invalid("INVALID_FIELD", "This animation would change nothing.", 'Give properties, such as {"x": 100}.')
