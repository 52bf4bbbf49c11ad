"""Presenting and updating, stored durably; serialising state; and a chart that is updated 100,000 times."""

import asyncio
import itertools
import json
import os
import statistics
import time
from collections.abc import Iterator

import psutil
import uvloop
from playwright.sync_api import expect, sync_playwright
from websockets.asyncio.client import connect

from impasto.canvas.kinds.present.chart import MAX_ROWS
from loadtests.harness import Row, figure, impasto, milliseconds
from tests.support.browser import Tab, launch
from tests.support.presenting import FORM, REPORT, present_all
from tests.support.server import Server, User, eventually
from tests.support.stores import eventually_projected, sql
from tests.support.yjs import Client

UPDATES = int(os.environ.get("UPDATES", "100000"))
REPEATS, CALLERS = 200, 32

_numbers = itertools.count()


def rows(count: int) -> list[dict[str, int]]:
    """Never the same twice."""
    start = next(_numbers)
    return [{"x": start + index, "y": (start + index) * 37 % 101} for index in range(count)]


class Line:
    """One HTTP connection with next to no work of its own, since it shares the machine with the server."""

    async def open(self, user: User) -> "Line":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", user.server.port, limit=2**20)
        self._headers = f"host: 127.0.0.1\r\nauthorization: Bearer {user.token}"
        return self

    async def call(self, tool: str, **arguments: object) -> float:
        """Gives the milliseconds from sending to the end of the answer."""
        body, clock = json.dumps(arguments), time.perf_counter
        request = f"POST /api/tools/{tool} HTTP/1.1\r\n{self._headers}\r\ncontent-length: {len(body)}\r\n\r\n{body}"
        started = clock()
        self._writer.write(request.encode())
        head = await self._reader.readuntil(b"\r\n\r\n")
        answer = await self._reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
        assert head.startswith(b"HTTP/1.1 200"), answer
        return (clock() - started) * 1000


async def latencies(agent: User) -> list[Row]:
    line, chart = await Line().open(agent), agent.call("present_chart", chart_type="line_chart", data=[])["canvas_id"]

    def update(count: int) -> dict[str, object]:
        return {"canvas_id": chart, "updates": {"data": rows(count)}}

    cases = {
        "present_chart, 12 rows": lambda: {"session_id": "charts", "chart_type": "bar_chart", "data": rows(12)},
        "present_markdown, a line": lambda: {"session_id": "lines", "content": f"Step **{next(_numbers)}** is done."},
        "present_markdown, a report": lambda: {"session_id": "reports", "content": f"{REPORT}{next(_numbers)}"},
        "present_form, 6 fields": lambda: {"session_id": "forms", "form_schema": FORM},
        "update_canvas, 12 rows": lambda: update(12),
        "update_canvas, 12 rows, with a requestId": lambda: update(12) | {"requestId": str(next(_numbers))},
        "update_canvas, 1,000 rows": lambda: update(1000),
        "get_canvas_state, 1,000 rows": lambda: {"canvas_id": chart},
    }
    found = []
    for name, arguments in cases.items():
        times = [await line.call(name.split(",")[0], **arguments()) for _ in range(REPEATS)]
        found.append({"what": f"{name}, median ms", "result": figure(statistics.median(times))})
    return found


def serialising(agent: User) -> Iterator[Row]:
    made = present_all(agent, session_id="states")
    largest = agent.call("present_chart", session_id="states", chart_type="line_chart", data=rows(MAX_ROWS))
    script = """key => {
        const started = performance.now();
        const { getState, getAllStates } = impasto.canvas;
        for (let count = 0; count < 50; count++) JSON.stringify(key ? getState(key) : getAllStates());
        return (performance.now() - started) / 50;
    }"""
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = Tab(launch(playwright), agent.server.owner.on(largest["canvasId"])).page
        for name, key in (
            ("a chart of 6 rows", made[0]["canvas_id"]),
            (f"all {len(made) + 1}, one of {MAX_ROWS:,} rows", None),
        ):
            yield {
                "what": f"state read and serialised in Chromium: {name}, ms",
                "result": figure(page.evaluate(script, key)),
            }


async def flood(agent: User, chart: dict[str, str]) -> list[Row]:
    """With a client on /sync, so that the Yjs document takes every update too."""
    server, found = agent.server, []
    address = f"{server.url.replace('http', 'ws', 1)}/sync/{chart['canvasId']}?token={server.token}"
    lines = [await Line().open(agent) for _ in range(CALLERS)]

    async def send(line: Line, left: Iterator[int]) -> None:
        for _ in left:
            await line.call(
                "update_canvas", session_id="busy", canvas_id=chart["canvas_id"], updates={"data": rows(12)}
            )

    async with connect(address, proxy=None, max_queue=None, ping_interval=None):
        for part in range(1, 6):
            left = iter(range(UPDATES // 5))
            await asyncio.gather(*(send(line, left) for line in lines))
            memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
            found.append({"what": f"server memory after {part * UPDATES // 5:,} updates, MB", "result": figure(memory)})
    return found


def opening(server: Server, canvas: str) -> float:
    """From a canvas that is not in memory to a client that holds its document."""
    eventually(lambda: server.owner.get("/api/status")["openCanvases"] == 0)
    client = Client(server.owner.on(canvas))
    taken = milliseconds(client.connect)
    client.disconnect()
    return taken


def measure() -> Iterator[Row]:
    with impasto() as server:
        yield from asyncio.run(latencies(server.agent()))
        yield from serialising(server.agent())
    with impasto("--idle-seconds", "0.2") as server:
        agent = server.agent()
        new, busy = (
            agent.call("present_chart", session_id=s, chart_type="line_chart", data=rows(12)) for s in ("new", "busy")
        )
        yield from uvloop.run(flood(agent, busy))
        eventually_projected(server)
        eventually(lambda: not sql(server, "SELECT id FROM canvases WHERE changes_since_snapshot >= 1000"), 300)
        for name, chart in (("never updated", new), (f"updated {UPDATES:,} times, once its snapshot is taken", busy)):
            times = [opening(server, chart["canvasId"]) for _ in range(3)]
            yield {"what": f"opening a chart {name}, median ms", "result": figure(statistics.median(times))}
