"""Calling tools over HTTP, and browsing the registry."""

import re
from typing import Annotated

from litestar import get
from litestar.params import Parameter
from litestar.types import Receive, Scope, Send

from impasto.canvas.values import Record
from impasto.gateway.bodies import receive_body
from impasto.gateway.context import MAX_CALL_BYTES
from impasto.gateway.envelopes import send_envelope
from impasto.gateway.guard import connection_of
from impasto.pacing import Pacer
from impasto.tools import catalogue
from impasto.tools.registry import TOOLS, Tool, tool_named, tools_in
from impasto.tools.schemas import listing, schema_of
from impasto.tools.toolbox import Toolbox

CALL_PATH = re.compile(r"/api/tools/+([^/]+)/*")


async def call_tool(toolbox: Toolbox, name: str, scope: Scope, receive: Receive, send: Send) -> None:
    body = await receive_body(scope, receive, MAX_CALL_BYTES)
    await send_envelope(send, await toolbox.call(name, body, connection_of(scope)))


@get("/api/tools", summary="List the registry or, given toolsets, those toolsets as MCP lists them")
async def list_tools(toolsets: str | None = None, category: str = "", maturity: str = "") -> Record:
    if toolsets is None:
        return await _entries(catalogue.chosen(list(TOOLS.values()), category, maturity))
    tools = catalogue.chosen(tools_in(toolsets.split(",")), category, maturity)
    return {"ok": True, "tools": [listing(tool) for tool in tools], "count": len(tools)}


@get("/api/tools/search", summary="Find tools by words in their names, descriptions and tags")
async def search_tools(
    words: Annotated[str, Parameter(query="query", max_length=200)] = "", category: str = "", maturity: str = ""
) -> Record:
    return await _entries(catalogue.matching(catalogue.chosen(list(TOOLS.values()), category, maturity), words))


@get("/api/tools/stats", summary="Count the tools by category, complexity and maturity")
async def tool_statistics() -> Record:
    return {"ok": True, "stats": catalogue.statistics()}


@get("/api/tools/categories", summary="List the categories of tools")
async def tool_categories() -> Record:
    categories = [{"name": name, "count": count} for name, count in catalogue.categories().items()]
    return {"ok": True, "categories": categories, "count": len(categories)}


@get("/api/tools/{name:str}", summary="Get a tool's entry, with its full schema")
async def describe_tool(name: str) -> Record:
    tool = tool_named(name)
    return {"ok": True, "tool": catalogue.entry(name) | {"inputSchema": schema_of(tool.arguments)}}


async def _entries(tools: list[Tool]) -> Record:
    entries, pacer = [], Pacer()
    for tool in tools:  # The first listing works out every schema.
        entries.append(catalogue.entry(tool.name))
        await pacer.pause()
    return {"ok": True, "tools": entries, "count": len(entries)}


ROUTES = [list_tools, search_tools, tool_statistics, tool_categories, describe_tool]
