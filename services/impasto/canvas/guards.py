"""Checks on the changes that a command would make, so that no tool can get round them (rule A1)."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from impasto.canvas import grid
from impasto.canvas.actors import Actor, Origin
from impasto.canvas.changes import Change
from impasto.canvas.effects import is_obscured
from impasto.canvas.kinds import KINDS, filled, schema_of
from impasto.canvas.limits import MAX_ANIMATIONS, MAX_ELEMENTS, MAX_PAGES_OR_BOARDS
from impasto.canvas.refusal import Refusal, blocked, invalid
from impasto.canvas.schema import ANIMATIONS, COMMENTS, ELEMENTS, MAX_COMMENTS, VARIABLES, Key
from impasto.canvas.state import Canvas
from impasto.canvas.values import Record, is_faint
from impasto.canvas.variables import MAX_VARIABLES

_LISTED = 10
_SMALLEST_LEGIBLE = 2


def check_room(canvas: Canvas, root: str, added: int) -> None:
    """Refuse to go past the limit on records. Removed elements do not count."""
    limits = {ELEMENTS: MAX_ELEMENTS, ANIMATIONS: MAX_ANIMATIONS, COMMENTS: MAX_COMMENTS, VARIABLES: MAX_VARIABLES}
    limit = limits.get(root, MAX_PAGES_OR_BOARDS)
    held = (
        canvas.live_elements if root == ELEMENTS else sum(not r.get("removed") for r in canvas.records[root].values())
    )
    if added > 0 and held + added > limit:
        reason = f"A canvas holds at most {limit:,} {root}, and this would make {held + added:,}."
        raise invalid("TOO_LARGE", reason, f"Remove some {root}, or use another canvas.")


def check_size(canvas: Canvas, changes: Iterable[Change]) -> None:
    added: dict[str, int] = {}
    for change in changes:
        if change.before is None or "removed" in change.after:
            step = -(change.before is not None) if change.after.get("removed") else 1
            added[change.root] = added.get(change.root, 0) + step
    for root, count in added.items():
        check_room(canvas, root, count)


def check_collisions(canvas: Canvas, written: Iterable[tuple[Key, list[str]]], since: int, turn: str) -> None:
    """Refuse to write a field that another turn has changed since the caller last looked (rule A3)."""
    conflicts = []
    for key, names in written:
        record = canvas.get(key)
        if record is None:
            continue
        by_stamp: dict[Any, Record] = {}
        for name in names:
            stamp = canvas.origin(key).stamp(name)
            if stamp.revision > since and stamp.turn != turn:
                by_stamp.setdefault(stamp, {})[name] = _brief(schema_of(key[0], record).value(record, name))
        conflicts += [
            {"id": key[1], "actor": stamp.actor, "revision": stamp.revision, "turnId": stamp.turn, "fields": fields}
            for stamp, fields in by_stamp.items()
        ]
    if conflicts:
        raise _collision(conflicts, since, canvas.revision)


def _collision(conflicts: list[Record], since: int, revision: int) -> Refusal:
    def told(conflict: Record) -> str:
        if conflict["fields"].get("removed"):
            return f"{conflict['actor']} removed {conflict['id']!r}"
        values = ", ".join(f"{name} to {value!r}" for name, value in conflict["fields"].items())
        return f"{conflict['actor']} changed {conflict['id']!r}: {values}"

    more = f" (and {len(conflicts) - 3} more)" if len(conflicts) > 3 else ""
    reason = f"Since revision {since}, {'; '.join(map(told, conflicts[:3]))}{more}."
    hint = f"Leave those fields out, or send expectedRevision {revision} to overwrite them."
    return blocked("CONFLICT", reason, hint, conflicts=conflicts[:_LISTED], revision=revision)


def _brief(value: Any) -> Any:
    return value[: 120 if isinstance(value, str) else 4] if isinstance(value, str | list) else value


def losses(canvas: Canvas, changes: Iterable[Change], actor: Actor | None) -> list[Change]:
    """The changes that remove, empty or hide something, apart from what is the actor's alone (rule A7)."""
    return [
        change
        for change in changes
        if change.before is not None
        and (actor is None or not _is_own(canvas.origin(change.key), change, actor))
        and _is_loss(change, canvas.records[change.root][change.id])
    ]


def _is_own(origin: Origin, change: Change, actor: Actor) -> bool:
    """A form that another has answered may be closed, which keeps the answer, and no more."""
    answer = (origin.stamps or {}).get("submission")
    is_answered = answer is not None and answer.actor != actor.label
    return origin.sole_author == actor.key and (not is_answered or change.authored() == ["hidden"])


_VISIBILITY_FIELDS = frozenset(
    {"hidden", "opacity", "text", "color", "fill", "stroke", "strokeWidth", "width", "height", "waypoints", "src"}
    | {"padding", "html", "clip", "blur", "brightness", "contrast", "invert", "art", "data", "samples"}
    | {"fields", "items", "tasks", "nodes", "activeViews", "canvasGuidance", "shape", "vertices", "fontSize"}
)


def _is_loss(change: Change, before: Record) -> bool:
    if change.after.get("removed") or change.after.get("archived"):
        return True
    if change.root == VARIABLES:
        return _has_letters(before["value"]) and not _has_letters(change.applied_to(before)["value"])
    if change.root != ELEMENTS:
        return False
    if _VISIBILITY_FIELDS.isdisjoint(change.authored()) and not grid.touches_grid(change.after):
        return False
    return not _visible_parts(filled(before)) <= _visible_parts(filled(change.applied_to(before)))


def _has_letters(text: str) -> bool:
    return any(unicodedata.category(character)[0] not in "CZM" for character in text)


def _visible_parts(element: Record) -> set[str]:
    if element["hidden"] or element["opacity"] < 0.05 or is_obscured(element):
        return set()
    parts = {"body"} if KINDS[element["kind"]].has_ink(element) else set()
    is_legible = not is_faint(element.get("color", "black")) and element.get("fontSize", 16) >= _SMALLEST_LEGIBLE
    if is_legible and _has_letters(element["text"]):
        parts.add("text")
    if element.get("src"):
        parts.add("picture")
    if element["kind"] == "table" and is_legible:
        parts |= grid.filled_cells(element)
    return parts
