"""The HTTP application. It serves the `ROUTES` of every module here."""

import pkgutil
from importlib import import_module
from typing import Any

import structlog
from litestar import Litestar, Response
from litestar.datastructures import State
from litestar.exceptions import HTTPException
from litestar.types import ASGIApp, Receive, Scope, Send

from impasto import gateway as package
from impasto import metrics
from impasto.canvas.refusal import Refusal, internal, invalid
from impasto.canvas.values import Record
from impasto.gateway import openapi, thumbnails
from impasto.gateway.context import AnyRequest, Gateway
from impasto.gateway.envelopes import response, send_envelope
from impasto.gateway.guard import Guard
from impasto.gateway.mcp_route import SDK_MODULES, McpRoute
from impasto.gateway.rationing import rationed
from impasto.gateway.tool_routes import CALL_PATH, call_tool
from impasto.gateway.tunnel import Tunnel

_CODES = {404: "NOT_FOUND", 405: "METHOD_NOT_ALLOWED", 413: "TOO_LARGE"}
_SMALL_BODY = 64 * 1024
_HUNG_UP = "client disconnected prematurely"
"""Litestar counts this as the server's fault. A client that gives up while a node waits for its lease causes it."""

_log = structlog.get_logger()


def all_routes() -> list[Any]:
    names = (found.name for found in pkgutil.iter_modules(package.__path__, "impasto.gateway."))
    modules = (import_module(name) for name in names if name not in SDK_MODULES)
    return [route for module in modules for route in getattr(module, "ROUTES", ())]


def create_app(gateway: Gateway, host: str) -> ASGIApp:
    app = Litestar(
        all_routes(),
        state=State({"gateway": gateway, "thumbnails": thumbnails.Thumbnails(gateway.engine.cluster)}),
        exception_handlers={Exception: _as_envelope},
        openapi_config=openapi.CONFIG,
        request_max_body_size=_SMALL_BODY,
        logging_config=None,
    )

    served = Tunnel(app, gateway) if gateway.engine.cluster.is_shared else app
    mcp = McpRoute(gateway.toolbox)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        """Tool calls, MCP's too, go round Litestar, whose layers would add a quarter to their cost."""
        if scope.get("method") == "POST" and (called := CALL_PATH.fullmatch(scope["path"])):
            answering = call_tool(gateway.toolbox, called[1], scope, receive, send)
        elif "method" in scope and scope["path"].rstrip("/") == "/mcp":
            answering = mcp.serve(scope, receive, send)
        else:
            return await served(scope, receive, send)
        try:
            await answering
        except Exception as error:
            await send_envelope(send, _envelope_of(error, scope))

    return Guard(rationed(route), gateway.tokens, gateway.toolbox.services.url, host)


def _as_envelope(request: AnyRequest, error: Exception) -> Response[Record]:
    return response(_envelope_of(error, request.scope))


def _envelope_of(error: Exception, scope: Scope) -> Record:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, RecursionError):
        refusal = invalid("INVALID_JSON", "The JSON is nested too deeply.", "/openapi.json describes the routes.")
    elif isinstance(error, HTTPException) and (error.status_code < 500 or error.detail == _HUNG_UP):
        causes = (
            "".join(f" {cause.get('key')}: {cause.get('message')}." for cause in error.extra)
            if isinstance(error.extra, list)
            else ""
        )
        reason = f"{error.detail.rstrip('.')}.{causes}"[:500]
        refusal = invalid(
            _CODES.get(error.status_code, "INVALID_ARGUMENTS"), reason, "/openapi.json describes the routes."
        )
    else:
        _log.error("route_crashed", path=scope["path"], exc_info=error)
        refusal = internal()
    metrics.REFUSALS.add(refusal.code)
    return refusal.envelope()
