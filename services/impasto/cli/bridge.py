"""MCP over stdio, relayed to the server of a data folder."""

import asyncio
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from impasto.canvas.refusal import Refusal, blocked, failed
from impasto.cli.local import default_agent_token, ensure_server
from impasto.cli.pipes import open_pipes
from impasto.cli.relay import Link
from impasto.client.api import Api, Envelope, call_target
from impasto.embedded.folder import DataFolder

if TYPE_CHECKING:
    from impasto.cli.scenes import Scenes


class Bridge:
    def __init__(
        self,
        folder: DataFolder,
        token: str | None,
        canvas: str | None,
        toolsets: str,
        project: Path | None = None,
        instance: str | None = None,
    ) -> None:
        self._folder, self._token, self._canvas, self._toolsets = folder, token and token.strip(), canvas, toolsets
        self._instance = instance or secrets.token_hex(2)
        self._links: list[Link] = []
        """Those that no call is using."""
        self.scenes: Scenes | None = None
        if project is not None:
            from impasto.cli import scenes

            self.scenes = scenes.Scenes(project, self._send)

    async def run(self) -> None:
        # The first start installs PostgreSQL. The handshake does not wait for that, or the client would give up.
        starting = asyncio.get_running_loop().run_in_executor(
            None, self._request, lambda api: api.request("GET", "/healthz")
        )
        from mcp.server.stdio import stdio_server

        from impasto.client.design_guide import is_for_design
        from impasto.client.mcp_server import build_server

        server = build_server(self._list_tools, self._call_tool, for_design=is_for_design(self._toolsets or ""))
        async with stdio_server(*await open_pipes()) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        await starting

    async def _list_tools(self, _: object) -> list[dict[str, Any]]:
        from mcp import MCPError
        from mcp.types import INVALID_REQUEST

        answer = await asyncio.to_thread(
            self._request, lambda api: api.request("GET", "/api/tools", toolsets=self._toolsets)
        )
        if not answer["ok"]:
            raise MCPError(INVALID_REQUEST, f"{answer['reason']} {answer['hint']}")
        return [tool if self.scenes is None else self.scenes.listed(tool) for tool in answer["tools"]]

    async def _call_tool(self, _: object, name: str, arguments: dict[str, Any]) -> Envelope:
        tool, given = name, arguments
        if name == "call_tool" and isinstance(inner := arguments.get("arguments", {}), dict):
            shared = {key: value for key, value in arguments.items() if key not in ("name", "arguments")}
            tool, given = arguments.get("name", ""), shared | inner
        if self.scenes is not None and tool in self.scenes.TOOLS:
            return await asyncio.to_thread(self.scenes.call, tool, given)
        try:
            link = await self._link()
            reply = await link.post(call_target(name, self._canvas, self._instance), _encoded(arguments))
        except (Refusal, OSError) as error:
            return _envelope_of(error)
        self._links.append(link)
        return msgspec.json.decode(reply, type=Envelope)

    async def _link(self) -> Link:
        while self._links:
            if (link := self._links.pop()).is_usable():
                return link
            link.close()
        return await Link.open(*await asyncio.to_thread(self._server))

    def _send(self, name: str, arguments: dict[str, Any]) -> Envelope:
        return self._request(lambda api: api.call(name, _encoded(arguments), self._canvas, self._instance))

    def _request(self, send: Callable[[Api], Envelope]) -> Envelope:
        try:
            return send(Api(*self._server()))
        except (Refusal, OSError) as error:
            return _envelope_of(error)

    def _server(self) -> tuple[str, str]:
        """Its URL and a token. It is looked up for each connection, because it may have stopped or moved."""
        info = ensure_server(self._folder)
        self._token = self._token or default_agent_token(self._folder, info)
        if not (self._token.isascii() and self._token.isprintable()):
            raise blocked("UNAUTHENTICATED", "The token has characters that no token has.", "Copy it again.")
        return info.url, self._token


def _encoded(arguments: dict[str, Any]) -> bytes:
    return json.dumps(arguments).encode()  # Unlike msgspec, it passes NaN on for the server to refuse.


def _envelope_of(error: Refusal | OSError) -> Envelope:
    if isinstance(error, Refusal):
        return error.envelope()
    reason = f"The server went away during this call ({error}), which may or may not have taken effect."
    return failed("OUTCOME_UNKNOWN", reason, "Read the canvas, or repeat the call with the same requestId.").envelope()
