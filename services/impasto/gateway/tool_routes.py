"""Calling tools over HTTP, and browsing the registry."""

from typing import Annotated

from litestar import Response, get, post
from litestar.params import Parameter

from impasto.canvas.values import Record
from impasto.gateway.context import MAX_CALL_BYTES, AnyRequest, gateway_of, read_body
from impasto.gateway.envelopes import response
from impasto.gateway.guard import connection_of
from impasto.pacing import Pacer
from impasto.tools import catalogue
from impasto.tools.registry import TOOLS, Tool, tool_named, tools_in
from impasto.tools.schemas import listing, schema_of


@post("/api/tools/{name:str}", include_in_schema=False)
async def call_tool(request: AnyRequest) -> Response[Record]:
    scope = request.scope
    body = await read_body(request, MAX_CALL_BYTES)
    return response(await gateway_of(scope).toolbox.call(scope["path_params"]["name"], body, connection_of(scope)))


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


ROUTES = [call_tool, list_tools, search_tools, tool_statistics, tool_categories, describe_tool]
