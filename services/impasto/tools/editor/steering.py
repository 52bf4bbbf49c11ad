"""The lock and the zoom. Neither changes the revision."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from impasto.canvas.commands import SetLock
from impasto.canvas.values import Record, rounded
from impasto.tools.call import Call
from impasto.tools.editor.arguments import Steer
from impasto.tools.registry import tool

_STEP, _LEAST_ZOOM, _MOST_ZOOM = 0.1, 0.2, 3


class SetUiLock(Steer, kw_only=True):
    locked: bool


@tool("editor")
async def set_ui_lock(call: Call, arguments: SetUiLock) -> Record:
    """Take or release the lock, which this toolset's writes need.

    It holds off other agents and new hand edits for five minutes; take it again to renew it. A person can unlock it.
    All that you do under it is one turn.
    """
    return await call.submit(SetLock(arguments.locked))


class ZoomCanvas(Steer, kw_only=True):
    direction: Literal["in", "out", "reset"]
    steps: Annotated[int, Meta(ge=1, le=10)] = 1


@tool("editor")
async def zoom_canvas(call: Call, arguments: ZoomCanvas) -> Record:
    """Zoom your view in steps of 0.1, between 0.2 and 3. Whoever follows you sees it. It needs the lock."""
    view, step = await call.view(), _STEP * arguments.steps
    # A person may have zoomed their tab past a limit, and zooming in must not then zoom out.
    scales = {
        "in": max(view.zoom, min(_MOST_ZOOM, view.zoom + step)),
        "out": min(view.zoom, max(_LEAST_ZOOM, view.zoom - step)),
        "reset": 1,
    }
    scale = max(0.01, rounded(scales[arguments.direction]))
    report = {"scale": scale, "previousScale": rounded(view.zoom), "direction": arguments.direction}
    return await call.set_view(replace(view, zoom=scale), needs_lock=True, report=report)
