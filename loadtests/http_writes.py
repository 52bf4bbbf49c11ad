"""Writes a second over HTTP, each adding one box."""

from collections.abc import Iterator

from loadtests.harness import ROUNDS, Row, excalidraw_server, impasto, run_node, spread

BOX = {"x": 10, "y": 20, "width": 120, "height": 60, "text": "A label"}
JSON = {"content-type": "application/json"}


def ours(callers: int, writes: int) -> float:
    with impasto() as server:
        agent = server.agent().create()
        body = {"canvasId": agent.id, "operations": [{"op": "add", "kind": "shape", **BOX}]}
        headers = JSON | {"authorization": f"Bearer {agent.token}"}
        url = f"{server.url}/api/tools/edit_canvas"
        rate = run_node("http_writes.mjs", url=url, headers=headers, body=body, callers=callers, writes=writes)
        assert agent.revision() == 1 + writes * 6 // 5
        return float(rate)


def theirs(callers: int, writes: int) -> float:
    with excalidraw_server() as (port, _):
        url, body = f"http://127.0.0.1:{port}/api/elements", {"type": "rectangle", **BOX}
        return float(run_node("http_writes.mjs", url=url, headers=JSON, body=body, callers=callers, writes=writes))


def measure() -> Iterator[Row]:
    for callers, writes in ((1, 5_000), (32, 30_000)):
        rounds = [(ours(callers, writes), theirs(callers, writes)) for _ in range(ROUNDS)]
        yield {
            "callers": callers,
            "Impasto, durable": spread([own for own, _ in rounds]),
            "mcp-excalidraw-server, in memory": spread([other for _, other in rounds]),
            "ratio": spread([own / other for own, other in rounds]),
        }
