"""Finding the canvas that a command names by its id, its link or its name."""

import re
from urllib.parse import quote

import msgspec

from impasto.canvas.refusal import invalid, quoted
from impasto.cli import local
from impasto.client.api import Api


def path_of(canvas: str) -> str:
    return f"/api/canvases/{quote(canvas, safe='')}"


def canvas_id(api: Api, canvas: str) -> str:
    if link := re.match(r"https?://.*/c/([^/?#]+)", canvas):
        return link[1]
    # Not a tool, which would put a call into the canvas's log.
    if api.request("GET", f"{path_of(canvas)}/proposals")["ok"]:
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
