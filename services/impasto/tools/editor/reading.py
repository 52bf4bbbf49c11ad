"""Reading the active page, a few objects at a time."""

from collections import deque
from collections.abc import Callable
from copy import copy
from functools import partial

from impasto.canvas.geometry import bounds
from impasto.canvas.lock import in_force
from impasto.canvas.scene import Scene
from impasto.canvas.schema import PRIMARY_BOARD
from impasto.canvas.values import Id, Record
from impasto.canvas.views import View
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import UNTRUSTED
from impasto.tools.editor.arguments import Paged
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.items import board_item, configuration, item
from impasto.tools.registry import tool

_SELECTED = 5
_recent: deque[Desk] = deque(maxlen=2)


def _desk(scene: Scene, view: View) -> Desk:
    """Paging through a large page sorts it once, and not for every ten objects."""
    known = next((desk for desk in _recent if desk.scene is scene and desk.page == view.page), None)
    desk = copy(known) if known else Desk(scene, view)
    desk.view = view
    if desk.is_large:
        _recent.appendleft(desk)
    return desk


async def _read(desk: Desk, read: Callable[[], Record]) -> Record:
    found = await compute(desk.is_large, read)
    return {"revision": desk.scene.revision, "page": desk.position(), **found, "untrusted": UNTRUSTED}


@tool("editor")
async def capture_canvas(call: Call, arguments: Paged) -> Record:
    """Read the active page: its revision, format, selection, lock and objects.

    To edit: set_ui_lock, capture_canvas, then pass its revision as expectedRevision. Each write returns the next one.
    """
    (scene, lock), view = await call.look(lambda writer: (writer.scene(), writer.state.lock))
    desk, lock = _desk(scene, view), in_force(lock, call.engine.world.now())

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
    desk = _desk(*await call.look(Writer.scene))

    def read() -> Record:
        texts = [key for key in desk.objects if desk.content(key)["kind"] == "text"]
        return arguments.page_of(texts, partial(item, desk))

    return await _read(desk, read)


@tool("editor")
async def list_boards(call: Call, arguments: Paged) -> Record:
    """List the active page's boards, the main one first as `primary`, with how many objects each has."""
    desk = _desk(*await call.look(Writer.scene))
    return await _read(desk, lambda: arguments.page_of([PRIMARY_BOARD, *desk.boards], partial(board_item, desk)))


class InspectBoard(Paged, kw_only=True):
    board_id: Id


@tool("editor")
async def inspect_board(call: Call, arguments: InspectBoard) -> Record:
    """Read the objects whose centre a board holds. Secondary boards come before the main one."""
    desk = _desk(*await call.look(Writer.scene))
    board, frame = arguments.board_id, desk.board_box(arguments.board_id)

    def show(key: str) -> Record:
        is_inside = frame is None or frame.grown(0.01).encloses(bounds(desk.shown[key]))
        return item(desk, key) | {"partiallyOutside": not is_inside}

    return await _read(
        desk, lambda: {"board": board_item(desk, board), **arguments.page_of(desk.by_board[board], show)}
    )
