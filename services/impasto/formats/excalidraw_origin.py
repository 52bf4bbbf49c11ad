"""What an export needs to know besides the canvas."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct

from impasto.canvas.changes import Change
from impasto.canvas.schema import ROOTS
from impasto.canvas.state import Records


class Origin(Struct):
    content: str
    """The file."""
    records: Records
    """The canvas that was made of it. It comes from the log, because a later importer might make another."""
    ids: dict[str, str]
    """For each bound label, the element whose text it became."""
    keeps_deleted: bool = True
    """What has been deleted is history, which a viewer may not read (rule A9)."""


class Wishes(NamedTuple):
    """What a caller may choose of new elements, and a canvas has no field for."""

    ids: Mapping[tuple[str, str], str] = {}
    """By the element and its part."""
    gaps: Mapping[str, float] = {}


def records_after(changes: Iterable[Change], before: Records | None = None) -> Records:
    records = {root: dict((before or {}).get(root, {})) for root in ROOTS}
    for change in changes:
        records[change.root][change.id] = change.applied_to(records[change.root].get(change.id))
    return records
