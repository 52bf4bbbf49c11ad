"""What the editor needs to show an HTML block."""

import asyncio

import msgspec
from litestar import Response, get, post

from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.html import MAX_SOURCE
from impasto.canvas.values import Record
from impasto.gateway.context import AnyRequest, reached, read_body
from impasto.render.html.controls import actions_of
from impasto.render.html.page import families_in
from impasto.render.html.shell import shell
from impasto.tools.blocks.html_contract import problems_of
from impasto.tools.html_pictures import prepared
from impasto.tools.toolbox import decode_json

_FIELDS = msgspec.json.Decoder(Record)


@get("/api/canvases/{canvas:str}/html/frame", include_in_schema=False)
async def html_frame(canvas: str) -> Response[str]:
    """It is the same for every canvas. The path names one because a share link's cookie is found by it."""
    document, policy = shell()
    headers = {
        "content-security-policy": f"{policy}; sandbox allow-scripts; frame-ancestors 'self'",
        "connection-allowlist": "(); webrtc=block",
        "x-dns-prefetch-control": "off",
        "referrer-policy": "no-referrer",
        "cache-control": "private, max-age=600",
    }
    return Response(document, media_type="text/html", headers=headers)


@post("/api/canvases/{canvas:str}/html/page", status_code=200, include_in_schema=False)
async def html_page(request: AnyRequest, canvas: str) -> Record:
    """From a block's fields: what its frame is sent, and what the panel offers."""
    await reached(request, canvas)
    fields = decode_json(await read_body(request, 16 * MAX_SOURCE), _FIELDS, "Send the fields of an HTML element.")
    KINDS["html"].schema.check(fields)
    return await asyncio.to_thread(_described, KINDS["html"].schema.filled(fields))


def _described(block: Record) -> Record:
    page, _, controls = prepared(block)
    return {
        "ok": True,
        "page": page,
        "controls": [control.public() for control in controls if not control.problem],
        "actions": [label for label, _ in actions_of(block["js"])[1]],
        "problems": problems_of(block, controls),
        "families": families_in(block["css"], block["html"]),
    }


ROUTES = [html_frame, html_page]
