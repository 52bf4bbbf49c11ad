"""Reaching tools that a client was not shown."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from impasto.canvas.limits import MAX_REPLY
from impasto.canvas.reading import size_of
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Id, Record
from impasto.tools.annotations import annotations_of, title_of
from impasto.tools.call import Call
from impasto.tools.field_guide import field_guide
from impasto.tools.registry import TOOLS, Arguments, WriteArguments, tool, tool_named, tools_in
from impasto.tools.schemas import schema_of

_DESCRIBED = 10
_BUDGET = MAX_REPLY * 0.85


class ListTools(Arguments):
    toolset: Id | None = None


@tool("core", "editor")
async def list_tools(call: Call, arguments: ListTools) -> Record:
    """List every toolset's tools."""
    tools = tools_in([arguments.toolset]) if arguments.toolset else TOOLS.values()
    listed: list[Record] = [
        {"name": found.name, "title": title_of(found), "mode": "write" if found.writes else "read"}
        | {"toolsets": found.toolsets, "summary": found.summary}
        | ({"deprecated": True} if found.deprecated else {})
        for found in tools
    ]
    if size_of(listed) <= _BUDGET:
        return {"tools": listed}
    # The core's summaries stay, since a caller that has only those may depend on them.
    brief = [entry if "core" in entry["toolsets"] else entry | {"summary": ""} for entry in listed]
    return {"tools": brief, "hint": "Name a toolset to get its tools' summaries."}


_Names = Annotated[list[Id], Meta(min_length=1, max_length=500)]


class DescribeTools(Arguments):
    names: _Names | Id
    kinds: (
        Annotated[_Names, Meta(description="With edit_canvas, the kinds and records to give the fields of.")] | None
    ) = None


@tool("core", "editor")
async def describe_tools(call: Call, arguments: DescribeTools) -> Record:
    """Get tools' full schemas."""
    names = [arguments.names] if isinstance(arguments.names, str) else arguments.names
    described: list[Record] = []
    tools = [tool_named(name) for name in dict.fromkeys(names)]
    for found in tools:
        entry: Record = {"name": found.name, "title": title_of(found), "description": found.description}
        entry |= {"inputSchema": schema_of(found.arguments), "annotations": annotations_of(found)}
        entry |= field_guide(arguments.kinds, _BUDGET - size_of(entry)) if found.name == "edit_canvas" else {}
        if len(described) == _DESCRIBED or (described and size_of([*described, entry]) > _BUDGET):
            return {"tools": described, "omitted": [rest.name for rest in tools[len(described) :]]}
        described.append(entry)
    return {"tools": described}


class CallTool(WriteArguments):
    name: Id
    arguments: dict[str, Any] = {}


@tool("core", destructive=True, delegates=True)
async def call_tool(call: Call, arguments: CallTool) -> Record:
    """Call any tool by name."""
    if tool_named(arguments.name).delegates:
        raise invalid("INVALID_ARGUMENTS", "call_tool cannot call itself.", "Name the tool that you want.")
    shared = {key: value for key, value in msgspec.to_builtins(arguments).items() if key not in ("name", "arguments")}
    call.recorded = True
    return await call.toolbox.call(arguments.name, shared | arguments.arguments, call.connection)
