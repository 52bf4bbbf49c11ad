"""The brand kit for the editor, and as a .kbrand file. With ?canvas=ID it is that of the canvas's owner."""

from litestar import Response, get, post

from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING
from impasto.formats.kbrand import MAX_KIT_BYTES
from impasto.gateway.context import AnyRequest, gateway_of, read_body
from impasto.gateway.downloads import UNCACHED
from impasto.gateway.guard import connection_of
from impasto.tools.brand_kits import Shelf, logo_named


async def _shelf(request: AnyRequest) -> Shelf:
    connection = connection_of(request.scope)
    return await Shelf.of(gateway_of(request.scope).toolbox.services, connection.caller, connection.canvas)


@get("/api/brand", include_in_schema=False)
async def brand_kit(request: AnyRequest) -> Record:
    shelf = await _shelf(request)
    return {"ok": True, "kit": await shelf.kit(), "mayChange": shelf.may_change}


@get("/api/brand/logos/{logo:str}", summary="Get a logo of the brand kit", gives=["image/*"])
async def brand_logo(request: AnyRequest, logo: str) -> Response[bytes]:
    shelf = await _shelf(request)
    image = await shelf.image(logo_named(await shelf.kit(), logo))
    return Response(image.content, media_type=image.media_type, headers=UNCACHED)


@get("/api/brand/kit.kbrand", summary="Get the brand kit as a file", gives=["application/json"])
async def export_brand_kit(request: AnyRequest) -> Response[bytes]:
    headers = UNCACHED | {"content-disposition": 'attachment; filename="kit.kbrand"'}
    return Response(await (await _shelf(request)).exported(), media_type="application/json", headers=headers)


@post(
    "/api/brand/kit.kbrand",
    status_code=200,
    summary="Replace the brand kit with the file in the request's body",
    takes="application/json",
)
async def import_brand_kit(request: AnyRequest) -> Record:
    caller = connection_of(request.scope).caller
    caller.check_writer()
    caller.check_maturity(DRAWING, "import a brand kit")
    shelf = await _shelf(request)
    return {"ok": True, "warnings": await shelf.take_file(await read_body(request, MAX_KIT_BYTES))}


ROUTES = [brand_kit, brand_logo, export_brand_kit, import_brand_kit]
