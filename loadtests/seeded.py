"""Canvases of mixed elements, the same for the same size."""

import asyncio
import math
import random
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import Any

import uvloop

from impasto.canvas.limits import MAX_ELEMENTS, MAX_OPERATIONS
from impasto.client import AsyncClient
from tests.support.operations import box, connect, update
from tests.support.server import User

WORDS = ["Orders", "Billing", "Search", "Gateway", "Cache", "Queue", "Users", "Mailer", "Reports", "Storage"]
FILLS = ["#a5d8ff", "#b2f2bb", "#ffec99", "#ffc9c9"]

_ROOM = 100
"""Left under the limit on elements, for those that a benchmark adds."""
_CALLERS = 32


def mixed(size: int) -> Iterator[dict[str, Any]]:
    """Clusters of ten: the shapes a0 to d0, two arrows, two texts, a stroke, and a line or, now and then, a table."""
    chance, columns = random.Random(size), math.ceil(math.sqrt(size / 10))
    for n in count():
        left, top = n % columns * 600, n // columns * 480

        def place(column: int, row: int, left: int = left, top: int = top) -> dict[str, float]:
            return {"x": left + column * 300 + chance.randint(0, 20), "y": top + row * 130 + chance.randint(0, 20)}

        for index, (name, shape) in enumerate(
            zip("abcd", ("rectangle", "rectangle", "ellipse", "hexagon"), strict=True)
        ):
            looks = {"shape": shape, "fill": chance.choice(FILLS), "text": f"{chance.choice(WORDS)} {n}"}
            sides = {"width": chance.randint(150, 190), "height": chance.randint(60, 90)}
            yield box(f"{name}{n}", **place(index % 2, index // 2), **looks, **sides)
        yield connect(f"ab{n}", f"a{n}", f"b{n}", text="calls" * (n % 3 == 0))
        yield connect(f"cd{n}", f"c{n}", f"d{n}", path="elbow")
        for column, name in enumerate("tu"):
            yield {"op": "add", "id": f"{name}{n}", "kind": "text", **place(column, 2), "text": f"Note {name} {n}"}
        points = [[left + 12 * step, top + 360 + chance.randint(0, 40)] for step in range(12)]
        yield {"op": "add", "id": f"s{n}", "kind": "freehand", "points": points}
        if n % 10 == 9:
            rows = [chance.sample(WORDS, 2) for _ in range(2)]
            yield {"op": "add", "id": f"l{n}", "kind": "table", "x": left + 300, "y": top + 340, "rows": rows}
        else:
            yield {
                "op": "add",
                "id": f"l{n}",
                "kind": "line",
                "points": [[left + 300, top + 380], [left + 480, top + 400]],
            }


def seeded(user: User, size: int) -> User:
    return filled(user.create(f"{size:,} elements"), islice(mixed(size), min(size, MAX_ELEMENTS - _ROOM)))


def filled(canvas: User, operations: Iterable[dict[str, Any]]) -> User:
    """In as few calls as the limit allows."""
    left = iter(operations)
    while part := list(islice(left, MAX_OPERATIONS)):
        canvas.edit(*part)
    return canvas


def lengthen(canvas: User, size: int, calls: int) -> None:
    """Give a seeded canvas a longer history, of one-element calls that are each a turn."""
    chance, numbers = random.Random(calls), iter(range(calls))

    async def write(client: AsyncClient) -> None:
        for number in numbers:
            key = f"{chance.choice('abcd')}{chance.randrange(max(1, (size - _ROOM) // 10))}"
            await client.edit_canvas(canvas_id=canvas.id, operations=[update(key, strokeWidth=1 + number / calls)])

    async def together() -> None:
        async with AsyncClient(canvas.server.url, canvas.token) as client:
            await asyncio.gather(*(write(client) for _ in range(_CALLERS)))

    uvloop.run(together())
