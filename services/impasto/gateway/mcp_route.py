"""The /mcp route. The SDK takes over a second and 40 MB to import, so it is loaded by the first MCP request."""

import asyncio
import contextvars
from importlib import import_module
from typing import Any
from urllib.parse import parse_qs

from litestar.types import Receive, Scope, Send

from impasto.canvas.refusal import invalid
from impasto.client.design_guide import is_for_design
from impasto.tools.registry import toolsets_named
from impasto.tools.toolbox import Toolbox

SDK_MODULES = ("impasto.gateway.mcp_endpoint", "impasto.gateway.mcp_exchange")
"""Those here that import the SDK."""


class McpRoute:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._apps: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._task: asyncio.Task[None] | None = None

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            raise invalid("METHOD_NOT_ALLOWED", "This server pushes no MCP messages.", "POST each request.")
        toolsets = ",".join(parse_qs(scope["query_string"].decode("latin-1")).get("toolsets", ()))
        toolsets_named(toolsets.split(","))
        self._task = self._task or asyncio.create_task(self._run(), context=contextvars.Context())
        await (await asyncio.shield(self._apps))[is_for_design(toolsets)](scope, receive, send)

    async def _run(self) -> None:
        try:
            endpoint = await asyncio.to_thread(import_module, SDK_MODULES[0])
        except ImportError as error:
            self._apps.set_exception(error)
            return
        # A server's instructions are fixed, and those for design are longer.
        async with (
            endpoint.serving(self._toolbox, for_design=False) as plain,
            endpoint.serving(self._toolbox, for_design=True) as for_design,
        ):
            self._apps.set_result((plain, for_design))
            await asyncio.Event().wait()
