"""Operations on several elements at once."""

from bisect import bisect_left
from itertools import groupby, islice
from typing import Literal

from fractional_indexing import generate_n_keys_between

from impasto.canvas.catalogue import by_group, by_page
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import Box, bounds, union
from impasto.canvas.kinds import KINDS, bound_ids
from impasto.canvas.operations.base import Editor, Ids, Operation
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import in_order
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Id, Record, rounded


class Group(Operation, tag="group", kw_only=True):
    """Put elements in a new group, so that people select and move them together."""

    id: Id | None = None
    ids: Ids

    def run(self, editor: Editor) -> None:
        members = _at_least(2, editor.elements(self.ids))
        group = editor.fresh_id(ELEMENTS, self.id)
        editor.named[group] = None
        editor.groups.add(group)
        for element_id, element in members.items():
            fields = {"groups": list(dict.fromkeys([*element.get("groups", ()), group]))}
            KINDS[element["kind"]].schema.check(fields)
            editor.write(ELEMENTS, element_id, fields)


class Ungroup(Operation, tag="ungroup"):
    """Dissolve a group."""

    id: Id

    def run(self, editor: Editor) -> None:
        members = editor.draft.under(by_group, [self.id])
        if not members:
            raise invalid("UNKNOWN_ID", f"There is no group {self.id!r}.", "An element's groups field has the ids.")
        for element_id, element in members.items():
            editor.write(ELEMENTS, element_id, {"groups": [group for group in element["groups"] if group != self.id]})


class Reorder(Operation, tag="reorder"):
    """Change which elements are drawn on top."""

    ids: Ids
    to: Literal["front", "back", "forward", "backward"]

    def run(self, editor: Editor) -> None:
        moved = editor.elements(self.ids)
        upwards = self.to in ("front", "forward")
        start = (min if upwards else max)(element["z"] for element in moved.values())
        others = _around(editor.draft, moved, start)
        ahead = sorted((z for z in others if (z >= start if upwards else z <= start)), reverse=not upwards)
        if not ahead:
            return
        passed, limit = (ahead[-1], None) if self.to in ("front", "back") else (ahead[0], next(iter(ahead[1:]), None))
        keys = generate_n_keys_between(*((passed, limit) if upwards else (limit, passed)), len(moved))
        for (element_id, _), z in zip(in_order(iter(moved.items())), keys, strict=True):
            editor.write(ELEMENTS, element_id, {"z": z})


def _around(draft: Draft, moved: dict[str, Record], z: str) -> set[str]:
    """Of the others on the same pages, at least the first z and the last, and the nearest two to each side of this."""
    pages, edited = {element["page"] for element in moved.values()}, draft.edited[ELEMENTS]
    found = {e["z"] for key, e in edited.items() if key not in moved and e["page"] in pages and not e.get("removed")}
    for levels in map(draft.canvas.catalogue.listing(by_page).under, pages):
        middle, end = bisect_left(levels, (z, "")), len(levels)
        for way in (range(end), range(end - 1, -1, -1), range(middle, end), range(middle - 1, -1, -1)):
            others = (own for own, key in map(levels.__getitem__, way) if key not in moved and key not in edited)
            found.update(own for own, _ in islice(groupby(others), 2))
    return found


class Align(Operation, tag="align"):
    """Line elements up within the box around them all."""

    ids: Ids
    to: Literal["left", "center", "right", "top", "middle", "bottom"]

    def run(self, editor: Editor) -> None:
        boxes = _movable(editor, self.ids, 2)
        axis, share = divmod(("left", "center", "right", "top", "middle", "bottom").index(self.to), 3)
        whole = union(boxes.values())
        for element_id, box in boxes.items():
            _move(editor, element_id, axis, whole[axis] + (whole[axis + 2] - box[axis + 2]) * share / 2 - box[axis])


class Distribute(Operation, tag="distribute"):
    """Make the gaps between elements equal. The first and the last stay."""

    ids: Ids
    axis: Literal["horizontal", "vertical"]

    def run(self, editor: Editor) -> None:
        boxes = _movable(editor, self.ids, 3)
        axis = int(self.axis == "vertical")
        whole = union(boxes.values())
        gap = (whole[axis + 2] - sum(box[axis + 2] for box in boxes.values())) / (len(boxes) - 1)
        position = whole[axis]
        for element_id, box in sorted(boxes.items(), key=lambda pair: pair[1].centre[axis]):
            _move(editor, element_id, axis, position - box[axis])
            position += box[axis + 2] + gap


def _at_least(count: int, elements: dict[str, Record]) -> dict[str, Record]:
    if len(elements) < count:
        raise invalid("INVALID_OPERATION", f"This needs at least {count} elements.", "Add more ids.")
    return elements


def _movable(editor: Editor, ids: list[str], count: int) -> dict[str, Box]:
    """Bound arrows follow their ends, so they are not arranged themselves."""
    free = {key: element for key, element in editor.elements(ids).items() if not bound_ids(element)}
    return {key: bounds(element) for key, element in _at_least(count, free).items()}


def _move(editor: Editor, element_id: str, axis: int, distance: float) -> None:
    name = "xy"[axis]
    editor.write(ELEMENTS, element_id, {name: rounded(editor.require(ELEMENTS, element_id)[name] + distance)})
