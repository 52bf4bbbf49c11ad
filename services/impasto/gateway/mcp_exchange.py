"""Answering one request of MCP's 2025 protocol with no session.

The SDK's stateless mode starts and ends a session for each, with its tasks and streams, which takes longer than
most tools do. This hands the request straight to the SDK's runner, as its own entry for the 2026 protocol does.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.connection import Connection
from mcp.server.runner import ServerRunner
from mcp.server.streamable_http import check_accept_headers
from mcp.server.transport_security import DEFAULT_MAX_REQUEST_BODY_SIZE
from mcp.shared.exceptions import MCPError, NoBackChannelError
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER
from mcp.shared.jsonrpc_dispatcher import handler_exception_to_error_data
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from impasto.gateway.bodies import receive_body

_JSON = "application/json"


@dataclass
class _Exchange:
    """The SDK's `DispatchContext`. The answer is all that can go back to the client."""

    request_id: types.RequestId
    message_metadata: ServerMessageMetadata
    cancel_requested: anyio.Event = field(default_factory=anyio.Event)
    transport = TransportContext(kind="streamable-http", can_send_request=False)
    can_send_request = False

    async def send_raw_request(self, method: str, params: Mapping[str, Any] | None, opts: Any = None) -> Any:
        raise NoBackChannelError(method)

    async def notify(self, method: str, params: Mapping[str, Any] | None, opts: Any = None) -> None:
        pass

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        pass


def without_sessions(server: Server[Any], otherwise: ASGIApp) -> ASGIApp:
    """`otherwise` gets the handshake, notifications, the 2026 protocol, and all that is to be refused."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if (version := _version_if_plain(request)) is None:
            return await otherwise(scope, receive, send)
        body = await receive_body(scope, receive, DEFAULT_MAX_REQUEST_BODY_SIZE)  # type: ignore[arg-type]
        try:
            asked = types.JSONRPCRequest.model_validate_json(body)
        except ValidationError:
            unread: list[Message] = [{"type": "http.request", "body": body}]

            async def again() -> Message:
                return unread.pop() if unread else await receive()

            return await otherwise(scope, again, send)
        answer = (await _answer(server, version, request, asked)).model_dump_json(by_alias=True, exclude_unset=True)
        return await Response(answer, media_type=_JSON)(scope, receive, send)

    return serve


def _version_if_plain(request: Request) -> str | None:
    headers = request.headers
    version, size = headers.get(MCP_PROTOCOL_VERSION_HEADER), int(headers.get("content-length", 0))
    is_plain = version in HANDSHAKE_PROTOCOL_VERSIONS and 0 < size <= DEFAULT_MAX_REQUEST_BODY_SIZE
    return version if is_plain and headers.get("content-type") == _JSON and check_accept_headers(request)[0] else None


async def _answer(
    server: Server[Any], version: str, request: Request, asked: types.JSONRPCRequest
) -> types.JSONRPCResponse | types.JSONRPCError:
    runner = ServerRunner(server, Connection.from_envelope(version, None, None), {})
    exchange = _Exchange(asked.id, ServerMessageMetadata(request_context=request))
    try:
        result = await runner.on_request(exchange, asked.method, asked.params)
    except (MCPError, ValidationError) as error:
        explained = handler_exception_to_error_data(error)
        assert explained is not None
        return types.JSONRPCError(jsonrpc="2.0", id=asked.id, error=explained)
    return types.JSONRPCResponse(jsonrpc="2.0", id=asked.id, result=result)
