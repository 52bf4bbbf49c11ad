"""Layout, routing and checks over HTTP, in milliseconds from request to stored answer."""

import random
from collections.abc import Iterator
from functools import partial

from loadtests.harness import ROUNDS, Row, impasto, milliseconds, spread
from tests.support.operations import connect, grid, update
from tests.support.server import User
from tests.support.sketch import graph
from tests.support.stores import eventually_projected


def row(work: str, times: list[float], target: str = "") -> Row:
    return {"work": work, "ms": spread(times), "target": target}


def layouts(agent: User) -> Iterator[Row]:
    def timed(seed: int, size: int, containers: int = 0) -> float:
        return milliseconds(partial(agent.create().edit, *graph(seed, size, containers=containers)))

    yield row("the first layout, which starts a worker: 10 nodes", [timed(0, 10)])
    for size, containers, target in ((10, 0, ""), (100, 0, "300"), (100, 3, "300"), (400, 0, "")):
        times = [timed(100 + seed, size, containers) for seed in range(ROUNDS * (1 if size > 100 else 4))]
        held = f" in {containers} containers" if containers else ""
        yield row(f"lay out and route {size} nodes{held} with {size * 3 // 2} arrows", times, target)


def moves(agent: User, path: str) -> Iterator[Row]:
    canvas, boxes, chance = agent.create(), grid(5_000), random.Random(1)
    canvas.edit(*boxes)
    canvas.edit(*(connect(f"e{i}", f"b{i}", f"b{i + 1}", path=path) for i in range(5_000) if i % 100 != 99))
    eventually_projected(agent.server)
    for reach in (15, 400, 3_000):
        times = []
        for box in chance.sample(boxes, 20 * ROUNDS):
            place = {name: box[name] + chance.uniform(-reach, reach) for name in "xy"}
            times.append(milliseconds(partial(canvas.edit, update(box["id"], **place))))
        yield row(f"move one of 5,000 boxes by up to {reach:,} px, with {path} arrows", times, "10")
    yield row(f"check_layout after that, with {path} arrows", [milliseconds(partial(canvas.call, "check_layout"))])


def measure() -> Iterator[Row]:
    with impasto() as server:
        agent = server.agent()
        yield from layouts(agent)
        for path in ("straight", "elbow"):
            yield from moves(agent, path)
