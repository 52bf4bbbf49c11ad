"""Reading a canvas."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas import comments
from impasto.canvas.animation.owned import with_animations
from impasto.canvas.catalogue import by_page
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.reading import ROW_CURSOR, abridged, find, full_page, outline_page, size_of
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, BOARDS, ELEMENTS, PLAIN_SCHEMAS, PRIMARY_BOARD, SETTINGS
from impasto.canvas.values import Id, Record
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor, Query, Region
from impasto.tools.lookups import Places, places_near, places_under
from impasto.tools.registry import Arguments, Revision, tool

_SMALL_CANVAS = 100
_STRUCTURE_BUDGET = 2_000
_MAIN_SETTINGS = ("name", "width", "height", "background", "archived")


class ReadCanvas(Arguments):
    ids: Annotated[list[Id], Meta(max_length=MAX_OPERATIONS)] | None = None
    page: Id | None = None
    board: Id | None = None
    region: Region | None = None
    query: Query | None = None
    at: Revision | None = None
    cursor: Cursor = "0"
    detail: Literal["outline", "full"] = "outline"


@tool("core")
async def read_canvas(call: Call, arguments: ReadCanvas) -> Record:
    """Read a canvas, or the elements that pass the filters.

    The outline has a line for each: id, kind, x,y, size and label, indented under the shape that holds it.
    detail:"full" gives the fields, and at a past revision. Follow nextCursor for more.
    """
    scene = await call.engine.scene(call.canvas, call.caller, arguments.at)
    call.show()
    first_row, start = divmod(int(arguments.cursor), ROW_CURSOR)
    known = await _candidates(call, scene, arguments)
    places = enumerate(scene.ids_from(start), start) if known is None else known[bisect_left(known, (start, "")) :]
    work = len(scene.records[ELEMENTS] if known is None else known) + len(scene.records[ANIMATIONS])
    return await compute(work > _SMALL_CANVAS, _page, scene, places, arguments, first_row)


async def _candidates(call: Call, scene: Scene, arguments: ReadCanvas) -> Places | None:
    """None if any element may pass the filters."""
    if arguments.ids is not None:
        for key in arguments.ids:
            scene.require(ELEMENTS, key)
        return list(enumerate(dict.fromkeys(arguments.ids)))
    board = scene.board_box(arguments.board) if arguments.board and arguments.board != PRIMARY_BOARD else None
    if region := (arguments.region.box() if arguments.region else board):
        return await places_near(call, scene, arguments.page, region)
    return await places_under(call, scene, by_page, [arguments.page]) if arguments.page else None


def _page(scene: Scene, places: Iterable[tuple[int, str]], arguments: ReadCanvas, first_row: int) -> Record:
    region = arguments.region.box() if arguments.region else None
    found = find(scene, places, page=arguments.page, board=arguments.board, region=region, query=arguments.query)
    answer = {"revision": scene.revision, **({} if int(arguments.cursor) or arguments.ids else _structure(scene))}
    budget = PAGE_BUDGET - size_of(answer)
    if arguments.detail == "full":
        answer["elements"], following = full_page(with_animations(scene, found), budget, first_row)
    else:
        answer["outline"], following = outline_page(scene, found, budget)
    if following is not None:
        answer["nextCursor"] = str(following)
    return answer | {"untrusted": UNTRUSTED}


def _structure(scene: Scene) -> Record:
    """The settings, pages and boards. Very many pages or boards are cut short; each still heads its own elements."""
    settings, defaults = scene.settings, PLAIN_SCHEMAS[SETTINGS].defaults
    structure = {name: settings[name] for name in _MAIN_SETTINGS if settings[name] is not None}
    if others := {n: value for n, value in settings.items() if n not in _MAIN_SETTINGS and value != defaults[n]}:
        structure["settings"] = abridged(others, _STRUCTURE_BUDGET // 4)
    pages = [{"id": key, "name": page["name"]} for key, page in scene.pages()]
    boards = [
        {"id": key, **{name: board[name] for name in board if name != "removed"}} for key, board in scene.live(BOARDS)
    ]
    for name, records in (("pages", pages), ("boards", boards)):
        shown = records
        while size_of(shown) > _STRUCTURE_BUDGET:
            shown = shown[: len(shown) * 3 // 4]
        structure |= {name: shown} if records else {}
        structure |= {f"more{name.title()}": len(records) - len(shown)} if len(shown) < len(records) else {}
    return structure | comments.reminder(scene)
