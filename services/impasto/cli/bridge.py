"""MCP over stdio, relayed to the server of a data folder."""

import asyncio
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from impasto.canvas.refusal import Refusal, failed
from impasto.cli.local import default_agent_token, ensure_server
from impasto.client.api import Api, Envelope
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
        self._folder, self._token, self._canvas, self._toolsets = folder, token, canvas, toolsets
        self._instance = instance or secrets.token_hex(2)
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
        async with stdio_server() as (incoming, outgoing):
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
        return await asyncio.to_thread(self._send, name, arguments)

    def _send(self, name: str, arguments: dict[str, Any]) -> Envelope:
        body = json.dumps(arguments).encode()  # Unlike msgspec, it passes NaN on for the server to refuse.
        return self._request(lambda api: api.call(name, body, self._canvas, self._instance))

    def _request(self, send: Callable[[Api], Envelope]) -> Envelope:
        """The server is looked up each time, because it may have stopped or moved to another port."""
        try:
            info = ensure_server(self._folder)
            self._token = self._token or default_agent_token(self._folder, info)
            return send(Api(info.url, self._token))
        except Refusal as refusal:
            return refusal.envelope()
        except OSError as error:
            reason = f"The server went away during this call ({error}), which may or may not have taken effect."
            return failed(
                "OUTCOME_UNKNOWN", reason, "Read the canvas, or repeat the call with the same requestId."
            ).envelope()
