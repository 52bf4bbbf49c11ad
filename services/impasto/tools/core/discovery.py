"""Reaching tools that a client was not shown."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from impasto.canvas.limits import MAX_REPLY
from impasto.canvas.reading import size_of
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Id, Record
from impasto.tools.call import Call
from impasto.tools.registry import TOOLS, Arguments, WriteArguments, tool, tool_named, tools_in
from impasto.tools.schemas import record_schemas, schema_of


class ListTools(Arguments):
    toolset: Id | None = None


@tool("core")
async def list_tools(call: Call, arguments: ListTools) -> Record:
    """List every toolset's tools."""
    tools = tools_in([arguments.toolset]) if arguments.toolset else TOOLS.values()
    return {
        "tools": [
            {
                "name": found.name,
                "mode": "write" if found.writes else "read",
                "toolsets": found.toolsets,
                "summary": found.summary,
            }
            for found in tools
        ]
    }


class DescribeTools(Arguments):
    names: Annotated[list[Id], Meta(min_length=1, max_length=50)]


@tool("core")
async def describe_tools(call: Call, arguments: DescribeTools) -> Record:
    """Get tools' full schemas."""
    described: list[Record] = []
    tools = [tool_named(name) for name in dict.fromkeys(arguments.names)]
    for found in tools:
        entry = {"name": found.name, "description": found.description, "inputSchema": schema_of(found.arguments)}
        entry |= {"fields": _field_guide()} if found.name == "edit_canvas" else {}
        if described and size_of([*described, entry]) > MAX_REPLY * 0.85:
            return {"tools": described, "omitted": [rest.name for rest in tools[len(described) :]]}
        described.append(entry)
    return {"tools": described}


def _field_guide() -> dict[str, dict[str, str]]:
    """Each field in a few words. Whole schemas for all the kinds would not fit in a reply."""

    def words(field: Record) -> str:
        values = "|".join(field["enum"]) if "enum" in field else field.get("format", field["type"])
        return " ".join(
            filter(
                None,
                (values, f"={field['default']}" if field.get("default", "") != "" else "", field.get("description")),
            )
        )

    return {
        record: {name: words(field) for name, field in fields.items() if name not in ("kind", "removed")}
        for record, fields in record_schemas().items()
    }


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
