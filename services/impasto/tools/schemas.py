"""JSON Schemas for tools: a full one, and a brief one for listings that sit in a model's context.

Both have an object at the root and no references, type arrays or constants, which some model providers refuse.
"""

import inspect
from functools import cache
from typing import Any

import msgspec

from impasto.canvas.kinds import KINDS
from impasto.canvas.operations import OPERATIONS
from impasto.canvas.operations.base import OpenOperation
from impasto.canvas.schema import PLAIN_SCHEMAS
from impasto.canvas.values import Record
from impasto.tools.annotations import annotations_of
from impasto.tools.registry import Tool

_BRIEF_KEYS = ("type", "properties", "items", "required", "enum")
_MCP_DEFAULTS = {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": True}
_UNLISTED = {
    **dict.fromkeys(("list_canvases", "list_tools", "describe_tools"), ("canvasId",)),
    **dict.fromkeys(("create_canvas", "import_file"), ("canvasId", "turnId", "expectedRevision")),
    "call_tool": ("turnId", "turnLabel", "requestId", "expectedRevision"),
}
"""Shared arguments that these take but have no need of. The core's listing must stay short."""
_EMPTY: tuple[Any, ...] = (None, [], {})


@cache
def schema_of(struct: type) -> Record:
    schema = msgspec.json.schema(struct)
    return dict(_inlined(schema, schema.get("$defs", {})))


def _inlined(node: Any, definitions: Record) -> Any:
    if "$ref" in node:
        node = definitions[node["$ref"].rsplit("/", 1)[1]] | {
            k: v for k, v in node.items() if k not in ("$ref", "$defs")
        }
    if len(choices := [choice for choice in node.get("anyOf", ()) if choice != {"type": "null"}]) == 1:
        return _inlined({key: value for key, value in node.items() if key != "anyOf"} | choices[0], definitions)
    if sorted(choice.get("type", "") for choice in choices) == ["array", "string"]:
        # One string may stand for a list of them. Some providers refuse a choice of types, so only the list is shown.
        return _inlined(next(choice for choice in choices if choice["type"] == "array"), definitions)
    node = {
        key: value
        for key, value in node.items()
        if key != "title" and not (key in ("default", "required") and value in _EMPTY)
    }
    if choices and "type" not in node:
        node["anyOf"] = [_inlined(choice, definitions) for choice in choices]
    if "enum" in node:
        node.setdefault("type", "string")
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")[0]
    if "items" in node:
        node["items"] = _inlined(node["items"], definitions)
    if "properties" in node:
        node["properties"] = {name: _inlined(child, definitions) for name, child in node["properties"].items()}
    return node


def operation_schema() -> Record:
    choices = []
    for operation in OPERATIONS.values():
        schema = schema_of(operation) | {"description": inspect.getdoc(operation)}
        choices.append(schema | {"additionalProperties": issubclass(operation, OpenOperation)})
    return {"properties": {"op": {"type": "string", "enum": list(OPERATIONS)}}, "required": ["op"], "anyOf": choices}


def record_schemas() -> dict[str, Record]:
    """The fields of each kind of element, and of the other records."""
    schemas = {name: kind.schema for name, kind in KINDS.items()} | PLAIN_SCHEMAS
    return {name: schema_of(schema.fields)["properties"] for name, schema in schemas.items()}


def brief(schema: Record) -> Record:
    if "type" not in schema and "anyOf" in schema:
        return {"anyOf": [brief(choice) for choice in schema["anyOf"]]}
    schema = {key: schema[key] for key in _BRIEF_KEYS if key in schema} | (
        {"additionalProperties": True} if "anyOf" in schema else {}
    )
    if "items" in schema:
        schema["items"] = brief(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: brief(child) for name, child in schema["properties"].items()}
    return schema


def listing(tool: Tool) -> Record:
    """A tool as MCP lists it."""
    schema = brief(schema_of(tool.arguments))
    for name in (*_UNLISTED.get(tool.name, ()), *(() if tool.writes else ("agentId",))):
        del schema["properties"][name]
    hints = {name: value for name, value in annotations_of(tool).items() if _MCP_DEFAULTS.get(name, value) != value}
    if hints.get("readOnlyHint"):
        hints.pop("destructiveHint", None)
    elif tool.destructive:
        hints["destructiveHint"] = True  # The default, but worth saying.
    description = " ".join(tool.description.split())
    return {
        "name": tool.name,
        "description": description,
        "inputSchema": schema,
        "annotations": hints,
    }
