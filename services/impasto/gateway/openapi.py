"""The OpenAPI document: Litestar's account of the routes, and an entry for each tool from the registry.

Litestar cannot see what a route reads or writes by itself, so such a route says it in its decorator: `takes` is the
struct or the media type of its body, `asks` the structs of its query, and `gives` the media types of its file.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

import msgspec
from litestar import Litestar, Response, get
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme
from litestar.routes import HTTPRoute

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

_JSON = "application/json"
_TEXT = {"type": "string"}
_ANSWER = {
    "type": "object",
    "required": ["ok"],
    "properties": {"ok": {"const": True}, "revision": {"type": "integer"}, "turnId": {"type": ["string", "null"]}},
}
_REFUSAL = {
    "type": "object",
    "required": ["ok", "kind", "code", "reason", "hint"],
    "properties": {
        "ok": {"const": False},
        "kind": {"enum": ["invalid", "blocked", "failed", "internal"]},
        **dict.fromkeys(("code", "reason", "hint"), _TEXT),
        "retryAfter": {"type": "number", "description": "Seconds to wait. Nothing was done."},
    },
}
_REFUSED = {
    400: "The request is wrong",
    401: "The token is missing, unknown or revoked",
    403: "The token, Host or Origin is not allowed this",
    404: "There is no such route, canvas or other thing",
    405: "The route does not take this method",
    409: "The canvas's state forbids it, or it waits for approval",
    413: "The request is past a limit of size",
    429: "The token is past a limit of rate",
    500: "The server hit a bug",
    503: "Something that the server depends on failed or is busy",
}


def _content(media_type: str, schema: Record) -> Record:
    return {"content": {media_type: {"schema": schema}}}


def _file(media_type: str) -> Record:
    return {"type": "object"} if media_type == _JSON else {"type": "string", "format": "binary"}


def _body(takes: type | str) -> Record:
    content = _content(takes, _file(takes)) if isinstance(takes, str) else _content(_JSON, schema_of(takes))
    return {"required": True, **content}


def _responses(media_types: list[str]) -> Record:
    content = {name: {"schema": _file(name)} for name in media_types} or _content(_JSON, _ANSWER)["content"]
    refusals = {str(status): {"$ref": f"#/components/responses/{status}"} for status in _REFUSED}
    return {"200": {"description": "Done", "content": content}, **refusals}


def _of_tool(tool: Tool) -> Record:
    return {
        "operationId": tool.name,
        "summary": tool.summary,
        "description": tool.description,
        "tags": tool.toolsets,
        "requestBody": _body(tool.arguments),
        "responses": _responses([]),
    }


def _complete(operation: Record, said: Mapping[str, Any]) -> None:
    operation["responses"] = _responses(list(said.get("gives", ())))
    if "takes" in said:
        operation["requestBody"] = _body(said["takes"])
    for struct in said.get("asks", ()):
        fields = schema_of(struct)["properties"].items()
        # The path names the format.
        operation["parameters"] += [{"name": k, "in": "query", "schema": v} for k, v in fields if k != "format"]


def _described(app: Litestar) -> Record:
    spec = app.openapi_schema.to_schema()
    for route in app.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            for method in handler.http_methods:
                if operation := spec["paths"].get(route.path_format, {}).get(method.lower()):
                    _complete(operation, handler.opt)
    refusal = _content(_JSON, {"$ref": "#/components/schemas/Refusal"})
    spec["components"]["schemas"]["Refusal"] = _REFUSAL
    spec["components"]["responses"] = {str(status): {"description": why, **refusal} for status, why in _REFUSED.items()}
    spec["paths"] = {f"/api/tools/{name}": {"post": _of_tool(tool)} for name, tool in TOOLS.items()} | spec["paths"]
    return spec


_documents: dict[Litestar, bytes] = {}
_making = asyncio.Lock()


@get("/openapi.json", include_in_schema=False)
async def document(request: AnyRequest) -> Response[bytes]:
    """Anyone may ask for it, so it is made once."""
    async with _making:
        if request.app not in _documents:
            _documents[request.app] = msgspec.json.encode(await asyncio.to_thread(_described, request.app))
    return Response(_documents[request.app], media_type=_JSON)


ROUTES = [document]
