"""Editors in one room at 30 edits a second each: the delay from one to another, and the CPU for each edit."""

from collections.abc import Iterator

from loadtests.harness import ROUNDS, Ratio, Row, spread
from loadtests.rooms import edit_in, hocuspocus, ours

LOAD = {"rate": 30, "seconds": 4, "warmUp": 1, "patience": 100}
OURS, SHIPPED = "Impasto, durable", "Hocuspocus as it ships, in memory"
SERVERS = {OURS: ours, SHIPPED: hocuspocus(), "Hocuspocus with a 16 ms flush, in memory": hocuspocus(16)}
MEDIAN_LIMIT = 3


def measure() -> Iterator[Row]:
    """With no cursors, which cost Hocuspocus more than they cost Impasto. `most_editors` has them."""
    results = {}
    for editors in (10, 50, 200):
        rounds = [
            {name: edit_in(room, editors=editors, counts_cpu=True, **LOAD) for name, room in SERVERS.items()}
            for _ in range(ROUNDS)
        ]
        results[editors] = rounds
        for name in SERVERS:
            yield {
                "editors": editors,
                "server": name,
                "median, ms": spread([each[name]["p50"] for each in rounds]),
                "p99, ms": spread([each[name]["p99"] for each in rounds]),
                "CPU per edit, µs": spread([each[name]["cpu"] * 1e6 for each in rounds]),
            }
    medians = [MEDIAN_LIMIT / each[OURS]["p50"] for each in results[10]]
    delays = [min(each[name]["p99"] for name in SERVERS if name != OURS) / each[OURS]["p99"] for each in results[200]]
    ratios = [
        Ratio("median delay, 10 editors", f"a limit of {MEDIAN_LIMIT} ms", medians, 1),
        Ratio("p99 delay, 200 editors", "Hocuspocus, the better setting", delays, 4),
    ]
    for editors in (50, 200):
        costs = [each[SHIPPED]["cpu"] / each[OURS]["cpu"] for each in results[editors]]
        ratios.append(Ratio(f"CPU per edit, {editors} editors", "Hocuspocus as it ships", costs, 2))
    for ratio in ratios:
        yield {"work": ratio.work, "against": ratio.peer, "times as good": ratio}
