"""A workspace is a canvas of fixed size with a backdrop. These tools make one, read it, and set its size and guides."""

from itertools import islice
from typing import Annotated

from msgspec import Meta

from impasto.canvas.backdrop import Guides
from impasto.canvas.catalogue import by_page
from impasto.canvas.commands import Create
from impasto.canvas.geometry import Box, bounds
from impasto.canvas.reading import one_page, size_of
from impasto.canvas.refusal import invalid
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Name, Record, whole
from impasto.client.design_guide import DESIGN_GUIDE
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.blocks import writing
from impasto.tools.blocks.background import background_of
from impasto.tools.blocks.showing import block_of
from impasto.tools.blocks.variables import variables_of
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.core.canvases import new_canvas
from impasto.tools.lookups import in_order
from impasto.tools.registry import Arguments, WriteArguments, tool

_Side = Annotated[int, Meta(ge=50, le=8000)]
_GROUND = "#111827"
_MANY, _LISTED = 2_000, 50


@tool("blocks")
async def get_design_guide(call: Call, arguments: Arguments) -> Record:
    """Read this before you design: sizes for each platform, layout, type, colour, HTML blocks and a checklist."""
    return {"guide": DESIGN_GUIDE}


class CreateWorkspace(WriteArguments):
    name: Name
    width: _Side
    height: _Side


@tool("blocks")
async def create_workspace(call: Call, arguments: CreateWorkspace) -> Record:
    """Start a design of a fixed size, on a dark ground. Pass on its canvasId, and give people its url."""
    if not arguments.name.strip():
        raise invalid("INVALID_ARGUMENTS", "The name is empty.", "People find a design by its name.")
    canvas = new_canvas(call, arguments)
    asked = {"name": arguments.name, "width": arguments.width, "height": arguments.height}
    answer = await call.submit(Create(call.caller.account, asked | {"background": _GROUND, "backdrop": {}}))
    return answer | {"canvasId": canvas, "id": canvas, "url": call.link(canvas), **asked}


class GetWorkspace(Arguments):
    cursor: Cursor = "0"


@tool("blocks")
async def get_workspace(call: Call, arguments: GetWorkspace) -> Record:
    """Read the size, background, guides, variables, your selection, and the blocks from back to front."""
    scene, view = await call.look(Writer.scene)
    settings, start = scene.settings, int(arguments.cursor)
    answer = {"revision": scene.revision, "id": call.canvas}
    answer |= {name: settings[name] for name in ("name", "width", "height")}
    if not start:
        answer["background"], answer["guides"] = background_of(settings), _guides(settings)
        answer["selection"], answer["variables"] = view.selection[:_LISTED], variables_of(scene)
    order, elements = await in_order(call, scene, by_page, view.page), scene.records[ELEMENTS]
    blocks = one_page((block_of(key, elements[key]) for key in order.starting_at(start)), PAGE_BUDGET - size_of(answer))
    more = {"nextCursor": str(start + len(blocks))} if start + len(blocks) < len(order) else {}
    return answer | {"blocks": blocks, **more, "untrusted": UNTRUSTED}


def _guides(settings: Record) -> Record:
    return {"vertical": settings["verticalGuides"], "horizontal": settings["horizontalGuides"]}


class SetCanvasSize(WriteArguments):
    width: _Side
    height: _Side


@tool("blocks")
async def set_canvas_size(call: Call, arguments: SetCanvasSize) -> Record:
    """Resize the canvas. The blocks stay where they are, and the answer names those that are left outside it."""
    scene, view = await call.look(Writer.scene)
    size: Record = {"width": arguments.width, "height": arguments.height}
    board = Box(0, 0, arguments.width, arguments.height)
    blocks, order = scene.records[ELEMENTS], await in_order(call, scene, by_page, view.page)

    def is_outside(key: str) -> bool:
        return not (blocks[key].get("hidden") or board.encloses(bounds(blocks[key])))

    left = await compute(len(order) > _MANY, lambda: list(islice(filter(is_outside, order.starting_at(0)), _LISTED)))
    design: Record = {"backdrop": {}} if scene.settings["backdrop"] is None else {}
    return await writing.submit(call, [{"op": "configure", **size, **design}], report=size | {"outside": left})


class SetGuides(WriteArguments):
    vertical: Annotated[Guides, Meta(description="The x of each. Left out they stay, and [] clears them.")] | None = (
        None
    )
    horizontal: Annotated[Guides, Meta(description="The y of each.")] | None = None


@tool("blocks")
async def set_guides(call: Call, arguments: SetGuides) -> Record:
    """Set the guides that people's blocks snap to, in canvas pixels. They are in no picture."""
    if arguments.vertical is None and arguments.horizontal is None:
        raise invalid("INVALID_ARGUMENTS", "This call gives no guides.", "Give vertical, horizontal or both.")
    return await place_guides(call, arguments.vertical, arguments.horizontal)


async def place_guides(call: Call, vertical: list[float] | None, horizontal: list[float] | None) -> Record:
    given = {"verticalGuides": vertical, "horizontalGuides": horizontal}
    fields = {name: whole(sorted(set(places))) for name, places in given.items() if places is not None}
    report = _guides(await writing.settings_of(call) | fields)
    return await writing.submit(call, [{"op": "configure", **fields}], report=report)
