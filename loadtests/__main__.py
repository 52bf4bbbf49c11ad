"""Run the benchmarks, which are the modules here that have a `measure` function, and print their rows as tables.

Each one's rows are saved as JSON, in place of its last run's. The saved ratios to peers are drawn as one plot.
"""

import argparse
import sys
import traceback
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

import msgspec

from loadtests.harness import HERE, Ratio, Row
from loadtests.plot import plot


class Saved(msgspec.Struct):
    rows: list[dict[str, str]]
    ratios: list[Ratio]


def benchmarks() -> list[str]:
    """Found without importing them, so that one's libraries do not weigh on another's run."""
    return sorted(path.stem for path in HERE.glob("[a-z]*.py") if "\ndef measure(" in path.read_text())


def show(rows: Iterable[Row]) -> Saved:
    """Print each row as it comes. One with other keys than the last starts a new table."""
    shown = Saved([], [])
    for row in rows:
        if not shown.rows or list(row) != list(shown.rows[-1]):
            print("\n| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        shown.rows.append({name: str(cell) for name, cell in row.items()})
        shown.ratios += [cell for cell in row.values() if isinstance(cell, Ratio)]
        print("| " + " | ".join(shown.rows[-1].values()) + " |", flush=True)
    return shown


def main() -> None:
    known = benchmarks()
    parser = argparse.ArgumentParser("just bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(known)}")
    parser.add_argument("--results", type=Path, default=HERE / "results", help="the folder for the JSON files")
    parser.add_argument("--plot", type=Path, help="the SVG file; by default ratios.svg among the results")
    parser.add_argument("--saved", action="store_true", help="run nothing, and only sum up what is saved")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(known)}.")

    options.results.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in [] if options.saved else options.names or known:
        try:
            module = import_module(f"loadtests.{name}")
            print(f"\n## {name}: {module.__doc__}", flush=True)
            shown = show(module.measure())
        except Exception:
            # The others still run: all of them together take long.
            traceback.print_exc()
            failed.append(name)
        else:
            (options.results / f"{name}.json").write_bytes(msgspec.json.format(msgspec.json.encode(shown)))

    files = sorted(options.results.glob("*.json"))
    if ratios := [ratio for file in files for ratio in msgspec.json.decode(file.read_bytes(), type=Saved).ratios]:
        picture = options.plot or options.results / "ratios.svg"
        picture.write_text(plot(ratios))
        print(f"\n## Beside the peers, from each benchmark's last run, and drawn in {picture}")
        show({"work": ratio.work, "peer": ratio.peer, "times as good": ratio} for ratio in ratios)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


main()
