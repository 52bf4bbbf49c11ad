"""Checking a drawing without looking at it."""

from itertools import chain

from impasto.canvas.catalogue import by_page
from impasto.canvas.geometry import Box, bounds, box_of, union
from impasto.canvas.kinds import bound_ids
from impasto.canvas.scene import Scene
from impasto.canvas.schema import BOARDS, ELEMENTS, PRIMARY_BOARD
from impasto.canvas.values import Id, Record
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET
from impasto.tools.lookups import near, under
from impasto.tools.registry import Arguments, tool

_ROOM_FOR_FIXES = 1_000


class CheckLayout(Arguments):
    page: Id | None = None
    board: Id | None = None


@tool("core")
async def check_layout(call: Call, arguments: CheckLayout) -> Record:
    """Find overlaps, clipped text, arrows through elements and the like. Pass an issue's fix to edit_canvas."""
    scene = await call.scene()
    page = arguments.page and scene.page_id(arguments.page)
    known = None
    if arguments.board not in (None, PRIMARY_BOARD):
        scene, known = await _around(call, scene, scene.require(BOARDS, arguments.board or ""))
    elif page:
        scene = await under(call, scene, by_page, [page])
    report = "impasto.render.report:report"
    found = await call.services.workers.run(report, scene, page, arguments.board, PAGE_BUDGET, known)
    return {"revision": scene.revision, **found}


async def _around(call: Call, scene: Scene, board: Record) -> tuple[Scene, Box | None]:
    """What is on a board or may come into its issues and their fixes, and the region that this fills."""
    frame, page = box_of(board), board["page"]
    if (touching := await near(call, scene, page, frame)) is scene:
        return scene, None
    owned = (box for box in map(bounds, touching.records[ELEMENTS].values()) if frame.holds(box.centre))
    known = union([frame, *owned]).grown(_ROOM_FOR_FIXES)
    if (part := await near(call, scene, page, known)) is scene:
        return scene, None
    elements = part.records[ELEMENTS]
    ends = (end for element in elements.values() for end in bound_ids(element) if end in scene.records[ELEMENTS])
    return scene.keeping(chain(elements, ends)), known
