"""The median time in milliseconds to add diagrams, math and tables over HTTP. No source is cached."""

import itertools
import random
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from loadtests.harness import Row, figure, impasto, milliseconds

REPEATS = 9

_numbers = itertools.count()


def flowchart(size: int) -> str:
    chance = random.Random(next(_numbers))
    nodes = [f"n{n}[Step {chance.randrange(10_000)}]" for n in range(size)]
    edges = [f"n{chance.randrange(max(0, n - 8), n)} --> n{n}" for n in range(1, size) for _ in range(1 + n % 2)]
    return "\n".join(["flowchart TD", *nodes, *edges])


def mindmap(size: int) -> str:
    return "mindmap\n root" + "".join(f"\n{'  ' * (1 + bool(n % 5))} Idea {next(_numbers)}" for n in range(size - 1))


def sequence(size: int) -> str:
    return "sequenceDiagram" + "".join(f"\nP{n % 5}->>P{(n + 2) % 5}: Message {next(_numbers)}" for n in range(size))


def classes(size: int) -> str:
    return "classDiagram" + "".join(f"\nC{n // 3} <|-- C{n}\nC{n} : +field{next(_numbers)}" for n in range(1, size))


def table(size: int) -> dict[str, object]:
    rows = [[f"Cell {next(_numbers)}" for _ in range(10)] for _ in range(size // 10)]
    return {"op": "add", "id": "table", "kind": "table", "rows": rows}


def measure() -> Iterator[Row]:
    with impasto() as server:
        agent = server.agent()

        def row(work: str, size: int, prepare: Callable[[], Callable[[], object]]) -> Row:
            prepare()()  # The first call starts a worker.
            times = [milliseconds(prepare()) for _ in range(REPEATS)]
            return {"work": work, "size": f"{size:,}", "median": figure(statistics.median(times))}

        def diagram(source: Callable[[int], str], size: int) -> Callable[[], object]:
            return partial(agent.create().call, "add_diagram", source=source(size))

        def formula() -> Callable[[], object]:
            text = rf"\sum_{{i=1}}^{{{next(_numbers)}}} \frac{{-b \pm \sqrt{{b^2 - 4ac}}}}{{2a}}"
            return partial(agent.create().edit, {"op": "add", "kind": "math", "text": text})

        def cell(size: int) -> Callable[[], object]:
            (canvas := agent.create()).edit(table(size))
            return partial(canvas.edit, {"op": "update", "id": "table", "cells": {"B2": "Changed"}})

        for source, unit in ((flowchart, "nodes"), (mindmap, "nodes"), (sequence, "messages"), (classes, "classes")):
            for size in (10, 100):
                yield row(f"add_diagram, {source.__name__} ({unit})", size, partial(diagram, source, size))
        yield row("add a formula", 1, formula)
        for size in (50, 5_000):
            yield row("add a table (cells)", size, lambda size=size: partial(agent.create().edit, table(size)))
            yield row("change one cell (cells)", size, partial(cell, size))
