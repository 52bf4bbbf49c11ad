"""Where an actor is looking. It is no content: changing it raises no revision, and undo leaves it alone."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.schema import BOARDS, ELEMENTS, PAGES, PRIMARY_BOARD
from impasto.canvas.values import Id, Record


class View(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    page: Id = ""
    board: Id = PRIMARY_BOARD
    selection: Annotated[tuple[Id, ...], Meta(max_length=MAX_OPERATIONS)] = ()
    zoom: Annotated[float, Meta(gt=0, le=100)] = 1
    playhead: Annotated[float, Meta(ge=0, le=1e6)] = 0
    """In seconds."""
    playing: bool = False
    """Only a tab plays."""

    def within(self, records: Mapping[str, Mapping[str, Record]]) -> "View":
        """Without whatever has been removed since, and on the first page if it names none."""
        pages = [(page["z"], key) for key, page in records[PAGES].items() if not page.get("removed")]
        page = self.page if any(key == self.page for _, key in pages) else min(pages, default=("", "page1"))[1]

        def shows(root: str, key: str) -> bool:
            record = records[root].get(key)
            return record is not None and record["page"] == page and not record.get("removed")

        board = self.board if shows(BOARDS, self.board) else PRIMARY_BOARD
        selection = tuple(key for key in self.selection if shows(ELEMENTS, key))
        return View(page, board, selection, self.zoom, self.playhead, self.playing)
