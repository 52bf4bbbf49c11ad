"""Adding, changing and removing elements."""

from typing import Annotated

from msgspec import Meta, field

from impasto.canvas.geometry import path_fields
from impasto.canvas.kinds import KINDS, bound_ids, kind_named
from impasto.canvas.kinds.base import Kind
from impasto.canvas.operations.base import Editor, OpenOperation, Operation, Wish
from impasto.canvas.operations.placing import place_waiting
from impasto.canvas.refusal import invalid
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.canvas.values import Id, Record

_ONLY_DERIVED = ("labelAt", "minHeight")


class Add(OpenOperation, tag="add", kw_only=True):
    """Add an element, with any fields of its kind. With no size it fits its text; with no x and y it finds room."""

    id: Id | None = None
    kind: str
    near: Id | None = None
    parent: Annotated[Id, Meta(description="A shape to go in, which becomes a titled container.")] | None = None

    def run_with(self, editor: Editor, fields: Record) -> None:
        kind = kind_named(self.kind)
        fields = _checked(editor, kind, kind.stored_form(None, fields)) | {"kind": kind.name}
        element_id = editor.fresh_id(ELEMENTS, self.id)
        neighbour = editor.require(ELEMENTS, self.near) if self.near is not None else None
        if self.parent is not None and (neighbour := editor.require(ELEMENTS, self.parent))["kind"] != "shape":
            raise invalid("INVALID_FIELD", f"The parent {self.parent!r} is not a shape.", "Only a shape holds others.")
        ends = [fields[name] for name in kind.bindings if fields.get(name)]
        if companion := neighbour or next(filter(None, map(editor.draft.element, ends)), None):
            fields.setdefault("page", companion["page"])
            if self.parent is not None and fields["page"] != companion["page"]:
                raise invalid("INVALID_FIELD", f"The parent {self.parent!r} is on another page.", "Leave page out.")
        if (
            "autoSize" in kind.schema.defaults
            and "width" not in fields
            and ("height" not in fields or "height" in kind.computed)
        ):
            fields.setdefault("autoSize", True)
        _check_complete(kind, fields)
        editor.create(ELEMENTS, element_id, fields)
        if ends or fields.get("waypoints") or ("x" in fields and "y" in fields):
            return
        editor.wait(element_id, Wish(self.near, self.parent))
        if given := {name: fields[name] for name in "xy" if name in fields}:
            place_waiting(editor)
            editor.write(ELEMENTS, element_id, given)


class Connect(OpenOperation, tag="connect", kw_only=True):
    """Add an arrow bound to two elements, with any other fields of an arrow, such as text."""

    id: Id | None = None
    source: Id = field(name="from")
    to: Id

    def run_with(self, editor: Editor, fields: Record) -> None:
        Add(id=self.id, kind="arrow").run_with(editor, {**fields, "from": self.source, "to": self.to})


class Update(OpenOperation, tag="update"):
    """Set fields of an element. The others stay as they are."""

    id: Id

    def run_with(self, editor: Editor, fields: Record) -> None:
        element = editor.require(ELEMENTS, self.id)
        if fields.pop("kind", element["kind"]) != element["kind"]:
            raise invalid("INVALID_FIELD", "An element's kind cannot change.", "Remove it and add a new one.")
        kind = KINDS[element["kind"]]
        fields = _checked(editor, kind, kind.stored_form(element, fields))
        fields = {name: value for name, value in fields.items() if name not in _ONLY_DERIVED}
        if self.id in editor.waiting and not {"x", "y", "page"}.isdisjoint(fields):
            place_waiting(editor)
        editor.write(ELEMENTS, self.id, fields)


class Remove(Operation, tag="remove"):
    """Remove an element. Its arrows stay where they are, and follow it again if it comes back."""

    id: Id

    def run(self, editor: Editor) -> None:
        editor.require(ELEMENTS, self.id)
        if self.id in editor.waiting:
            place_waiting(editor)
        editor.write(ELEMENTS, self.id, {"removed": True})


def _checked(editor: Editor, kind: Kind, fields: Record) -> Record:
    """Check a caller's fields and put them in their stored form."""
    kind.schema.check(fields)
    if "page" in fields:
        editor.require(PAGES, fields["page"])
    if "points" not in fields:
        return fields
    if len(fields["points"]) < (1 if kind.name == "freehand" else 2):
        raise invalid("INVALID_FIELD", f"That is too few points for a {kind.name}.", "Give absolute [x, y] pairs.")
    return path_fields(fields["points"]) | {name: value for name, value in fields.items() if name != "points"}


def _check_complete(kind: Kind, fields: Record) -> None:
    if kind.name == "image" and "src" not in fields:
        raise invalid("INVALID_FIELD", "An image needs a src.", "Give a data: URL, or the hash of an upload.")
    if kind.name == "freehand" and "points" not in fields:
        raise invalid("INVALID_FIELD", "A freehand stroke needs points.", "Give absolute [x, y] pairs.")
    ends = [fields.get(name) for name in kind.bindings]
    if any(ends) and not all(ends) and "points" not in fields and not fields.get("waypoints"):
        raise invalid("INVALID_FIELD", "This arrow has only one end.", "Give both from and to, or give points.")


def check_bindings(editor: Editor) -> None:
    """Runs once all operations have, so that an arrow may come before the elements that it joins."""
    draft = editor.draft
    for element_id, element in list(draft.edited[ELEMENTS].items()):
        if element["page"] != draft.canvas.elements.get(element_id, element)["page"]:
            for arrow_id in sorted(draft.canvas.followers.get(element_id, ())):
                _follow_to_page(editor, arrow_id)
    for element_id, element in list(draft.edited[ELEMENTS].items()):
        stored = draft.canvas.elements.get(element_id, {})
        for name in KINDS[element["kind"]].bindings:
            if not element.get(name) or element.get("removed"):
                continue
            if element[name] != stored.get(name) or (
                element["page"] != stored["page"] and _is_live(editor, element[name])
            ):
                _check_end(editor, element_id, element, name)


def _is_live(editor: Editor, element_id: str) -> bool:
    element = editor.draft.element(element_id)
    return element is not None and not element.get("removed")


def _follow_to_page(editor: Editor, arrow_id: str) -> None:
    arrow = editor.draft.nearby.element(arrow_id)
    ends = [end for end in bound_ids(arrow) if _is_live(editor, end)]
    pages = {editor.require(ELEMENTS, end)["page"] for end in ends} if not arrow.get("removed") else set()
    if len(pages) > 1:
        reason = f"Arrow {arrow_id!r} joins {ends[0]!r} and {ends[1]!r}, which would be on different pages."
        raise invalid("INVALID_FIELD", reason, "Move both in one call, or remove the arrow.")
    if pages:
        editor.write(ELEMENTS, arrow_id, {"page": pages.pop()})


def _check_end(editor: Editor, arrow_id: str, arrow: Record, end: str) -> None:
    target = editor.require(ELEMENTS, arrow[end])
    if KINDS[target["kind"]].bindings:
        reason = f"Arrow {arrow_id!r} cannot be bound to {arrow[end]!r}, which is an arrow too."
        raise invalid("INVALID_FIELD", reason, "Bind it to an element of another kind.")
    if target["page"] != arrow["page"]:
        reason = f"Arrow {arrow_id!r} is on page {arrow['page']!r}, and {arrow[end]!r} is on {target['page']!r}."
        raise invalid("INVALID_FIELD", reason, "An arrow joins elements of its own page.")
