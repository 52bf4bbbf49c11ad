"""Operations on pages, boards and the settings."""

from fractional_indexing import generate_key_between

from impasto.canvas.geometry import bounds
from impasto.canvas.operations.base import Editor, OpenOperation, Operation
from impasto.canvas.refusal import invalid
from impasto.canvas.schema import BOARDS, ELEMENTS, PAGES, PLAIN_SCHEMAS, PRIMARY_BOARD, SETTINGS, SETTINGS_ID
from impasto.canvas.values import Id, Record, rounded

_BOARD_GAP = 100


class Configure(OpenOperation, tag="configure"):
    """Set the canvas's name, width, height or background."""

    def run_with(self, editor: Editor, fields: Record) -> None:
        PLAIN_SCHEMAS[SETTINGS].check(fields)
        backdrop = editor.draft.all(SETTINGS)[SETTINGS_ID].get("backdrop") or {}
        if "background" in fields and backdrop.get("type", "color") != "color":
            fields = {"backdrop": {}} | fields  # The colour would not show under it.
        editor.write(SETTINGS, SETTINGS_ID, fields)


class AddPage(OpenOperation, tag="add_page"):
    """Add a page after the last, with an optional name."""

    id: Id | None = None

    def run_with(self, editor: Editor, fields: Record) -> None:
        PLAIN_SCHEMAS[PAGES].check(fields)
        pages = editor.draft.live(PAGES)
        z = generate_key_between(max((page["z"] for page in pages.values()), default=None), None)
        editor.create(PAGES, editor.fresh_id(PAGES, self.id), {"name": f"Page {len(pages) + 1}", "z": z, **fields})


class UpdatePage(OpenOperation, tag="update_page"):
    """Set a page's name, or the duration of its animation in seconds."""

    id: Id

    def run_with(self, editor: Editor, fields: Record) -> None:
        editor.require(PAGES, self.id)
        PLAIN_SCHEMAS[PAGES].check(fields)
        editor.write(PAGES, self.id, fields)


class RemovePage(Operation, tag="remove_page"):
    """Remove a page with all that is on it."""

    id: Id

    def run(self, editor: Editor) -> None:
        editor.require(PAGES, self.id)
        if len(editor.draft.live(PAGES)) == 1:
            raise invalid("INVALID_OPERATION", "A canvas keeps at least one page.", "Add another page first.")
        editor.write(PAGES, self.id, {"removed": True})
        for root in (BOARDS, ELEMENTS):
            for record_id, record in editor.draft.live(root).items():
                if record["page"] == self.id:
                    editor.draft.write(root, record_id, {"removed": True})


class AddBoard(OpenOperation, tag="add_board"):
    """Add a board: page, name, x, y, width, height, fill. With no x it goes to the right of all else."""

    id: Id | None = None

    def run_with(self, editor: Editor, fields: Record) -> None:
        _check_board(editor, self.id, fields)
        draft = editor.draft
        page = fields.get("page") or draft.first_page()
        defaults = {"page": page, "name": f"Board {len(draft.live(BOARDS)) + 2}"}
        last = max((board.get("z", "a0") for board in draft.live(BOARDS).values()), default=None)
        defaults["z"] = generate_key_between(last, None)
        if "x" not in fields:
            edges = [
                bounds(r).right for root in (BOARDS, ELEMENTS) for r in draft.live(root).values() if r["page"] == page
            ]
            primary = draft.all(SETTINGS)[SETTINGS_ID]["width"] or -_BOARD_GAP
            defaults["x"] = rounded(max([primary, *edges]) + _BOARD_GAP)
        editor.create(BOARDS, editor.fresh_id(BOARDS, self.id), defaults | fields)


class UpdateBoard(OpenOperation, tag="update_board"):
    """Set fields of a board. The elements on it stay where they are."""

    id: Id

    def run_with(self, editor: Editor, fields: Record) -> None:
        _check_board(editor, self.id, fields)
        editor.require(BOARDS, self.id)
        editor.write(BOARDS, self.id, fields)


class RemoveBoard(Operation, tag="remove_board"):
    """Remove a board. The elements on it stay."""

    id: Id

    def run(self, editor: Editor) -> None:
        _check_board(editor, self.id, {})
        editor.require(BOARDS, self.id)
        editor.write(BOARDS, self.id, {"removed": True})


def _check_board(editor: Editor, board_id: str | None, fields: Record) -> None:
    if board_id == PRIMARY_BOARD:
        raise invalid("INVALID_OPERATION", "Every page has its primary board.", "Use configure to set its size.")
    PLAIN_SCHEMAS[BOARDS].check(fields)
    if "page" in fields:
        editor.require(PAGES, fields["page"])
