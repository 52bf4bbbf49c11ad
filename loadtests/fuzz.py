"""Run the fuzz tests of tests/fuzz on many more inputs than CI does, and on new ones each time."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from typing import Any

from loadtests.harness import HERE

_SECONDS, _MIB = 20, 1024
"""For one input: the time and half the memory that a worker would be given."""


def main() -> None:
    parser = argparse.ArgumentParser("just fuzz", description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="as pytest's -k, such as updates, openapi or mermaid")
    parser.add_argument("--times", type=int, default=20, help="how many times CI's number of inputs")
    parser.add_argument("--operations", default="", help="a pattern for those of the API to try, such as 'GET .*chats'")
    options = parser.parse_args()
    command = [sys.executable, "-m", "pytest", "tests/fuzz", "-qs", "--tb=short", "--timeout=0", "-k", options.words]
    with tempfile.NamedTemporaryFile("r") as report:
        settings = {"FUZZ_TIMES": str(options.times), "FUZZ_OPERATIONS": options.operations, "FUZZ_REPORT": report.name}
        status = subprocess.run(command, cwd=HERE.parent, env=os.environ | settings, check=False).returncode
        rows = [json.loads(line) for line in report]
    if operations := [row for sort, *row in rows if sort == "operation"]:
        _sum_up_operations(operations)
    if parsers := [row for sort, *row in rows if sort == "parser"]:
        _sum_up_parsers(parsers)
    sys.exit(status)


def _sum_up_operations(rows: list[list[Any]]) -> None:
    labels, sent, accepted = zip(*rows, strict=True)
    kinds = sum("?adding=" in label for label in labels)
    print(f"\n{len(rows) - kinds} operations, and edit_canvas again for each of {kinds} kinds.")
    print(f"{sum(sent):,} requests, at least {min(sent)} to each, of which {sum(accepted):,} were accepted.")
    print("Accepted none:", ", ".join(label for label, _, count in rows if not count) or "no operation")


def _sum_up_parsers(rows: list[list[Any]]) -> None:
    print("\n| parser | inputs | accepted | slowest, CPU s | peak so far, MiB |\n" + "|---" * 5 + "|")
    for name, inputs, accepted, seconds, _, peak in rows:
        print(f"| {name} | {inputs:,} | {accepted:,} | {seconds:.2f} | {peak // 1024:,} |")
    print(f"| all {len(rows)} | {sum(row[1] for row in rows):,} | {sum(row[2] for row in rows):,} | | |")
    for name, _, _, seconds, slowest, _ in rows:
        if seconds > _SECONDS:
            sys.exit(f"{name} took {seconds:.0f} s for {slowest:.2000}")
    if rows[-1][-1] > _MIB * 1024:
        sys.exit(f"The parsers took over {_MIB:,} MiB.")


if __name__ == "__main__":
    main()
