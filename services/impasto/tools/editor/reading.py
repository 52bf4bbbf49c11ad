"""Reading the active page, a few objects at a time."""

from collections.abc import Callable
from functools import partial

from impasto.canvas.geometry import bounds
from impasto.canvas.lock import in_force
from impasto.canvas.schema import PRIMARY_BOARD
from impasto.canvas.values import Id, Record
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import UNTRUSTED
from impasto.tools.editor.arguments import Paged
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.items import board_item, configuration, item
from impasto.tools.registry import tool

_SELECTED = 5


async def _read(desk: Desk, read: Callable[[], Record]) -> Record:
    found = await compute(desk.is_large, read)
    return {"revision": desk.scene.revision, "page": desk.position(), **found, "untrusted": UNTRUSTED}


@tool("editor")
async def capture_canvas(call: Call, arguments: Paged) -> Record:
    """Read the active page: its revision, format, selection, lock and objects.

    To edit: set_ui_lock, capture_canvas, then pass its revision as expectedRevision. Each write returns the next one.
    """
    (scene, lock), view = await call.look(lambda writer: (writer.scene(), writer.state.lock))
    desk, lock = Desk(scene, view), in_force(lock, call.engine.world.now())

    def read() -> Record:
        selected = dict.fromkeys(desk.slots.get(key, key) for key in view.selection)
        return {
            "canvas": configuration(scene.settings),
            "selectedIds": list(selected)[:_SELECTED],
            "activeBoardId": view.board,
            "uiLocked": lock is not None,
            **({"lockedBy": lock.holder.label} if lock else {}),
            **arguments.page_of(desk.objects, partial(item, desk)),
        }

    return await _read(desk, read)


@tool("editor")
async def get_canvas_text(call: Call, arguments: Paged) -> Record:
    """Read the active page's text elements: a preview of each, its bounds and its typography."""
    desk = Desk(*await call.look(Writer.scene))

    def read() -> Record:
        texts = [key for key in desk.objects if desk.content(key)["kind"] == "text"]
        return arguments.page_of(texts, partial(item, desk))

    return await _read(desk, read)


@tool("editor")
async def list_boards(call: Call, arguments: Paged) -> Record:
    """List the active page's boards, the main one first as `primary`, with how many objects each has."""
    desk = Desk(*await call.look(Writer.scene))
    return await _read(desk, lambda: arguments.page_of([PRIMARY_BOARD, *desk.boards], partial(board_item, desk)))


class InspectBoard(Paged, kw_only=True):
    board_id: Id


@tool("editor")
async def inspect_board(call: Call, arguments: InspectBoard) -> Record:
    """Read the objects whose centre a board holds. Secondary boards come before the main one."""
    desk = Desk(*await call.look(Writer.scene))
    board, frame = arguments.board_id, desk.board_box(arguments.board_id)

    def show(key: str) -> Record:
        is_inside = frame is None or frame.grown(0.01).encloses(bounds(desk.shown[key]))
        return item(desk, key) | {"partiallyOutside": not is_inside}

    return await _read(
        desk, lambda: {"board": board_item(desk, board), **arguments.page_of(desk.by_board[board], show)}
    )
