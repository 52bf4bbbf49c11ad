"""Starting Impasto and its peers, and summing up repeated runs."""

import asyncio
import json
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import psutil
import rattler

from impasto.client import Canvas
from tests.support.server import Server

HERE = Path(__file__).parent
ROUNDS = int(os.environ.get("ROUNDS", "3"))

Row = dict[str, object]
"""A benchmark's `measure` yields these. Rows with the same keys make one table."""


@cache
def node() -> str:
    """The peers need Node 22, which comes from conda-forge if the machine's is older."""
    if not (HERE / "node_modules").exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--loglevel=error"], cwd=HERE, check=True, stdout=2)
    if int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"])) >= 22:
        return str(shutil.which("node"))
    program = HERE / ".node" / "bin" / "node"

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"], ["nodejs 22.*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, HERE / ".node", execute_link_scripts=False)

    if not program.exists():
        asyncio.run(install())
    return str(program)


def run_node(script: str, **options: Any) -> Any:
    """Run a load generator. It takes one JSON argument and prints JSON."""
    return json.loads(subprocess.check_output([node(), HERE / script, json.dumps(options)], timeout=600))


@contextmanager
def impasto(*options: str, **settings: Any) -> Iterator[Server]:
    """As it ships: fsync, validation, projections and logging are all on."""
    with tempfile.TemporaryDirectory(prefix="impasto-bench-") as folder:
        server = Server(Path(folder) / "data", *options, **settings).start()
        try:
            yield server
        finally:
            server.stop()
        assert not server.errors(), server.errors()


@contextmanager
def peer(script: str, **environment: str) -> Iterator[tuple[int, int]]:
    """Gives its port and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="impasto-peer-") as home:
        settings = os.environ | {"HOST": "127.0.0.1", "PORT": str(port), "HOME": home} | environment
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([node(), HERE / script], env=settings, cwd=home, stdout=quiet, stderr=quiet)
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield port, process.pid
        finally:
            process.kill()
            process.wait()


def excalidraw_server() -> Any:
    return peer("node_modules/mcp-excalidraw-server/dist/server.js")


def family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    """Of a process and all under it, so ours includes NATS and PostgreSQL."""
    return sum(sum(process.cpu_times()[:4]) for process in family(pid))


def megabytes(processes: list[psutil.Process]) -> float:
    """Resident memory. Each of PostgreSQL's processes maps the same buffers, so those count once."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss if process.name() == "postgres" else process.memory_info().rss
    return total / 1e6


def peak_megabytes(pid: int) -> float:
    """The most that has been resident."""
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


@contextmanager
def watching(bystander: Canvas, waits: list[float]) -> Iterator[None]:
    """Meanwhile reads a canvas again and again, and notes how long each read took."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.001):
            waits.append(milliseconds(partial(bystander.read_canvas, ids=[])))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2f}"


def spread(values: Sequence[float]) -> str:
    """The median, with the least and the greatest."""
    return f"{figure(statistics.median(values))} ({figure(min(values))} to {figure(max(values))})"


@dataclass
class Ratio:
    """A cell that says how many times as good as a peer Impasto is, and becomes a line of the plot.

    More is always better, so a time or a cost is the peer's over ours.
    """

    work: str
    """Names the line, in under 60 characters."""
    peer: str
    values: Sequence[float]
    """One for each round in which both were measured."""
    target: float

    @property
    def met(self) -> bool:
        return statistics.median(self.values) >= self.target

    def __str__(self) -> str:
        return f"{spread(self.values)}, target {self.target:g}: {'met' if self.met else '**missed**'}"
