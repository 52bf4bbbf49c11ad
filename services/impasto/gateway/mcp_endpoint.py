"""MCP over Streamable HTTP, through the official SDK."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from impasto.canvas.values import Record
from impasto.client.mcp_server import Context, build_server
from impasto.gateway.guard import connection_of
from impasto.gateway.mcp_exchange import without_sessions
from impasto.tools.registry import tools_in
from impasto.tools.schemas import listing
from impasto.tools.toolbox import Toolbox


@asynccontextmanager
async def serving(toolbox: Toolbox, *, for_design: bool) -> AsyncIterator[ASGIApp]:
    """It checks neither Host nor Origin, because the guard in front of it has."""

    async def list_tools(context: Context) -> list[Record]:
        return [listing(tool) for tool in tools_in(_request(context).query_params.get("toolsets", "").split(","))]

    async def call_tool(context: Context, name: str, arguments: Record) -> Record:
        return await toolbox.call(name, arguments, connection_of(_request(context).scope))

    server = build_server(list_tools, call_tool, for_design=for_design)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        yield without_sessions(server, manager.handle_request)


def _request(context: Context) -> Any:
    return context.request
