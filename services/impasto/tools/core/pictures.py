"""Pictures and exports."""

import asyncio
from typing import Annotated, Literal, get_args
from urllib.parse import urlencode

import msgspec
from msgspec import Meta

from impasto.canvas.values import Id, Record
from impasto.tools.call import Call
from impasto.tools.core.arguments import Region
from impasto.tools.files import MAX_PIXELS_A_SIDE, ExportOptions, Format, Scale, check_export, framed, picture
from impasto.tools.registry import Arguments, Revision, tool
from impasto.tools.studio.exports import FilmFormat, FilmOptions, planned

_SIDE, _DESIGN_SIDE = 1600, 1024
_SIDE_NOTE = f"Pixels on the longer side: by default {_SIDE}, or {_DESIGN_SIDE} for a design."
_Side = Annotated[int, Meta(ge=16, le=MAX_PIXELS_A_SIDE, description=_SIDE_NOTE)]


class GetCanvasSnapshot(Arguments):
    page: Id | None = None
    board: Id | None = None
    region: Region | None = None
    max_size: _Side | None = None
    at: Revision | None = None


@tool("core", "blocks")
async def get_canvas_snapshot(call: Call, arguments: GetCanvasSnapshot) -> Record:
    """Look at a page, board or region as a PNG. No browser needs to be open."""
    scene = await call.engine.scene(call.canvas, call.caller, arguments.at)
    call.show()
    region = arguments.region.box() if arguments.region else None
    shown = await framed(call, scene, arguments.page, region, arguments.board)
    max_size = arguments.max_size or (_DESIGN_SIDE if shown.backdrop else _SIDE)
    made = await picture(call.services, call.canvas, shown, "png", max_size)
    return {"revision": scene.revision, **made.reply()}


class ExportCanvas(Arguments):
    format: Literal[Format, FilmFormat]
    page: Id | None = None
    board: Id | None = None
    scale: Scale | None = None
    transparent: bool = False
    at: Revision | None = None


@tool("core")
async def export_canvas(call: Call, arguments: ExportCanvas) -> Record:
    """Get the url of a file of the canvas. Fetching it takes a token or a signed-in browser."""
    scene = await call.engine.scene(call.canvas, call.caller, arguments.at)
    call.show()
    options = ExportOptions(arguments.page, arguments.board, arguments.scale, arguments.transparent)
    check_export(scene, arguments.format, options)
    if arguments.format in get_args(FilmFormat):
        film = msgspec.convert({"format": arguments.format, **msgspec.to_builtins(options)}, FilmOptions)
        await asyncio.to_thread(planned, scene, film)
    asked = {name: "true" if value is True else value for name, value in msgspec.to_builtins(options).items()}
    asked |= {} if arguments.at is None else {"at": arguments.at}
    query = f"?{urlencode(asked)}" if asked else ""
    return {
        "revision": scene.revision,
        "url": f"{call.services.url}/api/canvases/{call.canvas}/export.{arguments.format}{query}",
    }
