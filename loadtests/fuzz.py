"""Run the fuzz tests of tests/fuzz on many more inputs than CI does, and on new ones each time."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest

from loadtests.harness import HERE

_API = "tests/fuzz/test_openapi.py"
_SECONDS, _MIB = 20, 1024
"""For one input: the time and half the memory that a worker would be given."""


def main() -> None:
    parser = argparse.ArgumentParser("just fuzz", description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="as pytest's -k, such as updates, openapi or mermaid")
    parser.add_argument("--times", type=int, default=20, help="how many times CI's number of inputs")
    parser.add_argument("--operations", default="", help="a pattern for those of the API to try, such as 'GET .*chats'")
    parser.add_argument("--jobs", type=int, default=2, help="how many servers share the API's operations")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile("r") as report:

        def run(files: list[str], part: int) -> int:
            settings = {"FUZZ_TIMES": str(options.times), "FUZZ_REPORT": report.name}
            settings["FUZZ_OPERATIONS"] = json.dumps([options.operations, part, options.jobs])
            command = [sys.executable, "-m", "pytest", *files, "-qs", "--tb=short", "--timeout=0", "-k", options.words]
            return subprocess.run(command, cwd=HERE.parent, env=os.environ | settings, check=False).returncode

        with ThreadPoolExecutor(options.jobs + 1) as pool:
            runs = [pool.submit(run, [_API], part) for part in range(options.jobs)]
            runs.append(pool.submit(run, ["tests/fuzz", f"--ignore={_API}"], 0))
        statuses = {done.result() for done in runs} - {pytest.ExitCode.NO_TESTS_COLLECTED}
        rows = [json.loads(line) for line in report]
    if operations := [row for sort, *row in rows if sort == "operation"]:
        _sum_up_operations(operations)
    if parsers := [row for sort, *row in rows if sort == "parser"]:
        _sum_up_parsers(parsers)
    sys.exit(max(statuses, default=pytest.ExitCode.NO_TESTS_COLLECTED))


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
