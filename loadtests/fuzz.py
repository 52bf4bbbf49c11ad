"""Run the fuzz tests of tests/fuzz on many more inputs than CI does, and on new ones each time."""

import argparse
import json
import os
import subprocess
import sys
import tempfile

from loadtests.harness import HERE

_SECONDS, _MIB = 20, 1024
"""For one input: the time and half the memory that a worker would be given."""


def main() -> None:
    parser = argparse.ArgumentParser("just fuzz", description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="as pytest's -k, such as updates, openapi or mermaid")
    parser.add_argument("--times", type=int, default=20, help="how many times CI's number of inputs")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile("r") as report:
        settings = os.environ | {"FUZZ_TIMES": str(options.times), "FUZZ_REPORT": report.name}
        command = [
            sys.executable,
            "-m",
            "pytest",
            "tests/fuzz",
            "-qs",
            "--tb=short",
            "--timeout=0",
            "-k",
            options.words,
        ]
        status = subprocess.run(command, cwd=HERE.parent, env=settings, check=False).returncode
        if rows := [json.loads(line) for line in report]:
            print("\n| parser | inputs | accepted | slowest, CPU s | peak so far, MiB |\n" + "|---" * 5 + "|")
    for name, inputs, accepted, seconds, _, peak in rows:
        print(f"| {name} | {inputs:,} | {accepted:,} | {seconds:.2f} | {peak // 1024:,} |")
    for name, _, _, seconds, slowest, _ in rows:
        if seconds > _SECONDS:
            sys.exit(f"{name} took {seconds:.0f} s for {slowest:.2000}")
    sys.exit(f"The parsers took over {_MIB:,} MiB." if rows and rows[-1][-1] > _MIB * 1024 else status)


if __name__ == "__main__":
    main()
