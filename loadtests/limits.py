"""How quickly each stated limit is refused, one past it and as far past as 45 MB go, under a memory cap of 1 GiB."""

from collections.abc import Iterator

import psutil

from loadtests.harness import Row, figure, impasto, milliseconds
from tests.support.limits import LIMITS, MIB, Limit, cap_memory, peak_memory
from tests.support.server import User

_ROOM = 45_000_000


def measure() -> Iterator[Row]:
    """The time includes the client's, to make and send the input. The CPU time is the server's main process's."""
    with impasto() as server:
        cap_memory(server)
        canvas = server.owner.create()
        canvas.call("add_diagram", source="flowchart LR\na")  # So that no row pays for starting a worker.
        for limit in LIMITS:
            far = limit.far_past(_ROOM)
            row: Row = {"what": limit.what, "limit": f"{limit.most:,}"}
            row["one past, ms"] = _refusal_times(server.owner.create(), limit, limit.most + 1)[0]
            row["far past"] = f"{far:,}"
            row["ms"], row["CPU ms"] = _refusal_times(canvas, limit, far)
            yield row | {"peak so far, MiB": peak_memory(server) // MIB}


def _refusal_times(canvas: User, limit: Limit, size: int) -> tuple[str, str]:
    process, answers = psutil.Process(canvas.server.process.pid), []
    before = sum(process.cpu_times()[:2])
    taken = milliseconds(lambda: answers.append(limit.send(canvas, size)))
    assert answers[0].get("kind") == "invalid", (limit.what, size, answers)
    return figure(taken), f"{(sum(process.cpu_times()[:2]) - before) * 1000:.0f}"
