"""A long mixed load on two nodes and three NATS servers, and each one's memory over time. It needs SOAK_MINUTES."""

import os
import random
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from loadtests.crowd import arrive
from loadtests.harness import Row, family, figure, megabytes
from tests.support.cluster import NatsCluster, Postgres
from tests.support.mcp import over_http
from tests.support.operations import box, connect, grid, update
from tests.support.server import COMMAND, Server, User, eventually

_ACTIVE, _BOXES = 12, 40
_ROWS, _SAMPLE_SECONDS = 10, 5
_LEVEL_PERCENT = 5
"""Memory is level if the median of the run's last third is within this of that of its middle third."""


class Load:
    """Each kind of work is repeated at its own pace, each time through either node."""

    def __init__(self, nodes: list[Server]) -> None:
        self.nodes, self.done, self.stopping = nodes, Counter[str](), threading.Event()
        self._agent = nodes[0].agent(maturity="AUTONOMOUS").token
        self._canvases: list[str] = []
        for _ in range(_ACTIVE):
            self.start_canvas(random.Random(len(self._canvases)))

    def paces(self) -> list[tuple[Callable[[random.Random], None], float]]:
        agents = [(self.edit, 0.15), (self.draw_and_undo, 1), (self.read, 1), (self.call_over_mcp, 10)]
        people = [(self.visit, 0.5)] * 3 + [(self.stay, 1)] * 8
        return [*agents, *people, (self.picture, 3), (self.start_canvas, 3), (self.come_back, 3)]

    def repeat(self, seed: int, work: Callable[[random.Random], None], pause: float) -> None:
        chance = random.Random(seed)
        while not self.stopping.wait(pause * chance.uniform(0.5, 1.5)):
            work(chance)
            self.done[work.__name__] += 1

    def _user(self, chance: random.Random, *, is_agent: bool = True) -> User:
        """On one of the newest canvases, or on the first, which is in use for the whole run."""
        node = chance.choice(self.nodes)
        canvas = chance.choice([self._canvases[0], *self._canvases[-_ACTIVE:]])
        return User(node, self._agent if is_agent else node.token, canvas=canvas)

    def start_canvas(self, chance: random.Random) -> None:
        canvas = chance.choice(self.nodes).owner.create()
        canvas.edit(*grid(_BOXES), *(connect(f"a{i}", f"b{i}", f"b{i + 1}") for i in range(0, _BOXES, 4)))
        self._canvases.append(canvas.id)

    def come_back(self, chance: random.Random) -> None:
        arrive(chance.choice(self.nodes).owner.on(chance.choice(self._canvases))).disconnect()

    def edit(self, chance: random.Random) -> None:
        changes = [update(f"b{i}", fill=f"#{chance.getrandbits(24):06x}") for i in chance.sample(range(_BOXES), 3)]
        self._user(chance).edit(*changes, requestId=f"r{chance.getrandbits(60)}")

    def draw_and_undo(self, chance: random.Random) -> None:
        agent, name = self._user(chance), f"n{chance.getrandbits(48)}"
        agent.undo(agent.edit(box(name, 0, 300, text=name), connect(f"{name}a", name, "b2")))

    def read(self, chance: random.Random) -> None:
        agent = self._user(chance)
        revision = agent.call("read_canvas")["revision"]
        agent.call("get_changes", since=max(1, revision - 5))
        agent.call("read_canvas", at=chance.randint(1, revision))
        agent.call("list_canvases")
        assert not agent.try_edit(update("nothing", x=1))["ok"]

    def call_over_mcp(self, chance: random.Random) -> None:
        with over_http(agent := self._user(chance)) as mcp:
            assert mcp.call("check_layout", canvasId=agent.id)["ok"]
        assert agent.server.owner.request("GET", "/metrics").is_success

    def picture(self, chance: random.Random) -> None:
        self._user(chance).call("get_canvas_snapshot", maxSize=800)

    def stay(self, chance: random.Random) -> None:
        client = arrive(self._user(chance, is_agent=False))
        self.stopping.wait(chance.uniform(20, 100))
        client.settle().disconnect()

    def visit(self, chance: random.Random) -> None:
        client = arrive(self._user(chance, is_agent=False))
        for _ in range(chance.randint(2, 12)):
            index = chance.randrange(_BOXES)
            if chance.random() < 0.7:
                client.set(f"b{index}", pos=[index * 160 + chance.randint(0, 30), chance.randint(0, 100)])
            elif len(text := client.elements[f"b{index}"]["text"]) > 20:
                client.edit(text.clear)
            else:
                client.type(f"b{index}", "ab ")
            assert client.socket is not None, f"The socket was closed with {client.close_code}."
            self.done["hand_edit"] += 1
            time.sleep(0.3)
        if chance.random() < 0.3:
            client.socket.close_socket()  # As when a laptop's lid is shut.
        client.disconnect()


def _sample(nodes: list[Server], nats: NatsCluster) -> dict[str, float]:
    """In megabytes. PostgreSQL's buffers are left out: their size is fixed, and they fill as the tables grow."""
    found = {}
    for number, node in enumerate(nodes, 1):
        first, *others = family(node.process.pid)
        found |= {f"node {number}": megabytes([first]), f"projector and workers {number}": megabytes(others)}
    found |= {f"NATS {number}": megabytes([psutil.Process(each.pid)]) for number, each in enumerate(nats.processes, 1)}
    found["PostgreSQL"] = 0
    for process in family(os.getpid()):
        with suppress(psutil.NoSuchProcess):
            if process.name() == "postgres":
                found["PostgreSQL"] += ((memory := process.memory_info()).rss - memory.shared) / 1e6
    return found


def _trend(name: str, sizes: list[float]) -> Row:
    third = len(sizes) // 3
    middle, last = statistics.median(sizes[third:-third]), statistics.median(sizes[-third:])
    change = 100 * (last / middle - 1)
    return {
        "process": name,
        "middle third, MB": figure(middle),
        "last third, MB": figure(last),
        "most, MB": figure(max(sizes)),
        "change": f"{change:+.1f}%: {'level' if change < _LEVEL_PERCENT else '**grows**'}",
    }


def measure() -> Iterator[Row]:
    if not (minutes := float(os.environ.get("SOAK_MINUTES", "0"))):
        yield {"left out": "Run it with `SOAK_MINUTES=30 just bench soak`."}
        return
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="impasto-soak-")))
        nats, postgres = stack.enter_context(NatsCluster(folder / "nats")), stack.enter_context(Postgres(folder / "pg"))
        options = ("--nats", nats.url, "--postgres", postgres.url, "--idle-seconds", "20")
        nodes = [Server(folder / name, *options).start() for name in ("first", "second")]
        for node in nodes:
            stack.callback(node.stop)
        load, samples = Load(nodes), list[dict[str, float]]()
        with ThreadPoolExecutor(len(load.paces())) as pool:
            try:
                jobs = [pool.submit(load.repeat, seed, *pace) for seed, pace in enumerate(load.paces())]
                started = time.monotonic()
                for row in range(1, _ROWS + 1):
                    while time.monotonic() - started < row * minutes * 60 / _ROWS:
                        for job in wait(jobs, min(_SAMPLE_SECONDS, minutes), FIRST_EXCEPTION).done:
                            job.result()
                        samples.append(_sample(nodes, nats))
                    sizes = {f"{name}, MB": figure(size) for name, size in samples[-1].items()}
                    yield {"minute": figure(row * minutes / _ROWS), **sizes}
            finally:
                load.stopping.set()
        eventually(lambda: not any(node.owner.get("/api/status")["openCanvases"] for node in nodes), 120)
        time.sleep(_SAMPLE_SECONDS)
        yield {"minute": "canvases closed"} | {
            f"{name}, MB": figure(size) for name, size in _sample(nodes, nats).items()
        }
        yield from (_trend(name, [sample[name] for sample in samples]) for name in samples[0])
        yield {name.replace("_", " "): f"{count:,}" for name, count in sorted(load.done.items())}
        verified = subprocess.run(
            [*COMMAND, "verify", "--data", nodes[0].path], capture_output=True, text=True, check=False
        )
        errors = [error for node in nodes for error in node.errors()]
        yield {"impasto verify": (verified.stdout or verified.stderr).strip(), "errors logged": len(errors)}
        assert verified.returncode == 0
        assert not errors, errors[:3]
