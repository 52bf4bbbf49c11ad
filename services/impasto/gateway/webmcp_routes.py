"""The tools that an open tab offers to its browser's agent. They run as an agent, never as the person (rule A9)."""

import msgspec
from litestar import get, post
from msgspec import Raw, Struct
from msgspec.structs import asdict

from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.engine.delegates import agent_for
from impasto.gateway.context import MAX_CALL_BYTES, AnyRequest, gateway_of, read_body
from impasto.gateway.guard import connection_of
from impasto.tools.annotations import annotations_of, title_of
from impasto.tools.call import Connection, Tab
from impasto.tools.registry import TOOLS, Tool, tools_in
from impasto.tools.schemas import listing, schema_of
from impasto.tools.toolbox import decode_json

_NAME = "Browser agent"
_BEYOND_A_TAB = ("scene",)
"""Toolsets that work on a folder, not on the open canvas."""


class _TabCall(Struct, forbid_unknown_fields=True):
    arguments: Raw
    view: View


_DECODER = msgspec.json.Decoder(_TabCall)


@get("/api/webmcp", summary="List tools as WebMCP registers them")
async def list_tools(toolsets: str = "") -> Record:
    usual = (tool for tool in TOOLS.values() if not set(tool.toolsets) <= set(_BEYOND_A_TAB))
    return {"ok": True, "tools": list(map(_registration, tools_in(toolsets.split(",")) if toolsets else usual))}


def _registration(tool: Tool) -> Record:
    schema = listing(tool)["inputSchema"] if "core" in tool.toolsets else schema_of(tool.arguments)
    properties = {name: field for name, field in schema["properties"].items() if name != "canvasId"}
    return {
        "name": tool.name,
        "title": title_of(tool),
        "description": " ".join(tool.description.split()),
        "inputSchema": schema | {"properties": properties},
        "annotations": annotations_of(tool),
    }


@post("/api/canvases/{canvas:str}/webmcp/{name:str}", status_code=200, include_in_schema=False)
async def call_tool(request: AnyRequest, canvas: str, name: str) -> Record:
    gateway, person = gateway_of(request.scope), connection_of(request.scope)
    await gateway.engine.writer(canvas, person.caller)
    asked = decode_json(await read_body(request, MAX_CALL_BYTES), _DECODER, "Send the arguments and the tab's view.")
    tab = Tab(asked.view)
    agent = Connection(agent_for(person.caller, _NAME, canvas), canvas, f"tab.{person.instance}", tab)
    answer = await gateway.toolbox.call(name, bytes(asked.arguments), agent)
    return {"ok": True, "answer": answer, "view": None if tab.view is asked.view else asdict(tab.view)}


ROUTES = [list_tools, call_tool]
