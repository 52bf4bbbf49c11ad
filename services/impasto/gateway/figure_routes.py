"""The pictures of math and diagram elements, for the web client."""

from typing import Literal

import msgspec
from litestar import post

from impasto.canvas.kinds import KINDS
from impasto.canvas.limits import MAX_TEXT
from impasto.canvas.values import Color, Record, Text
from impasto.gateway.context import AnyRequest, reached, read_body
from impasto.tools.figures import draw
from impasto.tools.toolbox import decode_json


class _Figure(msgspec.Struct, forbid_unknown_fields=True):
    kind: Literal["math", "diagram"]
    text: Text
    color: Color = ""


_DECODER = msgspec.json.Decoder(_Figure)


@post(
    "/api/canvases/{canvas:str}/figures",
    status_code=200,
    summary="Draw {kind: math|diagram, text, color?} as SVG",
    takes=_Figure,
)
async def draw_figure(request: AnyRequest, canvas: str) -> Record:
    gateway = await reached(request, canvas)
    figure = decode_json(await read_body(request, 8 * MAX_TEXT), _DECODER, "Send kind, text and, for math, color.")
    if figure.color:
        KINDS[figure.kind].schema.check({"color": figure.color})
    svg, width, height = await draw(gateway.toolbox.services, figure.kind, figure.text, figure.color)
    return {"ok": True, "svg": svg, "width": width, "height": height}


ROUTES = [draw_figure]
