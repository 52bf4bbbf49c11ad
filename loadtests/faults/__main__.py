"""Break a cluster in seeded ways while agents and people write to it. It exits with 1 if a promise is broken."""

import argparse
import math
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from random import Random

from loadtests.faults import disks
from loadtests.faults.cluster import Cluster
from loadtests.faults.kinds import KINDS, TIMES_A_ROUND
from loadtests.faults.stage import Stage
from loadtests.faults.verdict import problems_at_end, problems_so_far
from loadtests.harness import spread

Waits = dict[str, list[tuple[float, float]]]
"""By kind: the longest wait for a write during each fault, and the wait for all to work after its repair."""

_ROUND = [kind for kind in KINDS for _ in range(TIMES_A_ROUND.get(kind, 1))]


def main() -> None:
    parser = argparse.ArgumentParser("python -m loadtests.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="It sets the faults and their order, but not the timing.")
    parser.add_argument("--faults", type=int, help="How many. By default one round.")
    parser.add_argument("--minutes", type=float, default=math.inf, help="Begin no fault after this long.")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=_ROUND, metavar="KIND", help="%(choices)s")
    parser.add_argument("--nodes", type=int, choices=range(2, 10), default=3, metavar="N")
    parser.add_argument("--lease", type=float, help="In seconds, in place of the default.")
    options = parser.parse_args()
    disks.enter_namespace()
    if not disks.are_real():
        print("No tmpfs can be mounted here, so a limit on file sizes stands in for a full disk.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="impasto-faults-"))
    print(f"The logs are in {folder}, which is kept if the run fails.", flush=True)
    with ExitStack() as stack:
        stage = Stage(Cluster(folder, options.nodes, options.lease, stack), options.seed, stack)
        schedule = _schedule(options.kinds, options.faults or len(options.kinds), Random(options.seed))
        waits = _inject(stage, schedule, time.monotonic() + 60 * options.minutes)
        problems = [*problems_at_end(stage), *stage.ledger.problems]
    _report(stage, waits)
    if problems:
        sys.exit("\n".join([f"\n{len(problems)} problems:", *problems[:50]]))
    print(f"\nNothing was lost or doubled in {sum(map(len, waits.values()))} faults.")
    shutil.rmtree(folder)


def _schedule(kinds: list[str], count: int, random: Random) -> list[str]:
    """Rounds of every kind, each in an order of its own."""
    return [kind for _ in range(0, count, len(kinds)) for kind in random.sample(kinds, len(kinds))][:count]


def _inject(stage: Stage, schedule: list[str], deadline: float) -> Waits:
    waits: Waits = defaultdict(list)
    problems = stage.ledger.problems
    for number, kind in enumerate(schedule, 1):
        print(f"{time.strftime('%X')} {number:3} {kind}", end="", flush=True)
        stage.longest_wait, known = 0, len(problems)
        try:
            KINDS[kind](stage)
            during, repaired = stage.longest_wait, time.monotonic()
            stage.expect_service(stage.nodes)
            stage.expect_read_models()
            after = time.monotonic() - repaired
            stage.cluster.wait_for_replicas()
            if number % len(_ROUND) == 0:
                problems.extend(problems_so_far(stage))
        except AssertionError as error:
            problems.append(f"{kind}: {error}")
            print(f": {error}", flush=True)
            break
        print(f": {during:.1f} s, then {after:.1f} s", *problems[known:], sep="\n", flush=True)
        waits[kind].append((during, after))
        if time.monotonic() > deadline:
            break
    return waits


def _report(stage: Stage, waits: Waits) -> None:
    print("\n| fault | times | seconds until writes are served again | seconds from the repair until all works |")
    print("|---|---|---|---|")
    for kind in filter(waits.get, KINDS):
        during, after = zip(*waits[kind], strict=True)
        print(f"| {kind} | {len(during)} | {spread(during) if any(during) else 'refused'} | {spread(after)} |")
    ledger = stage.ledger
    outcomes = Counter(write.outcome for write in ledger.writes.values())
    for title, counts in (("Writes", outcomes), ("Failed attempts", ledger.refusals), ("Checks", ledger.checks)):
        print(f"\n{title}: " + "; ".join(f"{name} {count:,}" for name, count in counts.most_common()))


main()
