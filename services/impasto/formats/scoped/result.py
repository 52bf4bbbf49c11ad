"""The edited file, and the pictures of before and after. This runs in a worker process."""

from typing import NamedTuple

from impasto.canvas.changes import Change
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record
from impasto.formats.excalidraw_export import export
from impasto.formats.excalidraw_import import convert
from impasto.formats.excalidraw_origin import Origin, Wishes, records_after
from impasto.formats.scoped.audit import audit
from impasto.formats.scoped.previews import previews
from impasto.formats.scoped.reading import check_size
from impasto.formats.scoped.request import Request
from impasto.formats.scoped.seal import sealed


class Result(NamedTuple):
    edited: bytes
    changes: list[Record]
    before_png: bytes
    after_png: bytes


def result(
    origin: Origin, edit: list[Change], images: dict[str, tuple[bytes, str]], request: Request, wishes: Wishes
) -> Result:
    imported, changed = Scene(1, origin.records), Scene(2, records_after(edit, origin.records))
    edited = export(changed, imported.page_id(None), images, origin, wishes)
    check_size(len(edited), "The edited scene")
    changes = audit(original := origin.content.encode(), edited, request.parsed())
    # The second picture is of the file, not of the canvas, so that it shows what a person will get.
    pngs = previews(imported, convert(edited.decode()).scene(), images)
    return Result(edited, changes, *map(sealed, pngs, (original, edited)))
