"""Moves a second that are acknowledged as on disk, from 32 editors in one room who each keep 8 in flight."""

from collections.abc import Iterator

from loadtests.harness import ROUNDS, Ratio, Row, spread
from loadtests.rooms import edit_in, ours, tldraw

# tldraw holds answers back for up to 16 ms, so with fewer in flight it would be waiting and not working.
LOAD = {"editors": 32, "window": 8, "seconds": 5, "warmUp": 2, "mostMoves": 4_000}
THEIRS = "tldraw's sync on SQLite, with fsync"


def measure() -> Iterator[Row]:
    rounds = [[edit_in(room, counts_cpu=True, **LOAD) for room in (ours, tldraw(durable=True))] for _ in range(ROUNDS)]
    for name, results in zip(("Impasto", THEIRS), zip(*rounds, strict=True), strict=True):
        yield {
            "server": name,
            "writes a second": spread([result["rate"] for result in results]),
            "CPU per write, µs": spread([result["cpu"] * 1e6 for result in results]),
        }
    yield {"times as many": Ratio("durable writes a second", THEIRS, [a["rate"] / b["rate"] for a, b in rounds], 2)}
