"""Reading the active page, a few objects at a time."""

from collections import deque
from collections.abc import Callable, Iterable
from copy import copy
from functools import partial

from impasto.canvas.catalogue import by_page
from impasto.canvas.geometry import bounds
from impasto.canvas.lock import in_force
from impasto.canvas.order import Order
from impasto.canvas.scene import Scene
from impasto.canvas.schema import PRIMARY_BOARD
from impasto.canvas.slots import SLOT
from impasto.canvas.values import Id, Record
from impasto.canvas.views import View
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import UNTRUSTED
from impasto.tools.editor.arguments import Paged
from impasto.tools.editor.desk import Desk
from impasto.tools.editor.items import board_item, configuration, item
from impasto.tools.lookups import in_order, near, under
from impasto.tools.registry import tool

_SELECTED = 5
_recent: deque[Desk] = deque(maxlen=2)


def _by_slot_page(element: Record) -> Iterable[str]:
    return [element["page"]] if element["kind"] == SLOT else ()


def _by_text_page(element: Record) -> Iterable[str]:
    return [element["page"]] if element["kind"] == "text" else ()


async def _desk(call: Call, scene: Scene, view: View, *, with_boards: bool = False) -> tuple[Desk, Order]:
    """With the page's slots and, if asked, what lies on its boards. The order has all of the page's objects."""
    desk, parts = Desk(scene, view), [await under(call, scene, _by_slot_page, [view.page])]
    if with_boards:
        frames = filter(None, map(desk.board_box, [PRIMARY_BOARD, *desk.boards]))
        parts.append(await near(call, scene, view.page, *frames))
    desk = _remembered(await desk.narrowed(call, *parts))
    contents = await compute(desk.is_large, lambda: desk.levels(desk.slots))
    return desk, (await in_order(call, scene, by_page, view.page)).amended(without=contents)


def _remembered(desk: Desk) -> Desk:
    """Paging through a board that holds most of a large page sorts it once, and not for every ten objects."""
    if not desk.is_whole:
        return desk
    if known := next((known for known in _recent if known.scene is desk.scene and known.page == desk.page), None):
        view, desk = desk.view, copy(known)
        desk.view = view
    _recent.appendleft(desk)
    return desk


def _owned(desk: Desk, objects: Order, board: str) -> Order | list[str]:
    """The main board of an endless canvas has all that no other has."""
    if desk.board_box(board) is not None:
        return desk.by_board[board]
    return objects.amended(without=desk.levels(key for other in desk.boards for key in desk.by_board[other]))


async def _read(desk: Desk, read: Callable[[], Record]) -> Record:
    found = await compute(desk.is_large, read)
    return {"revision": desk.scene.revision, "page": desk.position(), **found, "untrusted": UNTRUSTED}


@tool("editor")
async def capture_canvas(call: Call, arguments: Paged) -> Record:
    """Read the active page: its revision, format, selection, lock and objects.

    To edit: set_ui_lock, capture_canvas, then pass its revision as expectedRevision. Each write returns the next one.
    """
    (scene, lock), view = await call.look(lambda writer: (writer.scene(), writer.state.lock))
    (desk, objects), lock = await _desk(call, scene, view), in_force(lock, call.engine.world.now())

    def read() -> Record:
        selected = dict.fromkeys(desk.slots.get(key, key) for key in view.selection)
        return {
            "canvas": configuration(scene.settings),
            "selectedIds": list(selected)[:_SELECTED],
            "activeBoardId": view.board,
            "uiLocked": lock is not None,
            **({"lockedBy": lock.holder.label} if lock else {}),
            **arguments.page_of(objects, partial(item, desk, objects)),
        }

    return await _read(desk, read)


@tool("editor")
async def get_canvas_text(call: Call, arguments: Paged) -> Record:
    """Read the active page's text elements: a preview of each, its bounds and its typography."""
    desk, objects = await _desk(call, *await call.look(Writer.scene))
    texts = await in_order(call, desk.scene, _by_text_page, desk.page)

    def read() -> Record:
        held = {slot: content for slot, content in desk.contents.items() if desk.shown[content]["kind"] == "text"}
        listed = texts.amended(without=desk.levels(held.values()), plus=desk.levels(held))
        return arguments.page_of(listed, partial(item, desk, objects))

    return await _read(desk, read)


@tool("editor")
async def list_boards(call: Call, arguments: Paged) -> Record:
    """List the active page's boards, the main one first as `primary`, with how many objects each has."""
    desk, objects = await _desk(call, *await call.look(Writer.scene), with_boards=True)

    def show(board: str) -> Record:
        return board_item(desk, board, len(_owned(desk, objects, board)))

    return await _read(desk, lambda: arguments.page_of([PRIMARY_BOARD, *desk.boards], show))


class InspectBoard(Paged, kw_only=True):
    board_id: Id


@tool("editor")
async def inspect_board(call: Call, arguments: InspectBoard) -> Record:
    """Read the objects whose centre a board holds. Secondary boards come before the main one."""
    desk, objects = await _desk(call, *await call.look(Writer.scene), with_boards=True)
    board, frame = arguments.board_id, desk.board_box(arguments.board_id)

    def show(key: str) -> Record:
        is_inside = frame is None or frame.grown(0.01).encloses(bounds(desk.elements[key]))
        return item(desk, objects, key) | {"partiallyOutside": not is_inside}

    def read() -> Record:
        owned = _owned(desk, objects, board)
        return {"board": board_item(desk, board, len(owned)), **arguments.page_of(owned, show)}

    return await _read(desk, read)
