"""The OpenAPI document: Litestar's account of the routes, and an entry for each tool from the registry."""

from litestar import get
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme

from impasto import __version__
from impasto.canvas.values import Record
from impasto.gateway.context import AnyRequest
from impasto.tools.registry import TOOLS, Tool
from impasto.tools.schemas import schema_of

CONFIG = OpenAPIConfig(
    "Impasto",
    __version__,
    components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
    security=[{"token": []}],
    render_plugins=[],
)

_TEXT = {"type": "string"}
_ANSWER = {
    "type": "object",
    "required": ["ok"],
    "properties": {"ok": {"const": True}, "revision": {"type": "integer"}, "turnId": _TEXT},
}
_REFUSAL = {
    "type": "object",
    "required": ["ok", "kind", "code", "reason", "hint"],
    "properties": {
        "ok": {"const": False},
        "kind": {"enum": ["invalid", "blocked", "failed", "internal"]},
        **dict.fromkeys(("code", "reason", "hint"), _TEXT),
    },
}


def _json(schema: Record) -> Record:
    return {"content": {"application/json": {"schema": schema}}}


def _operation(tool: Tool) -> Record:
    return {
        "operationId": tool.name,
        "summary": tool.summary,
        "description": tool.description,
        "tags": tool.toolsets,
        "requestBody": {"required": True, **_json(schema_of(tool.arguments))},
        "responses": {
            "200": {"description": "Done", **_json(_ANSWER)},
            "default": {"description": "Refused", **_json(_REFUSAL)},
        },
    }


@get("/openapi.json", include_in_schema=False, sync_to_thread=True)
def document(request: AnyRequest) -> Record:
    spec = request.app.openapi_schema.to_schema()
    return spec | {
        "paths": {f"/api/tools/{name}": {"post": _operation(tool)} for name, tool in TOOLS.items()} | spec["paths"]
    }


ROUTES = [document]
