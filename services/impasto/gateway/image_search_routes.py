"""The results of a canvas's last image search. Thumbnails come through here, so that the page calls no other host."""

from litestar import Response, get, post

from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.downloads import INERT
from impasto.gateway.guard import connection_of
from impasto.outside.openverse import Found
from impasto.tools.editor.image_search import described, latest
from impasto.tools.images import fetch_image

_THUMBNAIL_BYTES = 2 * 2**20
_TYPES = ("image/jpeg", "image/png", "image/webp", "image/gif")
_HEADERS = INERT | {"cache-control": "private, max-age=86400"}


async def _last_search(request: AnyRequest, canvas: str) -> tuple[str, list[Found]]:
    caller = connection_of(request.scope).caller
    caller.check_editor("see image searches")
    await gateway_of(request.scope).engine.writer(canvas, caller)
    return latest.get(canvas, ("", []))


@get("/api/canvases/{canvas:str}/found-images", summary="Get the results of the last search_internet_images")
async def found_images(request: AnyRequest, canvas: str) -> Record:
    query, results = await _last_search(request, canvas)
    return {"ok": True, "query": query, "images": [described(found) for found in results]}


@get("/api/canvases/{canvas:str}/found-images/{image:str}", summary="Get the thumbnail of one of them", gives=_TYPES)
async def found_thumbnail(request: AnyRequest, canvas: str, image: str) -> Response[bytes]:
    from impasto.outside.fetch import fetch_public

    _, results = await _last_search(request, canvas)
    url = next((found.thumbnail for found in results if found.id == image), None)
    if url is None or (fetched := await fetch_public(url, _THUMBNAIL_BYTES)).media_type not in _TYPES:
        raise invalid("NOT_FOUND", "The last search has no such thumbnail.", "Search again.")
    return Response(fetched.content, media_type=fetched.media_type, headers=_HEADERS)


@post("/api/canvases/{canvas:str}/found-images/{image:str}", status_code=200, summary="Store one with the canvas")
async def store_found(request: AnyRequest, canvas: str, image: str) -> Record:
    _, results = await _last_search(request, canvas)
    connection_of(request.scope).caller.check_maturity(DRAWING, "storing an image")
    if (url := next((found.url for found in results if found.id == image), None)) is None:
        raise invalid("NOT_FOUND", "The last search has no such image.", "Search again.")
    return {"ok": True, **(await fetch_image(gateway_of(request.scope).toolbox.services, canvas, url))._asdict()}


ROUTES = [found_images, found_thumbnail, store_found]
