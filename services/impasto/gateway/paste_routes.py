"""Excalidraw's clipboard as our elements. The editor adds them itself, so that a paste is a person's own edit."""

from litestar import post

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING
from impasto.gateway.context import AnyRequest, gateway_of, read_body
from impasto.gateway.guard import connection_of
from impasto.tools.files import store_image


@post(
    "/api/canvases/{canvas:str}/excalidraw",
    status_code=200,
    summary="Convert Excalidraw's clipboard to elements and store its images, without changing the canvas",
    takes="application/json",
)
async def convert_paste(request: AnyRequest, canvas: str) -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    caller.check_writer()
    caller.check_maturity(DRAWING, "storing images")
    await gateway.engine.writer(canvas, caller)
    try:
        content = (await read_body(request, MAX_FILE_BYTES)).decode()
    except UnicodeDecodeError:
        raise invalid("INVALID_FILE", "This is not text in UTF-8.", "Copy it from Excalidraw again.") from None
    services = gateway.toolbox.services
    records, images = await services.workers.run("impasto.formats.excalidraw_import:pasted", content)
    for image in images:
        await store_image(services, canvas, image)
    return {"ok": True, **records}


ROUTES = [convert_paste]
