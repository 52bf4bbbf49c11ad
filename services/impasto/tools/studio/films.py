"""Exporting a composition as an animated file, with progress."""

from typing import Annotated
from urllib.parse import urlencode

from msgspec import Meta

from impasto.canvas.refusal import invalid
from impasto.canvas.values import Id, Record
from impasto.engine.writer import Writer
from impasto.tools.call import Call
from impasto.tools.files import Scale
from impasto.tools.registry import Arguments, tool
from impasto.tools.studio.exports import EXPORTS, FilmFormat, FilmOptions, Fps, formats
from impasto.tools.studio.frames import MaxSize, in_picture


def export_urls(call: Call, page: str) -> dict[str, str]:
    path = f"{call.services.url}/api/canvases/{call.canvas}/export"
    return {name: f"{path}.{name}?{urlencode({'page': page})}" for name in formats()}


class ExportAnimation(Arguments):
    format: FilmFormat | None = None
    page: Id | None = None
    board: Id | None = None
    fps: Fps | None = None
    scale: Scale | None = None
    max_size: MaxSize | None = None
    transparent: bool = False
    export_id: (
        Annotated[Id, Meta(description="Asks how far an earlier export is, in place of starting one.")] | None
    ) = None
    wait_seconds: Annotated[float, Meta(ge=0, le=50)] = 20


@tool("animation")
async def export_animation(call: Call, arguments: ExportAnimation) -> Record:
    """Export a page's animation as WebP, GIF or, where the server has ffmpeg, MP4.

    It waits up to waitSeconds. While status is running, call it again with the exportId to see the progress. When it
    is done, fetch the url with your token.
    """
    scene, view = await call.look(Writer.scene)
    if arguments.export_id is not None:
        export = EXPORTS.find(call.canvas, call.caller.user, arguments.export_id)
    elif arguments.format is None:
        raise invalid(
            "INVALID_ARGUMENTS", "There is no format.", f"Give one of {', '.join(formats())}, or an exportId."
        )
    else:
        given: Record = {name: getattr(arguments, name) for name in FilmOptions.__struct_fields__}
        given["page"] = arguments.page or (None if arguments.board else view.page)
        scene = await in_picture(call, scene, given["page"], arguments.board)
        export = await EXPORTS.start(call.services, call.canvas, call.caller.user, scene, FilmOptions(**given))
    await export.wait(call.engine, arguments.wait_seconds)
    return export.status(call.services.url)
