"""Fetched fonts. Like the bundled ones they are public files, and reading them never starts a fetch."""

import asyncio
from typing import get_args

import msgspec
from litestar import Response, get, post

from impasto.canvas.refusal import invalid
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of
from impasto.render.families import cuts_of
from impasto.render.font_catalogue import FontKind, search
from impasto.tools.fonts import absent_families, ensure_family, fetch_hints

_LISTED = 60


@get("/fonts/fetched/{key:str}/{file:str}", include_in_schema=False)
async def fetched_font(key: str, file: str) -> Response[bytes]:
    cuts = cuts_of(key[:80])
    if file == "cuts.json":
        listed = [{"weight": cut.weight, "italic": cut.italic, "url": cut.url} for cut in cuts]
        return Response(msgspec.json.encode(listed), headers={"cache-control": "no-cache"})
    if (cut := next((cut for cut in cuts if cut.path.name == file), None)) is None:
        raise invalid("NOT_FOUND", "The server has no such font file.", "Choose the family first.")
    content = await asyncio.to_thread(cut.path.read_bytes)
    return Response(content, media_type="font/ttf", headers={"cache-control": "max-age=86400"})


@get("/api/fonts", include_in_schema=False)
async def find_fonts(request: AnyRequest) -> Record:
    """For the picker, whose every keystroke would otherwise be a logged call."""
    asked = request.query_params
    kind = next((kind for kind in get_args(FontKind) if kind == asked.get("kind")), None)
    found = search(asked.get("query", "")[:200], kind, ())
    return {"ok": True, "fonts": [family.public() for family in found[:_LISTED]]}


@post("/api/fonts/{family:str}", status_code=200, summary="Fetch and store a font family, unless the server has it")
async def choose_font(request: AnyRequest, family: str) -> Record:
    caller = connection_of(request.scope).caller
    caller.check_writer()
    caller.check_maturity(DRAWING, "fetch a font")
    found = await ensure_family(gateway_of(request.scope).toolbox.services, family[:80])
    return {"ok": True, "family": found.name}


@post("/api/canvases/{canvas:str}/fonts", status_code=200, include_in_schema=False)
async def complete_fonts(request: AnyRequest, canvas: str) -> Record:
    """Fetch what a canvas uses and the server lacks, as a picture of it would. Gives the families that came."""
    gateway = gateway_of(request.scope)
    scene = await gateway.engine.scene(canvas, connection_of(request.scope).caller, None)
    absent = await absent_families([element for _, element in scene.live(ELEMENTS)])
    await fetch_hints(gateway.toolbox.services, absent)
    return {"ok": True, "families": list(filter(cuts_of, absent))}


ROUTES = [fetched_font, find_fonts, choose_font, complete_fonts]
