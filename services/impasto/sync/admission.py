"""Whether the values in a client's update are ones that a canvas can hold."""

from collections import Counter

import msgspec

from impasto.canvas import grid
from impasto.canvas.guards import check_room
from impasto.canvas.kinds import KINDS, kind_named
from impasto.canvas.limits import MAX_TEXT
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.schema import (
    ANIMATIONS,
    BOARDS,
    COMMENTS,
    ELEMENTS,
    PAGES,
    PLAIN_SCHEMAS,
    PRIMARY_BOARD,
    SETTINGS,
    Key,
)
from impasto.canvas.state import Canvas
from impasto.canvas.values import Id, Record
from impasto.sync.index import Reading, Touch
from impasto.sync.layout import from_document
from impasto.sync.wire import damaged

_REQUIRED = {
    ELEMENTS: {"kind", "pos", "width", "height"},
    BOARDS: {"page", "pos", "width", "height"},
    ANIMATIONS: {"element"},
}


def check_values(reading: Reading, canvas: Canvas) -> None:
    added: Counter[str] | None = None
    for key, touch in reading.touches.items():
        try:
            _check_record(key, touch, reading, canvas)
        except Refusal as refusal:
            raise refusal.at(quoted(key[1])) from None
        if touch.created or ("removed", False) in touch.values:
            added = added or Counter()
            added[key[0]] += 1
    for root, count in added.items() if added else ():
        check_room(canvas, root, count)


def _check_record(key: Key, touch: Touch, reading: Reading, canvas: Canvas) -> None:
    root, record_id = key
    if root == COMMENTS:
        raise blocked("FORBIDDEN", "Comments cannot be written through /sync.", "Use the comments toolset.")
    record = canvas.get(key)
    if record is None:
        _check_new(key, touch)
        record = dict(touch.values)
    elif touch.created:  # The document has not caught up with it yet.
        raise damaged("That id is taken, and a record cannot be replaced.")
    kind = kind_named(record["kind"]) if root == ELEMENTS else None
    schema = kind.schema if kind else PLAIN_SCHEMAS[root]
    for name in touch.fields:
        if ("x" if name == "pos" else name) not in schema.defaults and name != "id":
            raise invalid("INVALID_FIELD", f"{schema.name.capitalize()} has no field {quoted(name)}.", "Leave it out.")
    # Merged updates can carry rival values for one field, and any of them may win.
    last = dict(touch.values)
    for fields in [last] if len(last) == len(touch.values) else [{name: value} for name, value in touch.values]:
        if fields.get("id", record_id) != record_id or (kind and fields.get("kind", kind.name) != kind.name):
            raise damaged("A record's id and kind cannot change.")
        schema.check(from_document(fields))
        if "page" in fields and _known((PAGES, fields["page"]), reading, canvas) is None:
            raise invalid("UNKNOWN_ID", f"There is no page {quoted(fields['page'])}.", "Use an id from `pages`.")
        if root == ANIMATIONS and "element" in fields:
            _check_animated(fields["element"], record, reading, canvas)
        for name in kind.bindings if kind else ():
            if fields.get(name):
                _check_end(fields[name], reading, canvas)
    if touch.text_growth > 0 and len(record.get("text", "")) + touch.text_growth > MAX_TEXT:
        raise invalid("TOO_LARGE", f"A text holds at most {MAX_TEXT:,} characters.", "Split it over several elements.")
    if kind and kind.name == "table":
        grid.check_growth(record, last)


def _check_new(key: Key, touch: Touch) -> None:
    root, record_id = key
    if root == SETTINGS or key == (BOARDS, PRIMARY_BOARD):
        raise damaged("That record cannot be made.")
    try:
        msgspec.convert(record_id, Id)
    except msgspec.ValidationError:
        raise damaged("An id is one line of 1 to 128 characters.") from None
    missing = _REQUIRED.get(root, set()) - {name for name, _ in touch.values}
    if root == ELEMENTS and not touch.has_text:
        missing.add("text")
    if missing:
        raise damaged(f"A new record comes whole, in one transaction. This one lacks {', '.join(sorted(missing))}.")


def _check_end(target_id: str, reading: Reading, canvas: Canvas) -> None:
    target = _known((ELEMENTS, target_id), reading, canvas)
    if target is None:
        raise invalid("UNKNOWN_ID", f"There is no element {quoted(target_id)}.", "Bind the arrow to one that exists.")
    if (kind := KINDS.get(str(target.get("kind")))) and kind.bindings:
        raise invalid("INVALID_FIELD", "An arrow cannot be bound to an arrow.", "Bind it to another kind of element.")


def _check_animated(element_id: str, animation: Record, reading: Reading, canvas: Canvas) -> None:
    if element_id != animation["element"]:
        raise invalid("INVALID_FIELD", "An animation's element cannot change.", "Remove it and add a new one.")
    if _known((ELEMENTS, element_id), reading, canvas) is None:
        raise invalid("UNKNOWN_ID", f"There is no element {quoted(element_id)}.", "Animate one that exists.")


def _known(key: Key, reading: Reading, canvas: Canvas) -> Record | None:
    touch = reading.touches.get(key)
    return canvas.get(key) or (dict(touch.values) if touch else None)
