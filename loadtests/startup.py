"""How long each command takes from start to exit, in milliseconds, on a canvas of ten boxes.

The server is running, so that a command's time is nearly all its start-up. Those that stop the server or rewrite its
data are timed up to their --help.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from loadtests.harness import ROUNDS, Ratio, Row, impasto, milliseconds, spread
from tests.support.mcp import over_stdio
from tests.support.operations import grid

LIMIT = 300
RUNS = 3
PROGRAM = Path(sys.executable).with_name("impasto")


def run(*arguments: object) -> None:
    subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, check=True)


def handshake(data: Path) -> float:
    started = time.perf_counter()
    with over_stdio(data):
        return (time.perf_counter() - started) * 1000


def measure() -> Iterator[Row]:
    with impasto() as server:
        canvas, folder = server.owner.create(), server.path.parent
        canvas.edit(*grid(10))
        commands = [
            ["call", "read_canvas", "--canvas", canvas.id],
            *(["link"], ["connect", "cursor"], ["proposals"], ["audit"], ["doctor"], ["verify"]),
            *(["log", canvas.id], ["diff", canvas.id, 1], ["replay", canvas.id]),
            ["export", canvas.id, folder / "a.excalidraw"],
            ["import", folder / "a.excalidraw"],
            ["scene", "inspect", "a.excalidraw", "--project", folder],
            ["bundle", canvas.id, folder / "a.impasto", "--overwrite"],
            ["open", folder / "a.impasto"],
            ["backup", folder / "backup", "--overwrite"],
            *([name, "--help"] for name in ("restore", "erase", "rebuild", "projector", "stop")),
        ]
        for command in [["--help"], *commands]:
            given = command if "--help" in command else [*command, "--data", server.path]
            times = [milliseconds(partial(run, *given)) for _ in range(RUNS * ROUNDS)]
            name, ratios = f"impasto {command[0]}", [LIMIT / taken for taken in times]
            has_limit = command[0] in ("--help", "call")
            ratio = Ratio(f"start of {name}", f"a limit of {LIMIT} ms", ratios, 1) if has_limit else ""
            yield {"command": name + " --help" * ("--help" in command[1:]), "ms": spread(times), "ratio": ratio}
        times = [handshake(server.path) for _ in range(ROUNDS)]
        yield {"command": "impasto mcp, until its handshake", "ms": spread(times), "ratio": ""}
        times = [(server.stop(), milliseconds(server.start))[1] for _ in range(ROUNDS)]
        yield {"command": "impasto serve, until it is ready", "ms": spread(times), "ratio": ""}
