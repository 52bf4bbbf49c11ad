"""Start-up time, and the resident memory of all of the server's Python processes together."""

import time
from collections.abc import Iterator

from loadtests.harness import ROUNDS, Row, family, figure, impasto, milliseconds, spread
from tests.support.mcp import over_http
from tests.support.operations import grid
from tests.support.server import Server, eventually
from tests.support.stores import eventually_projected, sql
from tests.support.yjs import Client


def megabytes(server: Server) -> str:
    python = [process for process in family(server.process.pid) if process.name().startswith("python")]
    sizes = [process.memory_info().rss / 1e6 for process in python]
    return f"{figure(sum(sizes))} MB ({' + '.join(map(figure, sizes))})"


def measure() -> Iterator[Row]:
    with impasto() as server:
        yield {"what": "memory, just started", "result": megabytes(server)}
        canvas = server.owner.create()
        boxes = grid(10_000)
        canvas.edit(*boxes[:5000])
        canvas.edit(*boxes[5000:])
        client = Client(canvas).connect()
        eventually(lambda: sql(server, "SELECT canvas FROM snapshots"), 120)
        time.sleep(1)
        yield {"what": "memory, 10,000 elements open over /sync", "result": megabytes(server)}
        with over_http(canvas) as mcp:
            mcp.call("read_canvas", canvasId=canvas.id)
        yield {"what": "the same, once MCP over HTTP has been used", "result": megabytes(server)}
        client.disconnect()
        for name, end in (("a stop", server.stop), ("kill -9", server.kill)):
            times = [(end(), milliseconds(server.start))[1] for _ in range(ROUNDS)]
            yield {"what": f"start after {name}, ms", "result": spread(times)}
    with impasto("--idle-seconds", "1") as server:
        canvases = [server.owner.create() for _ in range(1000)]
        for round_number in (1, 2, 3):
            for canvas in canvases:
                Client(canvas).connect().disconnect()
            eventually(lambda: server.owner.get("/api/status")["openCanvases"] == 0)
            eventually_projected(server)
            yield {
                "what": f"memory, 1,000 canvases opened and closed, round {round_number}",
                "result": megabytes(server),
            }
