"""The official MCP client, for tests that are not async."""

import json
import sys
from contextlib import ExitStack, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


class Mcp:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def result(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        envelope = json.loads(result.content[0].text)
        assert result.is_error != envelope["ok"]
        return envelope


@contextmanager
def _session(make_server, **options):
    with start_blocking_portal() as portal, ExitStack() as stack:
        client = Client(
            make_server(lambda manager: stack.enter_context(portal.wrap_async_context_manager(manager))), **options
        )
        yield Mcp(portal, stack.enter_context(portal.wrap_async_context_manager(client)))


def over_http(user, query="", verify=True, **options):
    def transport(enter):
        headers = {"authorization": f"Bearer {user.token}"}
        http = httpx2.AsyncClient(headers=headers, timeout=120, verify=verify, trust_env=False)
        return streamable_http_client(f"{user.server.url}/mcp{query}", http_client=enter(http))

    return _session(transport, **options)


def over_stdio(data=None, *options, **parameters):
    parameters = parameters or {
        "command": sys.executable,
        "args": ["-m", "impasto", "mcp", "--data", str(data), *options],
    }
    return _session(lambda _: StdioServerParameters(**parameters))
