"""Reading a canvas."""

from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas import comments
from impasto.canvas.animation.owned import with_animations
from impasto.canvas.limits import MAX_OPERATIONS
from impasto.canvas.reading import ROW_CURSOR, abridged, find, full_page, outline_page, size_of
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ANIMATIONS, BOARDS, ELEMENTS, PLAIN_SCHEMAS, SETTINGS
from impasto.canvas.values import Id, Record
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor, Query, Region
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
    return await compute(
        len(arguments.ids or scene.records[ELEMENTS]) + len(scene.records[ANIMATIONS]) > _SMALL_CANVAS,
        _page,
        scene,
        arguments,
    )


def _page(scene: Scene, arguments: ReadCanvas) -> Record:
    first_row, start = divmod(int(arguments.cursor), ROW_CURSOR)
    region = arguments.region.box() if arguments.region else None
    found = find(
        scene,
        start,
        ids=arguments.ids,
        page=arguments.page,
        board=arguments.board,
        region=region,
        query=arguments.query,
    )
    answer = {"revision": scene.revision, **({} if start or first_row or arguments.ids else _structure(scene))}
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
