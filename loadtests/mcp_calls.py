"""The median MCP call that adds a labelled box, in milliseconds, from the official TypeScript client.

The peer serves MCP over stdio alone, so both of Impasto's transports are held against that.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from loadtests.harness import HERE, ROUNDS, Ratio, Row, excalidraw_server, impasto, node, run_node, spread
from tests.support.server import User

CALLS = 1_000
PEER = "mcp-excalidraw-server"
MODES = {"legacy": "2025, the client's default", "auto": "2026-07-28"}


@contextmanager
def peer_program() -> Iterator[tuple[str, dict[str, Any]]]:
    """The URL of its canvas, and how a client starts its MCP server."""
    with excalidraw_server() as (port, _), tempfile.TemporaryDirectory(prefix="impasto-peer-") as home:
        url = f"http://127.0.0.1:{port}"
        settings = {"EXPRESS_SERVER_URL": url, "EXCALIDRAW_NO_AUTOSTART": "1", "HOME": home}
        script = HERE / "node_modules" / PEER / "dist" / "index.js"
        yield url, {"command": node(), "args": [str(script)], "env": settings, "cwd": home}


def own_program(agent: User) -> dict[str, Any]:
    canvas = ["--canvas", agent.id] if agent.id else []
    arguments = ["-m", "impasto", "mcp", "--data", str(agent.server.path), *canvas]
    return {"command": sys.executable, "args": arguments, "env": {"IMPASTO_TOKEN": agent.token}}


def medians(mode: str) -> list[float]:
    with impasto() as server, peer_program() as (_, peer):
        piped, posted = server.agent().create(), server.agent().create()
        headers = {"authorization": f"Bearer {posted.token}"}
        servers = [
            {"tool": "create_element", "program": peer},
            {"tool": "edit_canvas", "program": own_program(piped)},
            {"tool": "edit_canvas", "url": f"{server.url}/mcp?canvas={posted.id}", "headers": headers},
        ]
        found = run_node("mcp_calls.mjs", servers=servers, mode=mode, calls=CALLS)
        assert piped.revision() == posted.revision() == 1 + 2 * CALLS
        return found


def measure() -> Iterator[Row]:
    for mode, protocol in MODES.items():
        theirs, *ours = zip(*(medians(mode) for _ in range(ROUNDS)), strict=True)
        yield {"protocol": protocol, "server": f"{PEER}, in memory", "median, ms": spread(theirs), "ratio": ""}
        for transport, times in zip(("stdio", "HTTP"), ours, strict=True):
            ratios = [other / own for other, own in zip(theirs, times, strict=True)]
            yield {
                "protocol": protocol,
                "server": f"Impasto over {transport}, durable",
                "median, ms": spread(times),
                "ratio": Ratio(f"an MCP call over {transport}, protocol {protocol[:4]}", PEER, ratios, 1),
            }
