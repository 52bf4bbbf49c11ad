"""One-element writes through the Python SDK, one after another, beside plain HTTP from Python. In milliseconds."""

import asyncio
import time
from collections.abc import Iterator

from impasto.client import AsyncClient, Client
from loadtests.harness import Row, impasto, milliseconds, spread
from tests.support.operations import box, update

CALLS = 1_000


def measure() -> Iterator[Row]:
    with impasto() as server:
        agent = server.agent().create()
        agent.edit(box("a"))
        steps = iter(range(1, 4 * CALLS))
        yield {"client": "httpx", "a write": spread(_timed(lambda: agent.edit(update("a", x=next(steps)))))}
        with Client(server.url, agent.token) as client:
            canvas = client.canvas(agent.id)
            times = _timed(lambda: canvas.edit_canvas(operations=[update("a", x=next(steps))]))
        yield {"client": "Client", "a write": spread(times)}

        async def awaited() -> list[float]:
            times = []
            async with AsyncClient(server.url, agent.token) as client:
                for _ in range(CALLS):
                    started = time.perf_counter()
                    await client.edit_canvas(canvas_id=agent.id, operations=[update("a", x=next(steps))])
                    times.append((time.perf_counter() - started) * 1000)
            return times

        yield {"client": "AsyncClient", "a write": spread(asyncio.run(awaited()))}


def _timed(write) -> list[float]:
    return [milliseconds(write) for _ in range(CALLS)]
