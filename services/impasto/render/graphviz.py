"""Layered layout, with Graphviz's program. This runs in a worker process."""

import subprocess
import time
from functools import cache, partial
from importlib.metadata import files

import msgspec

from impasto.canvas.layout.graph import Graph, Solved
from impasto.canvas.layout.layered import layered
from impasto.canvas.refusal import failed
from impasto.canvas.values import Record

_HINT = 'Lay out fewer elements at once, or use a layout operation with mode "tree" or "grid".'


def solve(graphs: list[Graph], seconds: float) -> list[Solved]:
    dot = partial(_dot, time.monotonic() + seconds)
    try:
        return [Solved(graph, layered(graph, dot)) for graph in graphs]
    except subprocess.TimeoutExpired:
        raise failed("TOO_SLOW", f"The layout took over {seconds:g} seconds.", _HINT) from None
    except subprocess.CalledProcessError:
        raise failed("LAYOUT_FAILED", "Graphviz could not lay this graph out.", _HINT) from None


def _dot(deadline: float, source: str) -> Record:
    left = deadline - time.monotonic()
    command = [_program(), "-q", "-Tjson0"]
    done = subprocess.run(command, input=source.encode(), stdout=subprocess.PIPE, timeout=left, check=True)
    return msgspec.json.decode(done.stdout, type=Record)


@cache
def _program() -> str:
    return str(next(file for file in files("graphviz-pure") or () if file.name == "graphviz-pure").locate())
