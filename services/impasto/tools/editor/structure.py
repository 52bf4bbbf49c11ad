"""Pages, boards and the format that all pages share."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from impasto.canvas.geometry import Box, bounds
from impasto.canvas.paper import PRESETS, preset_named
from impasto.canvas.refusal import quoted
from impasto.canvas.values import Color, Record, rounded
from impasto.canvas.views import View
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.editor.arguments import Position, Title, Write, bad_input
from impasto.tools.editor.desk import USUAL_BOARD, Desk
from impasto.tools.editor.items import configuration, page_width
from impasto.tools.editor.writing import begin, finish, new_id
from impasto.tools.lookups import furthest_right
from impasto.tools.registry import tool

_BOARD_GAP = 100
_BoardSide = Annotated[float, Meta(ge=1, le=100_000)]
_Divisions = Annotated[int, Meta(ge=1, le=1000)]


@tool("editor")
async def add_page(call: Call, arguments: Write) -> Record:
    """Add a blank page after the last, and make it your active page."""
    desk, page = await begin(call, arguments), new_id(call)
    count = len(desk.scene.pages())
    report = {"pageId": page, "pageIndex": count, "pageCount": count + 1}
    return await finish(call, [{"op": "add_page", "id": page}], view=View(page, zoom=desk.view.zoom), report=report)


class AddBoard(Write, kw_only=True):
    name: Title | None = None
    x: Position | None = None
    y: Position = 0
    width: _BoardSide | None = None
    height: _BoardSide | None = None
    background_color: Color = "#ffffff"


@tool("editor")
async def add_board(call: Call, arguments: AddBoard) -> Record:
    """Add a secondary board, and make it your active one. By default it is as large as the main one."""
    desk, key = await begin(call, arguments), new_id(call)
    main = desk.scene.primary_box() or USUAL_BOARD
    x = await _right_of_all(call, desk, main) if arguments.x is None else arguments.x
    box = Box(x, arguments.y, arguments.width or main.width, arguments.height or main.height).fields()
    name, fill = arguments.name or f"Board {len(desk.boards) + 2}", arguments.background_color
    operation = {"op": "add_board", "id": key, "page": desk.page, "name": name, "fill": fill, **box}
    report = {"board": {"id": key, "name": name, "bounds": box, "config": {"backgroundColor": fill}}}
    return await finish(call, [operation], view=replace(desk.view, board=key, selection=()), report=report)


async def _right_of_all(call: Call, desk: Desk, main: Box) -> float:
    desk = Desk(desk.scene, desk.view, await furthest_right(call, desk.scene, desk.page))

    def edge() -> float:
        return max([main.right, *(bounds(record).right for record in (*desk.boards.values(), *desk.shown.values()))])

    return rounded(await compute(desk.is_large, edge) + _BOARD_GAP)


class ConfigureCanvas(Write, kw_only=True):
    width: Annotated[_BoardSide, Meta(description="Of one page.")] | None = None
    height: _BoardSide | None = None
    mode: Literal["page", "slide", "custom"] | None = None
    preset_name: Annotated[Title, Meta(description=f"One of {', '.join(PRESETS)}, or a name for your size.")] | None = (
        None
    )
    is_flipbook: Annotated[bool, Meta(description="Two facing pages, which doubles the width.")] | None = None
    border_radius: Annotated[float, Meta(ge=0, le=10_000)] | None = None
    background_color: Color | None = None
    bleed: Annotated[float, Meta(ge=0, le=1000)] | None = None
    show_guides: bool | None = None
    grid_rows: _Divisions | None = None
    grid_cols: _Divisions | None = None
    show_grid: bool | None = None


@tool("editor")
async def configure_canvas(call: Call, arguments: ConfigureCanvas) -> Record:
    """Set every page's format, all or nothing: size, preset, background, flipbook, border, bleed, guides, grid."""
    settings = (await begin(call, arguments)).scene.settings
    given = {
        "mode": arguments.mode,
        "preset": arguments.preset_name,
        "flipbook": arguments.is_flipbook,
        "radius": arguments.border_radius,
        "background": arguments.background_color,
        "bleed": arguments.bleed,
        "showMargins": arguments.show_guides,
        "gridRows": arguments.grid_rows,
        "gridColumns": arguments.grid_cols,
        "showGrid": arguments.show_grid,
    }
    fields = _format(arguments, settings) | {name: value for name, value in given.items() if value is not None}
    if not fields:
        raise bad_input("This call sets nothing.", "Give at least one setting, such as presetName or backgroundColor.")
    if arguments.background_color is not None and settings["backdrop"] is not None:
        fields["backdrop"] = None  # It would cover the colour.
    return await finish(call, [{"op": "configure", **fields}], report={"canvas": configuration(settings | fields)})


def _format(arguments: ConfigureCanvas, settings: Record) -> Record:
    """The size that the call comes to. Any setting of the main board gives an endless canvas one."""
    width, height, fields = arguments.width, arguments.height, {}
    if (name := arguments.preset_name) is not None:
        if known := preset_named(name):
            preset_width, preset_height, fields["mode"] = PRESETS[known]
            width, height = width or preset_width, height or preset_height
        elif not (width or height or name.casefold() == "custom"):
            hint = f"The presets are: {', '.join(PRESETS)}. Or give a width and height with it."
            raise bad_input(f"There is no preset {quoted(name)}.", hint)
    elif width or height:
        fields["preset"] = ""
    needs_board = any((arguments.bleed, arguments.border_radius, arguments.show_guides, arguments.show_grid))
    if not (width or height or arguments.is_flipbook is not None or needs_board):
        return fields
    pages = 2 if (settings["flipbook"] if arguments.is_flipbook is None else arguments.is_flipbook) else 1
    return fields | {
        "width": pages * (width or page_width(settings) or USUAL_BOARD.width),
        "height": height or settings["height"] or USUAL_BOARD.height,
    }
