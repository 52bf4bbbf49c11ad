"""Editors in one room at 30 edits a second each: the delay from one to another, and the CPU for each edit."""

from collections.abc import Iterator

from loadtests.harness import ROUNDS, Ratio, Row, spread
from loadtests.rooms import Opener, edit_in, hocuspocus, ours

LOAD = {"rate": 30, "seconds": 4, "warmUp": 1, "patience": 100}
OURS, SHIPPED = "Impasto, durable", "Hocuspocus as it ships, in memory"
SERVERS = {OURS: ours, SHIPPED: hocuspocus()}
MEDIAN_LIMIT = 3


def compare(servers: dict[str, Opener], *, cursors: bool) -> Iterator[Row]:
    results, also = {}, ", with cursors" if cursors else ""
    for editors in (10, 50, 200):
        load = LOAD | {"editors": editors, "cursors": cursors}
        rounds = results[editors] = [
            {name: edit_in(room, counts_cpu=True, **load) for name, room in servers.items()} for _ in range(ROUNDS)
        ]
        for name in servers:
            yield {
                "editors": editors,
                "server": name,
                "median, ms": spread([each[name]["p50"] for each in rounds]),
                "p99, ms": spread([each[name]["p99"] for each in rounds]),
                "CPU per edit, µs": spread([each[name]["cpu"] * 1e6 for each in rounds]),
            }
    medians = [MEDIAN_LIMIT / each[OURS]["p50"] for each in results[10]]
    waited = LOAD["patience"] * 1000  # A peer that never delivered took at least this long. JSON has no infinity.
    peers = [name for name in servers if name != OURS]
    delays = [min(waited, *(each[name]["p99"] for name in peers)) / each[OURS]["p99"] for each in results[200]]
    ratios = [
        Ratio(f"median delay, 10 editors{also}", f"a limit of {MEDIAN_LIMIT} ms", medians, 1),
        Ratio(f"p99 delay, 200 editors{also}", "Hocuspocus", delays, 4),
    ]
    for editors in (50, 200):
        costs = [each[SHIPPED]["cpu"] / each[OURS]["cpu"] for each in results[editors]]
        ratios.append(Ratio(f"CPU per edit, {editors} editors{also}", "Hocuspocus as it ships", costs, 2))
    for ratio in ratios:
        yield {"work": ratio.work, "against": ratio.peer, "times as good": ratio}


def measure() -> Iterator[Row]:
    return compare(SERVERS | {"Hocuspocus with a 16 ms flush, in memory": hocuspocus(16)}, cursors=False)
