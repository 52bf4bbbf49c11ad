"""Exporting a canvas with other values for its variables. The canvas stays as it is."""

import asyncio

import msgspec
from litestar import Response, post

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, VARIABLES
from impasto.canvas.values import Record
from impasto.canvas.variables import MAX_VALUE, MAX_VARIABLES, Value, check_name, check_value, usage
from impasto.gateway.context import AnyRequest, gateway_of, read_body
from impasto.gateway.downloads import UNCACHED, format_of, warned_of
from impasto.gateway.guard import connection_of
from impasto.render.templates import with_row
from impasto.tools import files
from impasto.tools.toolbox import decode_json

_FORMATS = ("png", "jpeg", "svg", "pdf")


class Row(files.ExportOptions, rename="camel", forbid_unknown_fields=True):
    values: dict[str, Value] = {}
    at: int | None = None


_ROW = msgspec.json.Decoder(Row)


@post(
    "/api/canvases/{canvas:str}/filled/{file:str}",
    status_code=200,
    summary="Export with {values} for the variables: file is export.png, .jpeg, .svg or .pdf",
    takes=Row,
    gives=[files.MEDIA_TYPES[name] for name in _FORMATS],
)
async def export_filled(request: AnyRequest, canvas: str, file: str) -> Response[bytes]:
    if (file_format := format_of(file)) not in _FORMATS:
        raise invalid("NOT_FOUND", f"A row cannot become {quoted(file)}.", f"The formats are: {', '.join(_FORMATS)}.")
    body = await read_body(request, 8 * MAX_VARIABLES * MAX_VALUE)
    row: Row = decode_json(body, _ROW, "Send values, and any of page, board, scale, transparent, maxSize and at.")
    gateway = gateway_of(request.scope)
    scene = await gateway.engine.scene(canvas, connection_of(request.scope).caller, row.at)
    scene = await asyncio.to_thread(_filled, scene, row.values)
    content, warnings = await files.export_with_warnings(gateway.toolbox.services, canvas, scene, file_format, row)
    return Response(content, media_type=files.MEDIA_TYPES[file_format], headers=UNCACHED | warned_of(warnings))


def _filled(scene: Scene, values: dict[str, str]) -> Scene:
    variables: dict[str, Record] = dict(scene.live(VARIABLES))
    known = {*variables, *usage((element for _, element in scene.live(ELEMENTS)), variables)["missing"]}
    for name, value in values.items():
        check_name(name)
        if name not in known:
            hint = f"It has: {', '.join(sorted(known)) or 'none'}."
            raise invalid("INVALID_VARIABLE", f"The canvas has no variable {quoted(name)}.", hint)
        check_value(name, variables.get(name, {"kind": "text"}) | {"value": value})
    return with_row(scene, values)


ROUTES = [export_filled]
