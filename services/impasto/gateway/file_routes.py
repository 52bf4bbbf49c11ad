"""Uploads and downloads."""

import re
from typing import Annotated

from litestar import Response, get, post
from litestar.params import Parameter

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING
from impasto.gateway.context import AnyRequest, converted, gateway_of, reached, read_body
from impasto.gateway.downloads import INERT, attachment, format_of, warned_of
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.tools import files
from impasto.tools.core.canvases import ImportFile


@post("/api/import", summary="Run import_file on the request's body", takes="application/json")
async def import_upload(
    request: AnyRequest, name: str = "", request_id: Annotated[str | None, Parameter(query="requestId")] = None
) -> Response[Record]:
    connection = connection_of(request.scope)
    connection.caller.check_writer()
    body = await read_body(request, MAX_FILE_BYTES)
    try:
        given = {"name": name, "content": body.decode(), "requestId": request_id}
    except UnicodeDecodeError:
        raise invalid(
            "INVALID_FILE", "The file is not text in UTF-8.", "Import an .excalidraw file, saved as UTF-8."
        ) from None
    arguments = converted(given, ImportFile, "A name is one line of up to 200 characters.")
    return response(await gateway_of(request.scope).toolbox.call("import_file", arguments, connection))


@post(
    "/api/canvases/{canvas:str}/files", status_code=200, summary="Store the request's body as an image", takes="image/*"
)
async def upload_image(request: AnyRequest, canvas: str) -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    caller.check_writer()
    caller.check_maturity(DRAWING, "storing an image")
    await gateway.engine.writer(canvas, caller)
    services, body = gateway.toolbox.services, await read_body(request, MAX_FILE_BYTES)
    image = await services.workers.run("impasto.formats.images:read_image", body)
    src = await files.store_image(services, canvas, image)
    return {"ok": True, "src": src, "width": image.width, "height": image.height}


@get("/api/canvases/{canvas:str}/files/{src:str}", summary="Get an image", gives=["image/*"])
async def download_image(request: AnyRequest, canvas: str, src: str) -> Response[bytes]:
    gateway = await reached(request, canvas)
    found = await files.load_image(gateway.toolbox.services, canvas, src) if re.fullmatch("[0-9a-f]{64}", src) else None
    if found is None:
        raise invalid("NOT_FOUND", f"This canvas has no image {quoted(src)}.", "An image element's src names one.")
    return Response(
        found[0], media_type=found[1], headers=INERT | {"cache-control": "private, max-age=31536000, immutable"}
    )


@get(
    "/api/canvases/{canvas:str}/{file:str}",
    summary="Export: file is export.png, .jpeg, .svg, .pdf, .excalidraw or .json",
    gives=files.MEDIA_TYPES.values(),
)
async def export(
    request: AnyRequest,
    canvas: str,
    file: str,
    page: str | None = None,
    board: str | None = None,
    scale: float | None = None,
    transparent: bool = False,
    max_size: Annotated[int | None, Parameter(query="maxSize")] = None,
    at: int | None = None,
) -> Response[bytes]:
    if (file_format := format_of(file)) not in files.MEDIA_TYPES:
        raise invalid(
            "NOT_FOUND", f"A canvas has no {quoted(file)}.", f"The export formats are: {', '.join(files.MEDIA_TYPES)}."
        )
    asked = {"page": page, "board": board, "scale": scale, "transparent": transparent, "maxSize": max_size}
    options = converted(asked, files.ExportOptions, "scale is 0.01 to 16, and maxSize 16 to 16384.")
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    scene, services = await gateway.engine.scene(canvas, caller, at), gateway.toolbox.services
    content, warnings = await files.export_with_warnings(
        services, canvas, scene, file_format, options, for_viewer=caller.role == "viewer"
    )
    headers = attachment(f"{scene.settings['name']}.{file_format}") | warned_of(warnings)
    return Response(content, media_type=files.MEDIA_TYPES[file_format], headers=headers)


ROUTES = [import_upload, upload_image, download_image, export]
