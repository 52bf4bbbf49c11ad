"""The tools that a model is shown, with schemas in the part of JSON Schema that every provider takes."""

from functools import cache

from impasto.canvas.values import Record
from impasto.models.wire import ToolSpec
from impasto.tools.registry import TOOLS, Tool
from impasto.tools.schemas import brief, record_schemas, schema_of

SNAPSHOT = "get_canvas_snapshot"

_TOOLSETS = {"core", "blocks"}
_LEFT_OUT = {"list_canvases", "create_canvas", "create_workspace", "import_file", "get_changes", "get_design_guide"}
"""They lead away from this canvas, or give what the model has already. call_tool reaches every other tool."""
_SET_BY_THE_LOOP = {"canvasId", "agentId", "turnId", "requestId", "propose"}
_KEYWORDS = ("type", "description", "properties", "required", "items", "enum", "anyOf", "additionalProperties")
_COMMON_FIELDS = ("x", "y", "width", "height", "text", "shape", "fill", "stroke", "color", "fontSize")
_LONGEST_DESCRIPTION = 1024
"""Some of OpenAI's models, and Azure's, refuse a tool with a longer one. An argument's has no such limit."""


@cache
def offered(*, images: bool) -> list[ToolSpec]:
    shown = (tool for tool in TOOLS.values() if _TOOLSETS.intersection(tool.toolsets) and not tool.deprecated)
    return [_spec(tool) for tool in shown if tool.name not in _LEFT_OUT and (images or tool.name != SNAPSHOT)]


def _spec(tool: Tool) -> ToolSpec:
    schema = _portable(schema_of(tool.arguments))
    required = schema.get("required", ())
    schema["properties"] = {
        name: child for name, child in schema["properties"].items() if name not in _SET_BY_THE_LOOP or name in required
    }
    if tool.name == "edit_canvas":
        schema["properties"]["operations"]["items"] = _operation(schema["properties"]["operations"]["items"])
    description = " ".join(tool.description.split())
    if len(description) > _LONGEST_DESCRIPTION:
        first = schema["properties"][required[0]]
        first["description"] = f"{description} {first.get('description', '')}".strip()
        description = f"{description.partition('. ')[0]}. See `{required[0]}`."
    return ToolSpec(tool.name, description, schema)


def _operation(schema: Record) -> Record:
    """One open object in place of a choice of twenty. Some models write only the fields that it names."""
    fields: Record = {name: brief(record_schemas()["shape"][name]) for name in _COMMON_FIELDS}
    for choice in schema["anyOf"]:
        for name, child in choice["properties"].items():
            known = fields.setdefault(name, brief(child))
            if known != brief(child):
                fields[name] = {"type": known["type"]} if known.get("type") == child.get("type") == "string" else known
    fields = {"op": schema["properties"]["op"]} | {name: fields[name] for name in fields if name != "op"}
    return _portable({"type": "object", "properties": fields, "required": ["op"], "additionalProperties": True})


def _portable(schema: Record) -> Record:
    """Bounds and patterns are left to the pipeline, whose refusal names them."""
    node = {keyword: schema[keyword] for keyword in _KEYWORDS if keyword in schema}
    if "enum" in node and not all(isinstance(value, str) and value for value in node["enum"]):
        choices = node.pop("enum")  # Gemini takes only words as choices.
        node["type"] = "string" if isinstance(choices[0], str) else "number"
        node["description"] = f"{node.get('description', '')} One of {choices}.".strip()
    if "anyOf" in node:
        node["anyOf"] = [_portable(choice) for choice in node["anyOf"] if choice.get("type") != "null"]
    elif "type" not in node:
        node["anyOf"] = [{"type": kind} for kind in ("string", "number", "boolean")]
    if node.get("type") == "array":
        node["items"] = _portable(node.get("items") or {})
    if node.get("type") == "object":
        # Gemini writes {} for an object that names no field, unless it is said to be open.
        is_open = node.pop("additionalProperties", not node.get("properties")) is not False
        node["properties"] = {name: _portable(child) for name, child in node.get("properties", {}).items()}
        node |= {"additionalProperties": True} if is_open else {}
    return node
