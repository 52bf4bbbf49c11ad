"""Checking a drawing without looking at it."""

from impasto.canvas.schema import BOARDS, PRIMARY_BOARD
from impasto.canvas.values import Id, Record
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET
from impasto.tools.registry import Arguments, tool


class CheckLayout(Arguments):
    page: Id | None = None
    board: Id | None = None


@tool("core")
async def check_layout(call: Call, arguments: CheckLayout) -> Record:
    """Find overlaps, clipped text, arrows through elements and the like. Pass an issue's fix to edit_canvas."""
    scene = await call.scene()
    page = arguments.page and scene.page_id(arguments.page)
    if arguments.board not in (None, PRIMARY_BOARD):
        scene.require(BOARDS, arguments.board or "")
    found = await call.services.workers.run("impasto.render.report:report", scene, page, arguments.board, PAGE_BUDGET)
    return {"revision": scene.revision, **found}
