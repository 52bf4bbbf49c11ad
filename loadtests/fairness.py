"""How long a hand edit takes to reach another browser, while 20 agents send batches to its canvas without a pause."""

import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from impasto.canvas.limits import MAX_OPERATIONS
from loadtests.harness import ROUNDS, Ratio, Row, milliseconds, spread
from loadtests.rooms import Result, ours, seated
from tests.support.operations import box, connect, update
from tests.support.server import User

AGENTS = 20
LIMIT = 250
PERSON = {"editors": 1, "rate": 30, "warmUp": 0, "patience": 60}

Batch = Callable[[int, int], list[dict]]
"""The operations of an agent's call, from its number and the call's."""


def drawing(size: int) -> Batch:
    """Labelled boxes, and an arrow for every fourth."""

    def batch(agent: int, call: int) -> list[dict]:
        ids = [f"{agent}-{call}-{i}" for i in range(size * 4 // 5)]
        left, top = 2_000 + agent * 20_000, call * (size + 200)
        boxes = [box(key, left + i % 100 * 180, top + i // 100 * 100, text=f"Step {i}") for i, key in enumerate(ids)]
        return boxes + [connect(f"{a}+", a, b) for a, b in zip(ids[::4], ids[1::4], strict=True)]

    return batch


def moving(size: int) -> Batch:
    """The first call draws them."""

    def batch(agent: int, call: int) -> list[dict]:
        drawn = drawing(size)(agent, 0)
        return [update(op["id"], x=op["x"] + call) for op in drawn if op["op"] == "add"] if call else drawn

    return batch


def crossing(size: int) -> Batch:
    """Each call also moves the person's own box, so it is decided again until hand edits are made to wait for it."""
    return lambda agent, call: [*moving(size)(agent, call), update("0", y=-1 - agent - call * AGENTS)]


def laying_out(size: int) -> Batch:
    """A tree with no positions, which is placed in free space."""

    def batch(agent: int, call: int) -> list[dict]:
        ids = [f"{agent}-{call}-{i}" for i in range(size // 2)]
        boxes = [{"op": "add", "id": key, "kind": "shape", "text": f"Step {i}"} for i, key in enumerate(ids)]
        return [*boxes, *(connect(f"{key}+", ids[i // 3], key) for i, key in enumerate(ids[1:])), {"op": "layout"}]

    return batch


WORK = {
    "draw 300": (drawing(300), 6),
    "move 1,000": (moving(1_000), 8),
    f"draw {MAX_OPERATIONS:,}": (drawing(MAX_OPERATIONS), 20),
    "lay out 300": (laying_out(300), 8),
    "move 300 and the person's": (crossing(300), 6),
}
"""Each with the seconds that it is timed for."""


def run(batch: Batch, seconds: int) -> Result:
    with ours() as room, seated(room, seconds=seconds, **PERSON) as move, ThreadPoolExecutor(AGENTS + 1) as pool:
        done, answers, waits = threading.Event(), [], []
        modest, *busy = (room.canvas.server.agent(f"Agent {n}").on(room.canvas) for n in range(AGENTS + 1))

        def keep_calling(number: int, agent: User) -> None:
            for call in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
                answers.append(agent.try_edit(*batch(number, call), requestId=f"{call}"))

        def call_now_and_then() -> None:
            while not done.wait(0.1):
                waits.append(milliseconds(lambda: modest.edit(box(f"m{len(waits)}", -500, len(waits) * 80))))

        callers = [pool.submit(call_now_and_then), *(pool.submit(keep_calling, *each) for each in enumerate(busy))]
        try:
            result = move() | {"calls": sum(answer["ok"] for answer in answers) / seconds}
        finally:
            done.set()
        for caller in callers:
            caller.result()
        assert all(answer["ok"] or answer["code"] == "TOO_LARGE" for answer in answers), answers
    return result | {"small": max(waits)}


def measure() -> Iterator[Row]:
    for name, work in WORK.items():
        results = [run(*work) for _ in range(ROUNDS)]
        margins = [LIMIT / result["p99"] for result in results]
        yield {
            "each call": name,
            "calls a second": spread([result["calls"] for result in results]),
            "hand edit, median, ms": spread([result["p50"] for result in results]),
            "p99, ms": spread([result["p99"] for result in results]),
            "longest wait of another agent's small call, ms": spread([result["small"] for result in results]),
            "margin": Ratio(f"hand edit, p99; agents {name}", f"a limit of {LIMIT} ms", margins, 1),
        }
