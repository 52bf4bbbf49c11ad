"""What differs between two revisions of a canvas."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from impasto.canvas.kinds import schema_of
from impasto.canvas.scene import Scene, public
from impasto.canvas.schema import ELEMENTS, Key
from impasto.canvas.values import Record


class Difference(NamedTuple):
    change: Literal["added", "changed", "removed"]
    root: str
    id: str
    record: Record
    """As it last was."""
    before: Record
    after: Record
    """For a changed record, these two hold only the fields that differ."""


def differing(one: Scene, other: Scene) -> Iterator[tuple[Key, Record | None, Record | None]]:
    """The stored records that are not equal, in the order of their making."""
    others = other.copied()
    for root, ours in one.copied().items():
        theirs = others[root]
        for key in max(ours, theirs, key=len):  # No record is ever dropped, so the later revision has them all.
            if (record := ours.get(key)) is not (counterpart := theirs.get(key)) and record != counterpart:
                yield (root, key), record, counterpart


def differences(one: Scene, other: Scene) -> Iterator[Difference]:
    """As users read records: a removed one is absent, and a field at its default equals one that is not set."""
    for (root, key), *pair in differing(one, other):
        before, after = (record if record and not record.get("removed") else None for record in pair)
        if before and after:
            old, new, schema = _shown(root, key, before), _shown(root, key, after), schema_of(root, after)
            values = {
                name: [side.get(name, schema.defaults.get(name)) for side in (old, new)] for name in {**old, **new}
            }
            if names := [name for name, (was, now) in values.items() if was != now]:
                yield Difference("changed", root, key, after, *({n: values[n][i] for n in names} for i in (0, 1)))
        elif after:
            yield Difference("added", root, key, after, {}, _shown(root, key, after))
        elif before:
            yield Difference("removed", root, key, before, _shown(root, key, before), {})


def _shown(root: str, key: str, record: Record) -> Record:
    shown = public(key, record) if root == ELEMENTS else record
    return {name: value for name, value in shown.items() if name not in ("id", "removed")}
