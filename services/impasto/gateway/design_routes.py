"""What the web client needs to show and edit a design."""

from typing import Annotated, Any

import msgspec
from litestar import delete, get, post
from msgspec import Meta, Struct

from impasto.canvas.backdrop import Backdrop
from impasto.canvas.kinds import kind_named
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Extent, Record
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller, forbidden
from impasto.gateway.context import AnyRequest, converted, gateway_of, reached, read_body
from impasto.gateway.guard import connection_of
from impasto.tools.blocks import errands, icons
from impasto.tools.toolbox import decode_json

_DRAWN_KINDS = ("code", "drawing", "icon", "phone", "qr", "window")
_MAX_SUBJECTS, _MAX_BYTES, _SECONDS = 32, 8 * 2**20, 30
_PICKED_ICONS = 96


class _Board(Struct, forbid_unknown_fields=True):
    backdrop: Backdrop
    width: Extent
    height: Extent


class _Drawings(Struct, forbid_unknown_fields=True):
    subjects: Annotated[list[dict[str, Any]], Meta(max_length=_MAX_SUBJECTS)]


_DECODER = msgspec.json.Decoder(_Drawings)
_USAGE = f"Each subject is an element of the kind {', '.join(_DRAWN_KINDS)}, or {{backdrop, width, height}}."


@post(
    "/api/canvases/{canvas:str}/drawings",
    status_code=200,
    summary="Draw {subjects}, elements or backdrops, as SVG",
    takes=_Drawings,
)
async def draw_subjects(request: AnyRequest, canvas: str) -> Record:
    gateway = await reached(request, canvas)
    subjects = decode_json(await read_body(request, _MAX_BYTES), _DECODER, _USAGE).subjects
    for subject in subjects:
        _check(subject)
    workers = gateway.toolbox.services.workers
    return {"ok": True, "drawings": await workers.run("impasto.render.drawings:drawings", subjects, seconds=_SECONDS)}


def _check(subject: Record) -> None:
    if subject.get("kind") in _DRAWN_KINDS:
        # With its variables filled in, a title may be longer than one that could be stored.
        words = {name: "" for name in ("text", "title", "url") if isinstance(subject.get(name), str)}
        kind_named(subject["kind"]).schema.check(subject | words)
    else:
        converted(subject, _Board, _USAGE)


@get("/api/canvases/{canvas:str}/icons", summary="Search icons, each with its SVG")
async def find_icons(request: AnyRequest, canvas: str, words: str = "") -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    caller.check_editor("choose icons")
    await gateway.engine.writer(canvas, caller)
    found = await icons.search(gateway.engine, caller, words[:200], None)
    return {"ok": True, "icons": [{"name": icon.name, "svg": icon.svg} for icon in found[:_PICKED_ICONS]]}


@post("/api/canvases/{canvas:str}/errands", status_code=200, summary="Collect what agents left for your editor")
async def collect_errands(request: AnyRequest, canvas: str) -> Record:
    engine, person = await _person_at(request, canvas)
    return {"ok": True, "errands": await errands.collect(engine, canvas, person)}


@delete("/api/canvases/{canvas:str}/errands/{errand:str}", status_code=200, summary="Drop a picture that was offered")
async def drop_errand(request: AnyRequest, canvas: str, errand: str) -> Record:
    engine, _ = await _person_at(request, canvas)
    if not (errand.isascii() and errand.isalnum() and len(errand) < 32):
        raise invalid("UNKNOWN_ID", "There is no such offer.", "Use the id that came with it.")
    await errands.drop(engine, canvas, errand)
    return {"ok": True}


async def _person_at(request: AnyRequest, canvas: str) -> tuple[Engine, Caller]:
    engine, caller = gateway_of(request.scope).engine, connection_of(request.scope).caller
    if not caller.is_human_editor:
        raise forbidden("Only a person with an editor's token is offered pictures.")
    await engine.writer(canvas, caller)
    return engine, caller


ROUTES = [draw_subjects, find_icons, collect_errands, drop_errand]
