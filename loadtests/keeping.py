"""The commands that keep a server's data, on 10,000 elements behind 100,000 calls.

Each command is timed from its start to its end, with the server running. Memory is the command's peak, in MB.
KEPT_EVENTS sets the number of calls.
"""

import asyncio
import os
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loadtests.harness import Row, figure, impasto, milliseconds, peak_megabytes
from loadtests.long_log import append_calls, drawn
from tests.support.server import COMMAND
from tests.support.stores import eventually_projected

EVENTS = int(os.environ.get("KEPT_EVENTS", "100000"))


def measure() -> Iterator[Row]:
    with impasto() as server:
        canvas, folder = drawn(server), server.path.parent
        asyncio.run(append_calls(canvas, EVENTS, 16, random.Random(0)))
        eventually_projected(server)
        for name, filters in (("the newest 100", {}), ("a filter that nothing matches", {"agent": "nobody"})):
            taken = milliseconds(lambda filters=filters: server.owner.get("/api/audit", **filters)["calls"])
            yield {"work": f"audit: {name}", "seconds": f"{taken / 1000:.3f}", "memory": "", "file, MB": ""}
        yield _timed(server.path, "verify")
        yield _timed(server.path, "backup", folder / "all.backup")
        yield _timed(folder / "restored", "restore", folder / "all.backup")
        yield _timed(server.path, "bundle", canvas.id, folder / "one.impasto")
        yield _timed(server.path, "open", folder / "one.impasto")
        eventually_projected(server)
        yield _timed(server.path, "erase", canvas.id, "--yes")


def _timed(data: Path, name: str, *arguments: object) -> Row:
    started = time.perf_counter()
    command = subprocess.Popen([*COMMAND, name, *map(str, arguments), "--data", data], stdout=subprocess.DEVNULL)
    peak = 0.0
    while command.poll() is None:
        with suppress(OSError, StopIteration):  # It has just ended.
            peak = peak_megabytes(command.pid)
        time.sleep(0.02)
    assert command.returncode == 0, name
    size = next((figure(path.stat().st_size / 1e6) for path in arguments if isinstance(path, Path)), "")
    seconds = figure(time.perf_counter() - started)
    return {"work": name, "seconds": seconds, "memory": figure(peak), "file, MB": size}
