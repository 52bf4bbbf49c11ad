"""Frames, and animated files."""

import os
from typing import Any, TypeVar, cast

import msgspec
from litestar import Response, delete, get
from litestar.response import Stream

from impasto.canvas.refusal import blocked
from impasto.canvas.values import Id, Record
from impasto.gateway.context import AnyRequest, converted, gateway_of, reached
from impasto.gateway.downloads import UNCACHED, streamed
from impasto.gateway.guard import connection_of
from impasto.tools.registry import Revision
from impasto.tools.studio.exports import EXPORTS, MEDIA_TYPES, Export, FilmOptions, formats
from impasto.tools.studio.frames import USUAL_SIDE, MaxSize, composition_of, frame_at

_T = TypeVar("_T")


class _Moment(msgspec.Struct, rename="camel"):
    time: float = 0
    page: Id | None = None
    board: Id | None = None
    max_size: MaxSize = USUAL_SIDE


class _Past(msgspec.Struct):
    at: Revision | None = None


def _query(request: AnyRequest, shape: type[_T], **more: Any) -> _T:
    names = ", ".join(field.encode_name for field in msgspec.structs.fields(shape) if field.name not in more)  # type: ignore[arg-type]
    return cast(_T, converted(dict(request.query_params) | more, shape, f"The query takes: {names}.", strict=False))


@get("/api/canvases/{canvas:str}/frame.png", summary="A page at one time", asks=(_Moment, _Past), gives=["image/png"])
async def frame(request: AnyRequest, canvas: str) -> Response[bytes]:
    gateway, moment = gateway_of(request.scope), _query(request, _Moment)
    scene = await gateway.engine.scene(canvas, connection_of(request.scope).caller, _query(request, _Past).at)
    composition = await composition_of(scene, moment.page, moment.board)
    made = await frame_at(gateway.toolbox.services, canvas, composition, moment.time, moment.max_size)
    return Response(made.content, media_type="image/png", headers=UNCACHED)


@get(
    [f"/api/canvases/{{canvas:str}}/export.{name}" for name in MEDIA_TYPES],
    summary="Export a page's animation, and wait for it",
    asks=(FilmOptions, _Past),
    gives=MEDIA_TYPES.values(),
)
async def export_film(request: AnyRequest, canvas: str) -> Stream:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    options = _query(request, FilmOptions, format=request.scope["path"].rstrip("/").rpartition(".")[2])
    scene = await gateway.engine.scene(canvas, caller, _query(request, _Past).at)
    export = await EXPORTS.start(gateway.toolbox.services, canvas, caller.user, scene, options)
    await export.wait(gateway.engine)
    gateway.tokens.check(caller)
    return _download(export)


@get("/api/canvases/{canvas:str}/films", summary="The animated formats that this server can export")
async def film_formats(request: AnyRequest, canvas: str) -> Record:
    await reached(request, canvas)
    return {"ok": True, "formats": formats()}


@get("/api/canvases/{canvas:str}/films/{export_id:str}", summary="How far an export_animation is")
async def film_progress(request: AnyRequest, canvas: str, export_id: str) -> Record:
    export = await _found(request, canvas, export_id)
    return {"ok": True, **export.status(gateway_of(request.scope).toolbox.services.url)}


@get(
    "/api/canvases/{canvas:str}/films/{export_id:str}/file",
    summary="The file of a finished export_animation",
    gives=MEDIA_TYPES.values(),
)
async def film_file(request: AnyRequest, canvas: str, export_id: str) -> Stream:
    return _download(await _found(request, canvas, export_id))


@delete("/api/canvases/{canvas:str}/films/{export_id:str}", status_code=200, summary="Cancel an export_animation")
async def cancel_film(request: AnyRequest, canvas: str, export_id: str) -> Record:
    EXPORTS.drop(await _found(request, canvas, export_id))
    return {"ok": True}


async def _found(request: AnyRequest, canvas: str, export_id: str) -> Export:
    caller = connection_of(request.scope).caller
    await gateway_of(request.scope).engine.writer(canvas, caller)
    return EXPORTS.find(canvas, caller.user, export_id)


def _download(export: Export) -> Stream:
    status = export.status("")
    if export.file is None:
        raise blocked("NOT_READY", "The export has not finished.", "Ask again shortly.", **status)
    file = os.fdopen(os.dup(export.file.fileno()), "rb")  # The export may be dropped while it is being fetched.
    return streamed(file, export.name, MEDIA_TYPES[export.options.format])


ROUTES = [frame, export_film, film_formats, film_progress, film_file, cancel_film]
