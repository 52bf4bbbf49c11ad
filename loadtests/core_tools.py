"""The median time of core tools in milliseconds, through each interface, on small and large canvases."""

import itertools
import json
import random
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from loadtests.harness import Row, figure, impasto, milliseconds
from tests.support.grpc import Grpc
from tests.support.mcp import over_http, over_stdio
from tests.support.operations import grid, update
from tests.support.server import User
from tests.support.stores import eventually_projected

REPEATS = 15


def calls(canvas: User, size: int, chance: random.Random) -> dict[str, tuple[str, Callable[[], dict[str, object]]]]:
    """For each row, a tool and a way to make fresh arguments for it."""

    def move() -> dict[str, object]:
        return update(f"b{chance.randrange(size)}", x=chance.random() * 1000)

    numbers = itertools.count()
    region = {"x": 0, "y": 0, "width": 1600, "height": 1000}
    return {
        "move a box": ("edit_canvas", lambda: {"operations": [move()]}),
        "move a box, with a requestId": (
            "edit_canvas",
            lambda: {"operations": [move()], "requestId": str(next(numbers))},
        ),
        "read an element": ("read_canvas", lambda: {"ids": [canvas.edit(move())["ids"][0]], "detail": "full"}),
        "read a page of the outline": ("read_canvas", dict),
        "get_changes": ("get_changes", lambda: {"since": canvas.edit(move())["revision"] - 3}),
        "undo a move": ("undo_turn", lambda: {"turnId": canvas.edit(move())["turnId"]}),
        "snapshot of a 1600 by 1000 region": ("get_canvas_snapshot", lambda: {"region": region}),
    }


def measure() -> Iterator[Row]:
    with impasto() as server:
        for size in (10, 10_000, 100_000):
            canvas, boxes = server.agent(maturity="AUTONOMOUS").create(), grid(size)
            for start in range(0, size, 5000):
                canvas.edit(*boxes[start : start + 5000])
            eventually_projected(server)
            with over_http(canvas) as http, over_stdio(server.path, "--token", canvas.token) as stdio:
                grpc = Grpc(canvas)
                interfaces = {
                    "HTTP": canvas.call,
                    "gRPC": lambda tool, grpc=grpc, **arguments: grpc.invoke(
                        tool.title().replace("_", ""), **arguments
                    ),
                    "MCP over HTTP": http.call,
                    "MCP over stdio": stdio.call,
                }
                for name, (tool, arguments) in calls(canvas, size, random.Random(size)).items():
                    row: Row = {"elements": f"{size:,}", "call": name}
                    for interface, call in interfaces.items():
                        times = [
                            milliseconds(partial(checked, call, tool, canvasId=canvas.id, **arguments()))
                            for _ in range(REPEATS)
                        ]
                        row[interface] = figure(statistics.median(times))
                    yield row


def checked(call: Callable[..., object], tool: str, **arguments: object) -> None:
    answer = call(tool, **arguments)
    assert not isinstance(answer, dict) or answer["ok"], json.dumps(answer)
