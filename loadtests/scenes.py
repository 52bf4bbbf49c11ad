"""A scoped edit from request to verified receipt, in milliseconds, through a stock MCP client and `impasto mcp`.

The edit adds two labelled nodes and three arrows. The time covers the import and the edit, each stored durably, the
export and its audit, two PNGs, the files on disk and the inline images. The scene is a grid of labelled, hand-drawn
boxes, a third of them hatched, with arrows between. Each round has a scene of its own, so no drawing is in a cache.
"""

import hashlib
import math
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from loadtests.harness import ROUNDS, Row, impasto, milliseconds, spread
from tests.support.drawings import REAL_DRAWINGS
from tests.support.mcp import Mcp, over_stdio
from tests.support.scenes import add_node, edge, join, node, saved

FILLS = ("hachure", "solid", "solid")
FAR = [
    add_node("new-a", -9000, 0, "First new node"),
    add_node("new-b", -9000, 300, "Second new node"),
    add_node("new-c", -9400, 150),
    join("new-a", "new-b"),
    join("new-c", "new-a"),
    join("new-c", "new-b"),
]


def grid(count: int, name: str) -> str:
    """Three elements to a box: itself, its label and an arrow to the next."""
    columns, elements, last = math.ceil(math.sqrt(count / 3)), [], None
    for number in range(count):
        x, y = number % columns * 320, number // columns * 180
        look = {"backgroundColor": "#a5d8ff", "fillStyle": FILLS[number % 3], "roundness": {"type": 3}}
        box, label = node(f"{name}-{number}", f"Service {name} {number}", x, y, **look)
        elements += [box, label]
        if x and last:
            elements.append(edge(f"{name}-e{number}", last, box, [[x - 70, y + 50], [x - 10, y + 50]]))
        if len(elements) >= count:
            break
        last = box
    return saved(elements)


def _near(name: str) -> list[dict[str, object]]:
    nodes = [add_node("new-a", -400, 0, "First new node"), add_node("new-b", -400, 360, "Second new node")]
    return [*nodes, join("new-a", "new-b"), join("new-a", f"{name}-0"), join(f"{name}-0", "new-b")]


def _timed(mcp: Mcp, root: Path, name: str, content: bytes, operations: list[dict[str, object]]) -> float:
    (root / f"{name}.excalidraw").write_bytes(content)
    asked = {"inputPath": f"{name}.excalidraw", "requestId": name, "baseHash": hashlib.sha256(content).hexdigest()}

    def edit() -> None:
        answer = mcp.call("edit_scene", **asked, operations=operations)
        assert answer["ok"], answer

    return milliseconds(edit)


def measure() -> Iterator[Row]:
    with (
        impasto() as server,
        tempfile.TemporaryDirectory(prefix="impasto-project-") as folder,
        over_stdio(server.path, "--project", folder, "--toolsets", "scene") as mcp,
    ):
        root, medians = Path(folder), []
        first = _timed(mcp, root, "first", grid(350, "first").encode(), _near("first"))
        yield {"scene": "350 elements, on a server with no worker yet", "to a receipt": f"{first:,.0f}", "times": ""}
        for count in (350, 3500):
            names = [f"r{count}-{number}" for number in range(2 + ROUNDS)]
            times = [_timed(mcp, root, name, grid(count, name).encode(), _near(name)) for name in names]
            medians.append(statistics.median(times))
            yield {
                "scene": f"{count:,} elements",
                "to a receipt": spread(times),
                "times": f"{medians[-1] / medians[0]:.1f}",
            }
        for path in (path for path in REAL_DRAWINGS if path.stem.startswith("kafka")):
            times = [_timed(mcp, root, f"real-{number}", path.read_bytes(), FAR) for number in range(2 + ROUNDS)]
            yield {
                "scene": "a public file of 348 elements, the same each round",
                "to a receipt": spread(times),
                "times": "",
            }
