"""The most editors in one room, each with 30 edits and 30 cursor moves a second, at a p99 under 100 ms for both."""

from collections.abc import Iterator

from loadtests.harness import ROUNDS, Ratio, Row, spread
from loadtests.rooms import Opener, edit_in, hocuspocus, ours, tldraw

LOAD = {"rate": 30, "cursors": True, "seconds": 4, "warmUp": 2, "patience": 0.2}
LIMIT = 100
PRECISION = 1.08
OURS = "Impasto, durable"
PEERS = {
    "Hocuspocus as it ships, in memory": hocuspocus(),
    **{f"Hocuspocus with a {flush} ms flush, in memory": hocuspocus(flush) for flush in (16, 50)},
    "tldraw's sync, in memory": tldraw(),
}


def holds(room: Opener, editors: int) -> bool:
    result = edit_in(room, editors=editors, **LOAD)
    return max(result["p99"], result["cursorP99"]) < LIMIT


def most(room: Opener, guess: int) -> int:
    """Steps from a guess until the answer changes, then halves the gap. Each try has a new server."""
    held, failed, editors = 0, 0, guess
    while not failed or failed > max(held * PRECISION, held + 1):
        held, failed = (editors, failed) if holds(room, editors) else (held, editors)
        editors = (held + failed) // 2 if held and failed else round(held * 1.3) + 1 if held else failed * 3 // 4
    return held


def measure() -> Iterator[Row]:
    found: dict[str, list[int]] = {name: [] for name in (OURS, *PEERS)}
    for _ in range(ROUNDS):
        for name, room in ({OURS: ours} | PEERS).items():
            found[name].append(most(room, (found[name][-1] if found[name] else 0) or (180 if name == OURS else 50)))
    for name, counts in found.items():
        yield {"server": name, "editors": spread(counts)}
    ratios = [found[OURS][n] / max(found[name][n] for name in PEERS) for n in range(ROUNDS)]
    yield {"times as many": Ratio("editors held in one room", "the better of Hocuspocus and tldraw", ratios, 2)}
