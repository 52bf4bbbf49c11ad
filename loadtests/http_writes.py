"""Writes a second over HTTP and gRPC, each adding one labelled box. The peer has only HTTP."""

import base64
from collections.abc import Callable, Iterator
from functools import partial

from google.protobuf import json_format

from impasto.gateway.grpc_messages import SERVICE, request_class
from loadtests.harness import ROUNDS, Ratio, Row, cpu_seconds, excalidraw_server, impasto, run_node, spread
from tests.support.stores import eventually_projected

BOX = {"x": 10, "y": 20, "width": 120, "height": 60, "text": "A label"}
JSON = {"content-type": "application/json"}
PEER = "mcp-excalidraw-server"

Result = tuple[float, float]
"""Writes a second, and microseconds of CPU for each."""


def timed(pid: int, script: str, writes: int, settle: Callable[[], object] = bool, **options: object) -> Result:
    """A fifth as many writes go first, to warm up."""
    before = cpu_seconds(pid)
    rate = run_node(script, writes=writes, **options)
    settle()
    return rate, (cpu_seconds(pid) - before) / (writes * 1.2) * 1e6


def ours(interface: str, callers: int, writes: int) -> Result:
    with impasto() as server:
        agent = server.agent().create()
        body = {"canvasId": agent.id, "operations": [{"op": "add", "kind": "shape", **BOX}]}
        headers = {"authorization": f"Bearer {agent.token}"}
        run = partial(timed, server.process.pid, callers=callers, settle=partial(eventually_projected, server))
        if interface == "HTTP":
            url = f"{server.url}/api/tools/edit_canvas"
            result = run("http_writes.mjs", writes, url=url, headers=headers | JSON, body=body)
        else:
            request = json_format.ParseDict(body, request_class(SERVICE.methods_by_name["EditCanvas"])())
            message, (host, port) = base64.b64encode(request.SerializeToString()).decode(), server.grpc.split(":")
            path = f"/{SERVICE.full_name}/EditCanvas"
            result = run("grpc_writes.mjs", writes, host=host, port=port, path=path, headers=headers, message=message)
        assert agent.revision() == 1 + writes * 6 // 5
        return result


def theirs(callers: int, writes: int) -> Result:
    with excalidraw_server() as (port, pid):
        url, body = f"http://127.0.0.1:{port}/api/elements", {"type": "rectangle", **BOX}
        return timed(pid, "http_writes.mjs", writes, url=url, headers=JSON, body=body, callers=callers)


def measure() -> Iterator[Row]:
    for callers, writes in ((1, 3_000), (32, 30_000)):
        rounds = [
            {
                "HTTP": ours("HTTP", callers, writes),
                PEER: theirs(callers, writes),
                "gRPC": ours("gRPC", callers, writes),
            }
            for _ in range(ROUNDS)
        ]
        for name in (PEER, "HTTP", "gRPC"):
            ratios = [results[name][0] / results[PEER][0] for results in rounds]
            ratio = (
                spread(ratios) if callers == 1 else Ratio(f"writes a second over {name}, 32 callers", PEER, ratios, 2)
            )
            yield {
                "callers": callers,
                "server": f"{PEER}, in memory" if name == PEER else f"Impasto over {name}, durable",
                "writes a second": spread([results[name][0] for results in rounds]),
                "CPU per write, µs": spread([results[name][1] for results in rounds]),
                "ratio": "" if name == PEER else ratio,
            }
