"""The delay from one editor to another, with each editor making 30 edits a second."""

from collections.abc import Iterator

from loadtests.harness import ROUNDS, Row, cpu_seconds, impasto, peer, run_node, spread
from tests.support.stores import eventually_projected
from tests.support.yjs import sync_url

LOAD = {"rate": 30, "seconds": 6, "warmUp": 2}


def ours(editors: int) -> dict[str, float]:
    with impasto() as server:
        canvas = server.owner.create()
        eventually_projected(server)
        before = cpu_seconds(server.process.pid)
        result = run_node(
            "editors.mjs", url=f"{sync_url(canvas)}/{canvas.id}?token={canvas.token}", editors=editors, **LOAD
        )
        assert canvas.revision() == 2 + result["edits"], "Every edit must be an event."
        eventually_projected(server)
        return result | {"cpu": cpu_seconds(server.process.pid) - before}


def hocuspocus(editors: int, **environment: str) -> dict[str, float]:
    with peer("hocuspocus.mjs", **environment) as (port, pid):
        before = cpu_seconds(pid)
        result = run_node("editors.mjs", url=f"ws://127.0.0.1:{port}", hocuspocus=True, editors=editors, **LOAD)
        return result | {"cpu": cpu_seconds(pid) - before}


SERVERS = {
    "Impasto, durable": ours,
    "Hocuspocus as it ships, in memory": hocuspocus,
    "Hocuspocus with a 16 ms flush, in memory": lambda editors: hocuspocus(editors, FLUSH_DELAY="16"),
}


def measure() -> Iterator[Row]:
    for editors in (10, 50, 200):
        rounds = [{name: run(editors) for name, run in SERVERS.items()} for _ in range(ROUNDS)]
        for name in SERVERS:
            results = [results[name] for results in rounds]
            yield {
                "editors": editors,
                "server": name,
                "median, ms": spread([result["p50"] for result in results]),
                "p99, ms": spread([result["p99"] for result in results]),
                "CPU per edit, µs": spread([result["cpu"] / result["edits"] * 1e6 for result in results]),
            }
