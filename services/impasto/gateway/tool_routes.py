"""Calling and listing tools over HTTP."""

from litestar import Response, get, post

from impasto.canvas.values import Record
from impasto.gateway.context import MAX_CALL_BYTES, AnyRequest, gateway_of, read_body
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.tools.registry import tools_in
from impasto.tools.schemas import listing


@post("/api/tools/{name:str}", include_in_schema=False)
async def call_tool(request: AnyRequest) -> Response[Record]:
    scope = request.scope
    body = await read_body(request, MAX_CALL_BYTES)
    return response(await gateway_of(scope).toolbox.call(scope["path_params"]["name"], body, connection_of(scope)))


@get("/api/tools", summary="List tools as MCP lists them")
async def list_tools(toolsets: str = "") -> Record:
    return {"ok": True, "tools": [listing(tool) for tool in tools_in(toolsets.split(","))]}


ROUTES = [call_tool, list_tools]
