"""MCP over Streamable HTTP, through the official SDK."""

from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from impasto.canvas.values import Record
from impasto.client.mcp_server import Context, build_server
from impasto.gateway.guard import connection_of
from impasto.tools.registry import tools_in
from impasto.tools.schemas import listing
from impasto.tools.toolbox import Toolbox


def session_manager(toolbox: Toolbox, *, for_design: bool) -> StreamableHTTPSessionManager:
    """It checks neither Host nor Origin, because the guard in front of it has."""

    async def list_tools(context: Context) -> list[Record]:
        return [listing(tool) for tool in tools_in(_request(context).query_params.get("toolsets", "").split(","))]

    async def call_tool(context: Context, name: str, arguments: Record) -> Record:
        return await toolbox.call(name, arguments, connection_of(_request(context).scope))

    server = build_server(list_tools, call_tool, for_design=for_design)
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)


def _request(context: Context) -> Any:
    return context.request
