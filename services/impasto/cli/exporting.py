"""`impasto export`."""

import re
import sys
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec

from impasto.canvas.refusal import invalid, quoted
from impasto.cli import local
from impasto.client.api import Api
from impasto.embedded.folder import DataFolder


def save(folder: DataFolder, canvas: str, file: Path, query: dict[str, str]) -> None:
    """The file is written only once the whole export has arrived."""
    info = local.ensure_server(folder)
    api = Api(info.url, info.token)
    path = f"/api/canvases/{quote(canvas_id(api, canvas), safe='')}/export{quote(file.suffix, safe='')}"
    response, content = api.exchange("GET", path, None, **query)
    if response.status != HTTPStatus.OK:
        local.checked(msgspec.json.decode(content))
    file.write_bytes(content)
    for warning in unquote(response.getheader("impasto-warnings", "")).splitlines():
        print(f"Note: {warning}", file=sys.stderr)


def canvas_id(api: Api, canvas: str) -> str:
    if link := re.match(r"https?://.*/c/([^/?#]+)", canvas):
        return link[1]
    # Not a tool, which would put a call into the canvas's log.
    if api.request("GET", f"/api/canvases/{quote(canvas, safe='')}/proposals")["ok"]:
        return canvas
    named: list[str] = []
    cursor = "0"
    while cursor:
        found = local.checked(
            api.call("list_canvases", msgspec.json.encode({"query": canvas, "cursor": cursor}), None, "cli")
        )
        named += (item["canvasId"] for item in found["canvases"] if item["name"].casefold() == canvas.casefold())
        cursor = found.get("nextCursor", "")
    if len(named) > 1:
        raise invalid(
            "INVALID_ARGUMENTS", f"Several canvases are named {quoted(canvas)}.", f"Use an id: {', '.join(named)}."
        )
    if not named:
        raise invalid("NOT_FOUND", f"There is no canvas {quoted(canvas)}.", "`impasto call list_canvases` lists them.")
    return named[0]
